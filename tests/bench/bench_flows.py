"""Spanning trees, flows, matchings, bridges and cut nodes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from graphs import Graph, power_law, roads, simple
from harness import Edgewise, Race, row, timed

TARGET = 3


def social() -> Graph:
    return power_law(200_000, 2_000_000)


def start(work: str, graph: Graph, algorithm: str, **params: Any) -> tuple[Race, Any]:
    """A race, and the summary of Edgewise's answer."""
    with Edgewise() as service:
        graph.send(service)
        seconds, result = timed(lambda: service.run("g", algorithm, limit=1, **params))
    return Race(work, graph.name, seconds, TARGET), result["summary"]


def race_spanning_tree(graph: Graph) -> None:
    race, ours = start("Minimum spanning forest", graph, "spanning_tree")
    with race.peer("igraph") as measure:
        loaded, lengths = graph.igraph(), graph.values().tolist()
        assert graph.weights[measure(lambda: loaded.spanning_tree(lengths, return_tree=False))].sum() == ours["total"]
    with race.peer("NetworKit") as measure:
        import networkit

        loaded = graph.networkit()
        assert measure(lambda: networkit.graph.KruskalMSF(loaded).run()).getTotalWeight() == ours["total"]
    with race.peer("rustworkx") as measure:
        import rustworkx

        loaded = graph.rustworkx()
        edges = measure(lambda: rustworkx.minimum_spanning_edges(loaded, float))
        assert sum(length for _, _, length in edges) == ours["total"]
    race.report()


@row
def spanning_tree_social() -> None:
    race_spanning_tree(social().weighted())


@row
def spanning_tree_roads() -> None:
    race_spanning_tree(roads(1000))


def race_blocks(graph: Graph) -> None:
    """Edgewise's `bridges` also gives each edge's block. NetworKit has only the blocks, and is slower."""
    for work, algorithm, count in ("Bridges", "bridges", "bridges"), ("Cut nodes", "articulation_points", "count"):
        race, ours = start(work, graph, algorithm)
        with race.peer("igraph") as measure:
            assert len(measure(getattr(graph.igraph(), algorithm))) == ours[count]
        with race.peer("rustworkx") as measure:
            import rustworkx

            assert len(measure(partial(getattr(rustworkx, algorithm), graph.rustworkx()))) == ours[count]
        race.report()


@row
def bridges_social() -> None:
    race_blocks(social())


@row
def bridges_roads() -> None:
    race_blocks(roads(1000, weighted=False))


def race_max_flow(work: str, graph: Graph, source: int, target: int) -> None:
    """rustworkx has no flows, and NetworKit's Edmonds-Karp is slower than igraph."""
    race, ours = start(work, graph, "max_flow", source=str(source), target=str(target))
    assert ours["value"] > 0
    with race.peer("igraph") as measure:
        loaded, capacities = graph.igraph(), graph.values().tolist()
        assert measure(lambda: loaded.maxflow(source, target, capacities)).value == ours["value"]
    race.report()


@row
def max_flow_social() -> None:
    graph = social().weighted()
    second, first = np.argsort(np.bincount(graph.edges.ravel()))[-2:].tolist()
    race_max_flow("Maximum flow between two hubs", graph, first, second)
    race_max_flow("The same, directed", replace(graph, directed=True), first, second)


@row
def max_flow_roads() -> None:
    graph = roads(1000)
    crossings = np.flatnonzero(np.bincount(graph.edges.ravel()) == 4)
    race_max_flow("Maximum flow between two crossings", graph, crossings[1000], crossings[-1000])
    graph = roads(300)
    rims = [(graph.n, u) for u in range(300)] + [(graph.n - 1 - u, graph.n + 1) for u in range(300)]
    capacities = np.r_[graph.weights, [1000] * len(rims)]
    graph = Graph(graph.name, graph.n + 2, np.vstack([graph.edges, rims]), weights=capacities)
    race_max_flow("Maximum flow from rim to rim", graph, graph.n - 2, graph.n - 1)


def race_matching(graph: Graph) -> None:
    """igraph is told the sides, and Edgewise remembers them. rustworkx's exact matching takes cubic time."""
    race, ours = start("Largest matching" if graph.weights is None else "Heaviest matching", graph, "matching")
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        sides = loaded.is_bipartite(return_types=True)[1]
        weights = None if graph.weights is None else graph.values().tolist()
        mates = np.array(measure(lambda: loaded.maximum_bipartite_matching(sides, weights)).matching)
        assert graph.values()[mates[graph.edges[:, 0]] == graph.edges[:, 1]].sum() == ours["weight"]
    race.report()


def two_sided(graph: Graph) -> Graph:
    """Each node as a source is one node, and as a target another."""
    return simple(f"two-sided {graph.name}", graph.edges + np.array([0, graph.n]))


@row
def matching_social() -> None:
    race_matching(two_sided(social()))
    race_matching(two_sided(power_law(1000, 10_000)).weighted())


@row
def matching_roads() -> None:
    race_matching(roads(600, weighted=False))
    race_matching(roads(50))

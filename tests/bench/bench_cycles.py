"""Cycles, topological orders, trusses and cliques."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from bench_flows import social, start
from graphs import Graph, power_law, real, roads, simple
from harness import row


def streets(side: int) -> Graph:
    """Roads with a diagonal across a fifth of the blocks, since a lattice has no triangles."""
    graph = roads(side, weighted=False)
    down = graph.edges[np.diff(graph.edges).ravel() > 1]
    diagonals = down[np.random.default_rng(0).random(len(down)) < 0.3] + np.array([0, 1])
    return simple(f"{side} × {side} roads with diagonals", np.vstack([graph.edges, diagonals]))


def race_cycles(graph: Graph, max_length: int) -> None:
    """NetworKit lists no cycles, and rustworkx cannot bound their length."""
    work = f"Cycles up to length {max_length}{', directed' if graph.directed else ''}"
    race, ours = start(work, graph, "cycles", max_length=max_length)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        assert len(measure(lambda: loaded.simple_cycles(max=max_length))) == ours["cycles"]
    race.report()


@row
def cycles_social() -> None:
    race_cycles(power_law(3000, 15_000), 4)
    race_cycles(replace(power_law(10_000, 60_000), directed=True), 4)


@row
def cycles_roads() -> None:
    race_cycles(roads(150, weighted=False), 8)


def race_order(graph: Graph) -> None:
    """Edges point from the lower number to the higher. The peers give no levels."""
    graph = replace(graph, edges=np.sort(graph.edges, axis=1), directed=True)
    race, ours = start("Topological order", graph, "topological_order")
    with race.peer("igraph") as measure:
        assert len(measure(graph.igraph().topological_sorting)) == graph.n
    with race.peer("NetworKit") as measure:
        import networkit

        loaded = graph.networkit()
        assert len(measure(lambda: networkit.graphtools.topologicalSort(loaded))) == graph.n
    with race.peer("rustworkx") as measure:
        import rustworkx

        loaded = graph.rustworkx()
        assert len(measure(lambda: rustworkx.topological_sort(loaded))) == graph.n
        assert len(rustworkx.topological_generations(loaded)) == ours["levels"]
    race.report()


@row
def topological_order_social() -> None:
    race_order(social())


@row
def topological_order_roads() -> None:
    race_order(roads(1000, weighted=False))


def race_truss(graph: Graph) -> None:
    """Only NetworkX has trusses. It finds the innermost one here, and Edgewise all of them."""
    race, ours = start("Trusses", graph, "truss")
    with race.peer("NetworkX") as measure:
        import networkx as nx

        loaded: Any = nx.Graph(graph.edges.tolist())
        innermost = measure(lambda: nx.k_truss(loaded, ours["max_truss"]))
        assert len(innermost) > 0 == len(nx.k_truss(innermost, ours["max_truss"] + 1))
    race.report()


@row
def truss_social() -> None:
    race_truss(real("ca-AstroPh"))


@row
def truss_roads() -> None:
    race_truss(streets(250))


def race_cliques(graph: Graph) -> None:
    """rustworkx has no cliques."""
    race, ours = start("Maximal cliques", graph, "cliques")
    with race.peer("igraph") as measure:
        assert len(measure(graph.igraph().maximal_cliques)) == ours["cliques"]
    with race.peer("NetworKit") as measure:
        import networkit

        loaded = graph.networkit()
        assert len(measure(lambda: networkit.clique.MaximalCliques(loaded).run()).getCliques()) == ours["cliques"]
    race.report()


@row
def cliques_social() -> None:
    race_cliques(real("email-Enron"))
    race_cliques(real("wiki-Vote"))


@row
def cliques_roads() -> None:
    race_cliques(streets(500))

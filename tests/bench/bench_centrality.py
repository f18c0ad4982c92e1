"""Edge betweenness, Katz centrality, HITS, personalized PageRank and sampled closeness."""

from __future__ import annotations

from typing import Any

import numpy as np
from graphs import Graph, power_law, real, roads, simple
from harness import Edgewise, Race, row


def measure_ours(graph: Graph, algorithm: str, **params: Any) -> tuple[float, Any]:
    with Edgewise() as service:
        graph.send(service)
        return service.time("g", algorithm, **params)


def check(ours: Any, theirs: Any, tolerance: float = 1e-8) -> None:
    """To within that share of the largest score."""
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.max(ours))


def shares(scores: Any) -> Any:
    return np.abs(scores) / np.abs(scores).sum()


def race_edge_betweenness(graph: Graph) -> None:
    lengths = None if graph.weights is None else "weight"
    seconds, result = measure_ours(graph, "edge_betweenness", normalized=False, length=lengths)
    ours = np.array([edge["score"] for edge in result["rows"]])
    race = Race("`edge_betweenness`" + (" with `length`" if lengths else ""), graph.name, seconds, 15)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        check(ours, measure(lambda: loaded.edge_betweenness(weights=lengths)))
    with race.peer("NetworKit") as measure:
        from networkit.centrality import Betweenness

        indexed = graph.networkit()
        indexed.indexEdges()
        scores = np.array(measure(lambda: Betweenness(indexed, computeEdgeCentrality=True).run().edgeScores()))
        check(ours * 2, scores[[indexed.edgeId(u, v) for u, v in graph.edges.tolist()]])
    if not lengths:  # rustworkx takes none
        with race.peer("rustworkx") as measure:
            import rustworkx

            other = graph.rustworkx()
            by_edge = measure(lambda: rustworkx.edge_betweenness_centrality(other, normalized=False))
            check(ours, [by_edge[edge] for edge in range(len(ours))])
    race.report()


@row
def edge_betweenness_social() -> None:
    race_edge_betweenness(real("Facebook"))


@row
def edge_betweenness_roads() -> None:
    race_edge_betweenness(roads(70, weighted=False))
    race_edge_betweenness(roads(55))


def race_katz(graph: Graph) -> None:
    """igraph has none. NetworKit's scores differ by a constant and a factor."""
    seconds, result = measure_ours(graph, "katz_centrality")
    ours, alpha = graph.in_order(result, "score"), result["summary"]["alpha"]
    race = Race("`katz_centrality`", graph.name, seconds, 3)
    with race.peer("NetworKit") as measure:
        from networkit.centrality import KatzCentrality

        loaded = graph.networkit()
        scores = np.array(measure(lambda: KatzCentrality(loaded, alpha, 1, 1e-9).run().scores()))
        check(shares(ours - ours.min()), shares(scores - scores.min()), 1e-6)
    with race.peer("rustworkx") as measure:
        import rustworkx

        other = graph.rustworkx()
        by_node = measure(lambda: rustworkx.katz_centrality(other, alpha, tol=1e-10))
        check(ours, [by_node[u] for u in range(graph.n)], 1e-6)
    race.report()


@row
def katz_centrality() -> None:
    race_katz(power_law(100_000, 1_000_000))
    race_katz(roads(700, weighted=False))


def one_way(graph: Graph) -> Graph:
    """Each edge leads one way, the other or both."""
    way = np.random.default_rng(0).integers(0, 3, len(graph.edges))
    return simple(f"{graph.name}, directed", np.vstack([graph.edges[way > 0], graph.edges[way < 2, ::-1]]), True)


def race_hits(graph: Graph) -> None:
    seconds, result = measure_ours(graph, "hits")
    race = Race("`hits`", graph.name, seconds, 3)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        hub, authority = measure(lambda: (loaded.hub_score(), loaded.authority_score()))
        check(graph.in_order(result, "hub"), shares(hub), 1e-6)
        check(graph.in_order(result, "authority"), shares(authority), 1e-6)
    with race.peer("rustworkx") as measure:
        import rustworkx

        other = graph.rustworkx()
        hubs, _ = measure(lambda: rustworkx.hits(other, tol=1e-8, max_iter=100_000))
        check(graph.in_order(result, "hub"), [hubs[u] for u in range(graph.n)], 1e-5)
    race.report()


@row
def hits_social() -> None:
    race_hits(one_way(power_law(100_000, 1_000_000)))


@row
def hits_roads() -> None:
    race_hits(one_way(roads(150, weighted=False)))


def race_personalized_pagerank(graph: Graph, count: int) -> None:
    """NetworKit pushes a lazy walk, which is the same one if it restarts with the chance 0.15 / 1.85."""
    nodes = np.random.default_rng(0).choice(graph.n, count, replace=False).tolist()
    seconds, result = measure_ours(graph, "personalized_pagerank", nodes=[str(u) for u in nodes])
    race = Race(f"`personalized_pagerank` of {count} nodes", graph.name, seconds, 3)
    degree = np.bincount(graph.edges.ravel())
    with race.peer("NetworKit") as measure:
        from networkit.scd import ApproximatePageRank

        loaded = graph.networkit()
        found = measure(lambda: [ApproximatePageRank(loaded, 0.15 / 1.85, 1e-6).run(u) for u in nodes])
        scores = {u: dict(pairs) for u, pairs in zip(nodes, found, strict=True)}
        for pair in result["rows"]:
            target = int(pair["target"])
            assert abs(pair["score"] - scores[int(pair["source"])].get(target, 0)) <= 1e-6 * degree[target]
    race.report()


@row
def personalized_pagerank() -> None:
    """igraph and rustworkx solve the whole graph for each node, which takes far longer."""
    race_personalized_pagerank(real("email-Enron"), 30)
    race_personalized_pagerank(roads(700, weighted=False), 1000)


def race_sampled_closeness(graph: Graph, samples: int) -> None:
    """NetworKit's estimate needs a connected graph. The mean errors, on 50 nodes, stand beside the times."""
    giant = simple(graph.name, np.array(graph.igraph().components().giant().get_edgelist()))
    seconds, result = measure_ours(giant, "closeness", samples=samples)
    race = Race(f"`closeness` from {samples} samples", giant.name, seconds, 3)
    judged = np.random.default_rng(0).choice(giant.n, 50, replace=False)
    exact = np.array(giant.igraph().closeness(judged.tolist()))
    error = np.abs(giant.in_order(result, "score")[judged] / exact - 1).mean()
    with race.peer("NetworKit") as measure:
        from networkit.centrality import ApproxCloseness

        loaded = giant.networkit()
        scores = np.array(measure(lambda: ApproxCloseness(loaded, samples, 0.1, True).run().scores()))
        race.work += f" (error {error:.1%}; NetworKit's {np.abs(scores[judged] / exact - 1).mean():.1%})"
    race.report()


@row
def sampled_closeness() -> None:
    race_sampled_closeness(real("email-Enron"), 256)
    race_sampled_closeness(roads(300, weighted=False), 256)

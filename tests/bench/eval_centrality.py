"""Centralities beside NetworkX's, on real graphs that are given loops, repeats, weights and further components."""

from __future__ import annotations

from typing import Any

import numpy as np
from graphs import Graph, real
from harness import Edgewise, report_figure, row

NODES = 500  # NetworkX takes seconds for the betweenness of so many


def untidy(graph: Graph) -> list[tuple[str, str, int]]:
    """The edges among the first nodes, a tenth of them twice, and some loops. Weights are 1 to 3, so paths tie."""
    edges = graph.edges[(graph.edges < NODES).all(axis=1)][:3000]
    edges = np.vstack([edges, edges[::10], edges[::50, [0, 0]], [[NODES, NODES + 1]]])
    weights = np.random.default_rng(0).integers(1, 4, len(edges))
    return [(str(u), str(v), weight) for (u, v), weight in zip(edges.tolist(), weights.tolist(), strict=True)]


def differences(service: Edgewise, graph: Graph) -> dict[str, float]:
    """For each measure the largest difference, as a share of the largest score."""
    import networkx as nx

    edges = untidy(graph)
    found: dict[str, float] = {}
    peer = nx.DiGraph() if graph.directed else nx.Graph()
    for u, v, weight in edges:
        before = peer.get_edge_data(u, v, {"weight": 0, "length": weight})
        peer.add_edge(u, v, weight=before["weight"] + weight, length=min(before["length"], weight))
    liking = {u: int(u) % 4 for u in peer}
    nodes = [{"id": u, "liking": liking[u]} for u in peer]
    links = [{"source": u, "target": v, "weight": weight} for u, v, weight in edges]
    service.ask("PUT", "/v1/graphs/g", {"directed": graph.directed, "nodes": nodes, "edges": links})

    def compare(name: str, result: Any, theirs: Any, column: str = "score") -> None:
        ours = {r.get("node") or (r["source"], r["target"]): r[column] for r in result["rows"]}
        gaps = [abs(score - theirs[key if key in theirs else key[::-1]]) for key, score in ours.items()]
        found[name] = max(found.get(name, 0), max(gaps) / max(ours.values()))

    for length, name in (None, None), ("weight", "length"):
        result = service.run("g", "edge_betweenness", length=length)
        assert len(result["rows"]) == peer.number_of_edges() - nx.number_of_selfloops(peer)
        compare("`edge_betweenness`", result, nx.edge_betweenness_centrality(peer, weight=name))
        result = service.run("g", "betweenness", length=length, endpoints=True)
        compare("`endpoints`", result, nx.betweenness_centrality(peer, weight=name, endpoints=True))
    result = service.run("g", "katz_centrality")
    compare("`katz_centrality`", result, nx.katz_centrality_numpy(peer, result["summary"]["alpha"], weight="weight"))
    for column, scores in zip(("hub", "authority"), nx.hits(peer, tol=1e-13), strict=True):
        compare("`hits`", service.run("g", "hits"), scores, column)
    result = service.run("g", "pagerank", personalization="liking")
    compare("`personalization`", result, nx.pagerank(peer, 0.85, liking, 1000, 1e-14))
    for source in list(peer)[::100]:
        result = service.run("g", "personalized_pagerank", nodes=[source], tolerance=1e-12)
        scores = nx.pagerank(peer, 0.85, {source: 1}, 1000, 1e-14)
        compare("`personalized_pagerank`", result, {(source, u): score for u, score in scores.items()})
    return found


@row
def centralities_agree() -> None:
    with Edgewise() as service:
        for graph in real("wiki-Vote", directed=True), real("power grid"), real("Facebook"):
            found = differences(service, graph)
            worst = max(found, key=found.__getitem__)
            figure = f"differ by {found[worst]:.1g} at most, in {worst}"
            report_figure(f"{len(found)} centralities", graph.name, figure, "NetworkX", "1e-7", found[worst] < 1e-7)

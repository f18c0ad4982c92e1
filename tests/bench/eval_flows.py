"""Spanning trees, flows, matchings and blocks beside NetworkX, on real graphs with loops, repeats and direction."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import Edgewise, report_figure, row
from multigraphs import Run, load, pair, read, summed


def check_blocks(run: Run, multigraph: Any, both_ways: Any) -> None:
    import networkx as nx

    graph, edges = summed(both_ways), run("bridges")["rows"]
    bridges = nx.bridges(multigraph.to_undirected())
    assert {pair(edge) for edge in edges if edge["bridge"]} == set(map(frozenset, bridges))
    blocks: dict[int, set[str]] = {}
    for edge in edges:
        blocks.setdefault(edge["block"], set()).update(pair(edge))
    assert set(map(frozenset, blocks.values())) == set(map(frozenset, nx.biconnected_components(graph)))
    cut = {node["node"] for node in run("articulation_points")["rows"] if node["is_cut"]}
    assert cut == set(nx.articulation_points(graph))


def check_forests(run: Run, both_ways: Any) -> None:
    import networkx as nx

    for maximum, find in (False, nx.minimum_spanning_edges), (True, nx.maximum_spanning_edges):
        ours = run("spanning_tree", maximum=maximum)["rows"]
        assert sorted(edge["length"] for edge in ours) == sorted(edge[-1]["weight"] for edge in find(both_ways))
        assert nx.is_forest(nx.Graph([tuple(pair(edge)) for edge in ours]))


def check_flows(run: Run, graph: Any) -> None:
    import networkx as nx

    hubs = sorted(graph, key=graph.degree)[-40:]
    for source, target in (hubs[-1], hubs[0]), (hubs[1], hubs[-2]):
        ours = run("max_flow", source=source, target=target)
        value = ours["summary"]["value"]
        np.testing.assert_allclose(value, nx.maximum_flow_value(graph, source, target, "weight"), rtol=1e-10)
        gain = dict.fromkeys(graph, 0.0) | {source: value, target: -value}
        for edge in ours["rows"]:
            assert abs(edge["flow"]) <= graph[edge["source"]][edge["target"]]["weight"] * (1 + 1e-12)
            gain[edge["source"]] -= edge["flow"]
            gain[edge["target"]] += edge["flow"]
        assert max(map(abs, gain.values())) <= 1e-10 * value
        cut = [(edge["source"], edge["target"]) for edge in ours["rows"] if edge["in_cut"]]
        assert not nx.has_path(nx.restricted_view(graph, [], cut), source, target)


def check_matchings(run: Run, graph: Any, left: set[str]) -> None:
    """NetworkX's heaviest matching takes cubic time, so SciPy's assignment stands in for it."""
    import networkx as nx
    from scipy.optimize import linear_sum_assignment

    largest = nx.bipartite.hopcroft_karp_matching(graph, left)
    assert 2 * run("matching", weight="none")["summary"]["size"] == len(largest)
    weights = nx.bipartite.biadjacency_matrix(graph, sorted(left)).toarray()
    heaviest = weights[linear_sum_assignment(weights, maximize=True)].sum()
    np.testing.assert_allclose(run("matching")["summary"]["weight"], heaviest, rtol=1e-10)


@row
def flows_beside_networkx() -> None:
    for name, table, directed in (
        ("amlsim", read("amlsim/edges.csv.gz", "amount", 15_000), True),
        ("bitcoin_otc", read("bitcoin_otc/ratings.csv.gz", "time", 8000), True),
        ("bitcoin_otc, undirected", read("bitcoin_otc/ratings.csv.gz", "time", 8000), False),
    ):
        loops = table[::97].assign(target=lambda rows: rows["source"])
        edges = pd.concat([table, loops, table[::31]], ignore_index=True)
        with Edgewise() as service:
            run = partial(service.run, "g")
            stored, both_ways = load(service, edges, directed)
            check_blocks(run, stored, both_ways)
            check_forests(run, both_ways)
            check_flows(run, summed(stored))
            edges = edges[-5000:].assign(target=lambda rows: "to " + rows["target"])
            check_matchings(run, summed(load(service, edges, directed)[1]), set(edges["source"]))
        report_figure("Forests, flows, matchings and blocks", name, "equal", "NetworkX", "equal", True)

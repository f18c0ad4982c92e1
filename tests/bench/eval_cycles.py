"""Cycles, orders, trusses and cliques beside their peers, on real graphs with loops, repeats and direction."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import pairwise, product
from typing import Any

import pandas as pd
from harness import Edgewise, report_figure, row
from multigraphs import Run, load, pair, read, summed


def ways_round(cycle: list[str], directed: bool) -> list[tuple[str, ...]]:
    ways = [cycle] if directed else [cycle, cycle[::-1]]
    return [(*way[i:], *way[:i]) for way in ways for i in range(len(cycle))]


def rises(multigraph: Any, way: tuple[str, ...]) -> bool:
    """Whether any choice among repeated edges has rising times, which the column `weight` holds."""
    choices = [[edge["weight"] for edge in multigraph[u][v].values()] for u, v in pairwise((*way, way[0]))]
    return any(all(a < b for a, b in pairwise(times)) for times in product(*choices))


def check_cycles(run: Run, multigraph: Any, max_length: int) -> None:
    """NetworkX takes a pass over the graph for each node, so igraph lists the cycles other than loops."""
    import igraph
    import networkx as nx

    directed = multigraph.is_directed()
    graph = summed(multigraph)
    ids = list(graph)
    hubs = sorted(graph, key=graph.degree)[-30::10]
    every = [[ids[u] for u in cycle] for cycle in igraph.Graph.from_networkx(graph).simple_cycles(max=max_length)]
    every += [[u] for u in nx.nodes_with_selfloops(multigraph)]
    rising = [cycle for cycle in every if any(rises(multigraph, way) for way in ways_round(cycle, directed))]
    through = [cycle for cycle in every if set(cycle) & set(hubs)]
    assert 0 < len(rising) < len(every)
    for params, expected in ({}, every), ({"time": "weight"}, rising), ({"nodes": hubs}, through):
        ours = [found["cycle"] for found in run("cycles", max_length=max_length, **params)["rows"]]
        assert sorted(min(ways_round(c, directed)) for c in ours) == sorted(
            min(ways_round(c, directed)) for c in expected
        )
        counts = run("cycles", max_length=max_length, by="node", **params)["rows"]
        assert Counter({node["node"]: node["cycles"] for node in counts}) == Counter(u for c in expected for u in c)


def check_order(run: Run, graph: Any) -> None:
    import networkx as nx

    nodes = run("topological_order", edge_filter="source < target", sort="position")["rows"]
    upward = nx.subgraph_view(graph, filter_edge=lambda u, v: u < v)
    levels = {u: level for level, generation in enumerate(nx.topological_generations(upward)) for u in generation}
    assert {node["node"]: node["level"] for node in nodes} == levels
    assert [node["level"] for node in nodes] == sorted(levels.values())


def check_dense_groups(run: Run, graph: Any) -> None:
    import networkx as nx

    ours = run("truss")
    for k in range(2, ours["summary"]["max_truss"] + 2):
        expected = set(map(frozenset, nx.k_truss(graph, k).edges))
        assert {pair(edge) for edge in ours["rows"] if edge["truss"] >= k} == expected
    cliques = sorted(map(sorted, nx.find_cliques(graph)))
    for size in 1, 3:
        listed = sorted(sorted(found["clique"]) for found in run("cliques", min_size=size)["rows"])
        assert listed == [clique for clique in cliques if len(clique) >= size]


@row
def cycles_beside_peers() -> None:
    for name, table, directed, max_length in (
        ("amlsim", read("amlsim/edges.csv.gz", "time", 30_000), True, 4),
        ("bitcoin_otc", read("bitcoin_otc/ratings.csv.gz", "time", 3000), True, 4),
        ("bitcoin_otc, undirected", read("bitcoin_otc/ratings.csv.gz", "time", 1200), False, 5),
    ):
        loops = table[::97].assign(target=lambda rows: rows["source"])
        repeats = table[::31].assign(weight=lambda rows: rows["weight"].to_numpy()[::-1])
        with Edgewise() as service:
            run = partial(service.run, "g")
            stored, both_ways = load(service, pd.concat([table, loops, repeats], ignore_index=True), directed)
            check_cycles(run, stored, max_length)
            check_dense_groups(run, summed(both_ways))
            if directed:
                check_order(run, summed(stored))
        report_figure("Cycles, orders, trusses and cliques", name, "equal", "NetworkX and igraph", "equal", True)

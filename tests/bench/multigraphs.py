"""For comparisons with NetworkX: real tables of edges, with their loops and repeats, as graphs on both sides."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pandas as pd
from harness import DATA, Edgewise

Run = Callable[..., Any]


def pair(edge: Any) -> frozenset[str]:
    return frozenset((edge["source"], edge["target"]))


def summed(multigraph: Any) -> Any:
    """The graph without loops in which the weights of a repeated pair add up."""
    import networkx as nx

    graph = nx.DiGraph() if multigraph.is_directed() else nx.Graph()
    graph.add_nodes_from(multigraph)
    for u, v, weight in multigraph.edges(data="weight"):
        if u != v:
            graph.add_edge(u, v, weight=weight + graph.get_edge_data(u, v, {"weight": 0})["weight"])
    return graph


def load(service: Edgewise, table: Any, directed: bool) -> tuple[Any, Any]:
    """Uploads the edges, and gives them as a multigraph with their direction and without it."""
    import networkx as nx

    service.upload("g", table.to_csv(index=False).encode(), directed=directed)
    kinds = nx.MultiDiGraph if directed else nx.MultiGraph, nx.MultiGraph
    stored, both_ways = (nx.from_pandas_edgelist(table, edge_attr="weight", create_using=kind) for kind in kinds)
    return stored, both_ways


def read(file: str, weight: str, rows: int) -> Any:
    table = pd.read_csv(DATA / file, nrows=rows, dtype={0: str, 1: str})
    return pd.DataFrame({"source": table.iloc[:, 0], "target": table.iloc[:, 1], "weight": table[weight]})


def by_node(result: Any, column: str) -> dict[str, Any]:
    """The cells that are not null."""
    return {node["node"]: node[column] for node in result["rows"] if node[column] is not None}

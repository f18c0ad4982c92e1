"""The graphs that rows are measured on, as arrays of edges that Edgewise and every peer load alike."""

from __future__ import annotations

import gzip
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from harness import DATA, MADE, THREADS, Edgewise

FILES = {
    "ca-AstroPh": "networks/ca-AstroPh.txt.gz",
    "wiki-Vote": "networks/wiki-Vote.txt.gz",
    "email-Enron": "networks/email-Enron.edges.gz",
    "tech-RL-caida": "networks/tech-RL-caida.edges.gz",
    "Facebook": "facebook/facebook_combined.txt.gz",
    "BlogCatalog": "blogcatalog/edges.csv.gz",
    "Cora": "cora/edges.csv",
    "pubmed": "pubmed/edges.csv",
    "coauthor_cs": "coauthor_cs/edges.csv",
}


@dataclass
class Graph:
    """A simple graph on the nodes 0 to n - 1, all of which have an edge."""

    name: str
    n: int
    edges: Any  # an m by 2 array
    directed: bool = False
    weights: Any = None  # one for each edge. Edgewise and igraph call them `weight`, whether or not they are lengths.

    def weighted(self) -> Graph:
        """The same graph with whole weights from 1 to 255, whose sums are exact."""
        return replace(self, weights=np.random.default_rng(0).integers(1, 256, len(self.edges)))

    def text(self) -> bytes:
        table = pd.DataFrame(self.edges)
        if self.weights is not None:
            table["weight"] = self.weights
        return str(table.to_csv(sep=" ", header=False, index=False)).encode()

    def values(self) -> Any:
        return np.ones(len(self.edges)) if self.weights is None else self.weights.astype(np.float64)

    def send(self, service: Edgewise, name: str = "g") -> None:
        service.upload(name, self.text(), directed=self.directed)

    def in_order(self, result: Any, column: str) -> Any:
        """A column of a result with a row for each node, in the order of the nodes' numbers."""
        return np.array([row[column] for row in sorted(result["rows"], key=lambda row: int(row["node"]))])

    def igraph(self) -> Any:
        import igraph

        graph = igraph.Graph(self.n, self.edges, directed=self.directed)
        if self.weights is not None:
            graph.es["weight"] = self.values().tolist()
        return graph

    def networkit(self) -> Any:
        import networkit

        networkit.setNumberOfThreads(THREADS)
        graph = networkit.Graph(self.n, weighted=self.weights is not None, directed=self.directed)
        ends = tuple(np.ascontiguousarray(self.edges[:, end], dtype=np.uint64) for end in (0, 1))
        graph.addEdges(ends if self.weights is None else (self.values(), ends))
        return graph

    def rustworkx(self) -> Any:
        """Each edge holds its weight, or 1, so `float` serves as the function that reads one."""
        import rustworkx

        graph = rustworkx.PyDiGraph() if self.directed else rustworkx.PyGraph()
        graph.add_nodes_from(range(self.n))
        graph.add_edges_from(list(zip(*self.edges.T.tolist(), self.values().tolist(), strict=True)))
        return graph

    def scipy(self) -> Any:
        import scipy.sparse

        matrix = scipy.sparse.csr_array((self.values(), self.edges.T), shape=(self.n, self.n))
        return matrix if self.directed else (matrix + matrix.T).tocsr()


def simple(name: str, edges: Any, directed: bool = False) -> Graph:
    edges = edges[edges[:, 0] != edges[:, 1]].astype(np.int64)
    ends = edges if directed else np.sort(edges, axis=1)
    edges = edges[~pd.Series(ends[:, 0] << 32 | ends[:, 1]).duplicated().to_numpy()]
    ids, numbers = np.unique(edges, return_inverse=True)
    return Graph(name, len(ids), numbers.reshape(-1, 2), directed)


@cache
def real(name: str, directed: bool = False) -> Graph:
    if name == "power grid":
        pairs = re.findall(r"source (\d+)\s+target (\d+)", (DATA / "networks/power.gml").read_text())
    else:
        raw = (DATA / FILES[name]).read_bytes()
        pairs = re.findall(r"(?m)^(\d+)[,\s](\d+)", (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode())
    return simple(name, np.array(pairs, dtype=np.int64), directed)


def lattice(side: int) -> Graph:
    grid = np.arange(side * side).reshape(side, side)
    across, down = (grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])
    return simple(f"{side} × {side} lattice", np.vstack([np.c_[a.ravel(), b.ravel()] for a, b in (across, down)]))


@cache
def roads(side: int, weighted: bool = True) -> Graph:
    """A lattice with 30% of its edges gone: one giant component of long, winding paths, and many crumbs."""
    edges = lattice(side).edges
    graph = simple(f"{side} × {side} roads", edges[np.random.default_rng(0).random(len(edges)) >= 0.3])
    return graph.weighted() if weighted else graph


@cache
def power_law(nodes: int = 1_000_000, edges: int = 10_000_000) -> Graph:
    """Chung and Lu's model with degrees of exponent 2.5, and nodes and edges in random order."""
    file = MADE / f"power-law-{nodes}-{edges}.npy"
    if not file.exists():
        random = np.random.default_rng(0)
        ranks = (nodes * random.uniform((10 / nodes) ** (1 / 3), 1, (edges, 2)) ** 3).astype(np.int64)
        MADE.mkdir(parents=True, exist_ok=True)
        np.save(file, simple("", random.permutation(nodes)[ranks]).edges.astype(np.int32))
    pairs = np.load(file)
    return Graph(f"power law, {edges / 1e6:g}M edges", int(pairs.max()) + 1, pairs)

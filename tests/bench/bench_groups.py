"""Label propagation, the scores of a partition, the kinds of clustering, and the spectra of A and the GCN matrix."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from bench_flows import TARGET, social, start
from bench_spectra import PAIRS, race_within
from graphs import Graph, power_law, real, roads, simple
from harness import Edgewise, Race, report_figure, row, timed
from matrices import matrix_of


def race_label_propagation(graph: Graph) -> None:
    race, ours = start("Label propagation", graph, "label_propagation")
    loaded, theirs = graph.igraph(), {}
    if membership := race_within(race, "igraph", 0, lambda: loaded.community_label_propagation().membership):
        theirs["igraph"] = loaded.modularity(membership)
    with race.peer("NetworKit") as measure:
        import networkit

        parallel = graph.networkit()
        found = measure(lambda: networkit.community.PLP(parallel).run()).getPartition()
        theirs["NetworKit"] = loaded.modularity(np.unique(found.getVector(), return_inverse=True)[1].tolist())
    race.report()
    beside = "; ".join(f"{name} {value:.3f}" for name, value in theirs.items())
    met = ours["modularity"] >= theirs[min(race.peers, key=race.peers.__getitem__)] - 0.02
    report_figure("Its modularity", graph.name, f"{ours['modularity']:.3f}", beside, "the faster's, less 0.02", met)


@row
def label_propagation_social() -> None:
    race_label_propagation(real("ca-AstroPh"))
    race_label_propagation(social())


@row
def label_propagation_roads() -> None:
    """NetworKit takes the nodes in the order of their ids, so its communities depend on that order."""
    graph = roads(700, weighted=False)
    race_label_propagation(graph)
    random = np.random.default_rng(0)
    shuffled = random.permutation(random.permutation(graph.n)[graph.edges])
    race_label_propagation(replace(graph, name=f"{graph.name}, shuffled", edges=shuffled))


def race_modularity(graph: Graph) -> None:
    """The peers give only Q, and Edgewise each group's figures too."""
    groups = np.arange(graph.n) * 1000 // graph.n
    with Edgewise() as service:
        graph.send(service)
        table = pd.DataFrame({"node": range(graph.n), "community": groups})
        service.ask("POST", "/v1/graphs/g/nodes", table.to_csv(index=False).encode())
        seconds, result = timed(lambda: service.run("g", "modularity", limit=1))
    race, ours = Race("Modularity of a partition", graph.name, seconds, TARGET), result["summary"]["modularity"]
    with race.peer("igraph") as measure:
        assert abs(measure(partial(graph.igraph().modularity, groups.tolist())) - ours) < 1e-9
    with race.peer("NetworKit") as measure:
        import networkit

        partition = networkit.Partition(graph.n, groups.tolist())
        partition.setUpperBound(1000)
        quality = partial(networkit.community.Modularity().getQuality, partition, graph.networkit())
        assert abs(measure(quality) - ours) < 1e-9
    race.report()


@row
def modularity_social() -> None:
    race_modularity(social())


@row
def modularity_roads() -> None:
    race_modularity(roads(1000, weighted=False))


def race_clustering(graph: Graph) -> None:
    """Only NetworkX has these two definitions. igraph's weighted coefficient is Barrat's, and is timed unchecked."""
    import networkx as nx

    for kind, variant in ("weighted", graph.weighted()), ("directed", replace(graph, directed=True)):
        race, ours = start(f"Clustering, {kind}", variant, "clustering", kind=kind)
        loaded = nx.DiGraph() if variant.directed else nx.Graph()
        loaded.add_weighted_edges_from(zip(*variant.edges.T.tolist(), variant.values().tolist(), strict=True))
        average = partial(nx.average_clustering, loaded, weight=None if variant.directed else "weight")
        theirs = race_within(race, "NetworkX", 0, average)
        assert theirs is None or abs(theirs - ours["average"]) < 1e-12
        if not variant.directed:
            with race.peer("igraph (Barrat)") as measure:
                measure(partial(variant.igraph().transitivity_local_undirected, weights=variant.values().tolist()))
        race.report()


def with_diagonals(side: int) -> Graph:
    """Roads with some triangles."""
    graph = roads(side, weighted=False)
    bends = graph.edges[graph.edges[:, 1] - graph.edges[:, 0] > 2][::5] + np.array([0, 1])
    edges = np.unique(np.vstack([graph.edges, bends[bends[:, 1] < graph.n]]), axis=0)
    return replace(graph, name=f"{graph.name} with diagonals", edges=edges)


@row
def clustering_kinds_social() -> None:
    race_clustering(power_law(20_000, 100_000))


@row
def clustering_kinds_roads() -> None:
    race_clustering(with_diagonals(250))


@row
def clustering_large_roads() -> None:
    """Large enough for igraph to take 0.2 s, and too large for NetworkX."""
    graph = with_diagonals(1300).weighted()
    race, _ = start("Clustering, weighted", graph, "clustering", kind="weighted")
    with race.peer("igraph (Barrat)") as measure:
        measure(partial(graph.igraph().transitivity_local_undirected, weights=graph.values().tolist()))
    race.report()


def race_stats(graph: Graph) -> None:
    """igraph is asked for the same figures, but for those that cost nothing."""
    race, ours = start("`stats`, directed", replace(graph, directed=True), "stats")
    with race.peer("igraph") as measure:
        loaded = replace(graph, directed=True).igraph()
        parts = loaded.assortativity_degree, loaded.reciprocity, loaded.transitivity_undirected
        *figures, components = measure(lambda: [*(part() for part in parts), len(loaded.components("weak"))])
        assert np.allclose(figures, [ours["assortativity"], ours["reciprocity"], ours["transitivity"]])
        assert components == ours["components"]
    race.report()


@row
def mixing_social() -> None:
    race_stats(social())


@row
def mixing_roads() -> None:
    race_stats(roads(1000, weighted=False))


def race_matrix(graph: Graph, kind: str) -> None:
    """Of the peers only SciPy has these, with the ARPACK that igraph uses too."""
    from scipy.sparse.linalg import eigsh

    race, ours = start(f"{PAIRS} largest eigenpairs, {kind}", graph, "spectrum", kind=kind, k=PAIRS, which="largest")
    solve = partial(eigsh, matrix_of(graph.scipy(), kind), PAIRS, which="LA", tol=1e-10, ncv=3 * PAIRS)
    values = race_within(race, "SciPy eigsh", 4 * race.seconds, lambda: solve()[0])
    assert values is None or np.allclose(np.sort(values), ours["eigenvalues"], rtol=0, atol=1e-7)
    race.report()


def giant(graph: Graph) -> Graph:
    """The largest component, for each of the others would give the GCN matrix one more eigenvalue of 1."""
    from scipy.sparse.csgraph import connected_components

    component = connected_components(graph.scipy())[1]
    return simple(graph.name, graph.edges[component[graph.edges[:, 0]] == np.bincount(component).argmax()])


@row
def matrix_kinds_social() -> None:
    race_matrix(social(), "adjacency")
    race_matrix(real("pubmed"), "gcn")


@row
def matrix_kinds_roads() -> None:
    for kind in "adjacency", "gcn":
        race_matrix(giant(roads(200, weighted=False)), kind)


@row
def chebyshev_filter() -> None:
    from scipy import sparse
    from scipy.sparse import csgraph

    def series(matrix: Any, older: Any) -> Any:
        last = matrix @ older
        total = older + last
        for _ in range(2, terms):
            older, last = last, 2 * (matrix @ last) - older
            total += last
        return total

    terms = 30
    for graph in social(), roads(1000, weighted=False):
        with Edgewise() as service:
            graph.send(service)
            signal = pd.DataFrame({"node": range(graph.n), "x": np.arange(graph.n) + 0.5})
            service.ask("POST", "/v1/graphs/g/nodes", signal.to_csv(index=False).encode())
            params = {"kind": "symmetric", "filter": "chebyshev", "lambda_max": 2, "coefficients": [1] * terms}
            seconds, result = timed(partial(service.run, "g", "spectral_filter", signal="x", limit=1, **params))
        race = Race(f"Chebyshev filter, {terms} terms", graph.name, seconds, TARGET)
        with race.peer("SciPy") as measure:
            scaled = sparse.csr_array(csgraph.laplacian(graph.scipy(), normed=True) - sparse.eye_array(graph.n))
            scaled.eliminate_zeros()
            theirs = measure(partial(series, scaled, signal["x"].to_numpy()))
            assert np.isclose(theirs[int(result["rows"][0]["node"])], result["rows"][0]["value"], rtol=1e-9)
        race.report()

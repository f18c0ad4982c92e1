"""Partitions, clustering and spectra beside NetworkX and SciPy, on real graphs with loops, repeats and direction."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from graphs import real
from harness import Edgewise, report_figure, row
from matrices import matrix_of
from multigraphs import Run, by_node, load, read, summed

close = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-12)


def groups_of(community: dict[str, Any]) -> dict[Any, set[str]]:
    groups: dict[Any, set[str]] = {}
    for node, group in community.items():
        groups.setdefault(group, set()).add(node)
    return groups


def check_partitions(service: Edgewise, stored: Any, both_ways: Any) -> None:
    import networkx as nx

    run = partial(service.run, "g")
    found = run("leiden", levels=True)
    for i, level in enumerate(found["summary"]["levels"]):
        groups = groups_of({node: levels[i] for node, levels in by_node(found, "levels").items()})
        assert len(groups) == level["count"]
        close(level["modularity"], nx.community.modularity(both_ways, groups.values()))

    spread = run("label_propagation")
    community = by_node(spread, "community")
    close(spread["summary"]["modularity"], nx.community.modularity(both_ways, groups_of(community).values()))
    for node in both_ways:
        votes = dict.fromkeys([community[node], *map(community.get, both_ways[node])], 0.0)
        for _, other, weight in both_ways.edges(node, data="weight"):
            votes[community[other]] += weight
        close(votes[community[node]], max(votes.values()))

    community = by_node(found, "community")
    service.ask(
        "POST",
        "/v1/graphs/g/nodes",
        pd.DataFrame(community.items(), columns=["node", "community"]).to_csv(index=False).encode(),
    )
    assert run("leiden", labels="community")["summary"]["modularity"] >= found["summary"]["modularity"] - 1e-12
    groups, scored = groups_of(community), run("modularity", resolution=0.7)
    close(scored["summary"]["modularity"], nx.community.modularity(stored, groups.values(), resolution=0.7))
    for group in scored["rows"][:12]:
        assert group["size"] == len(groups[group["community"]])
        close(group["conductance"], nx.conductance(stored, groups[group["community"]], weight="weight"))


def check_clustering(run: Run, stored: Any, both_ways: Any) -> None:
    import networkx as nx

    graph, looped = summed(stored), nx.from_scipy_sparse_array(nx.to_scipy_sparse_array(both_ways))
    weighted = nx.clustering(nx.relabel_nodes(looped, dict(enumerate(both_ways))), weight="weight")
    for kind, theirs in ("weighted", weighted), ("directed", nx.clustering(graph)):
        ours = by_node(run("clustering", kind=kind), "score")
        close([ours[node] for node in theirs], list(theirs.values()))
    stats = run("stats")["summary"]
    close(stats["assortativity"], nx.degree_assortativity_coefficient(graph))
    assert stats["reciprocity"] == (nx.reciprocity(graph) if graph.is_directed() else None)


def check_laplacians(run: Run, graph: Any) -> None:
    import networkx as nx

    place = {node: i for i, node in enumerate(graph)}
    for kind, theirs in (
        ("combinatorial", nx.laplacian_matrix(graph)),
        ("symmetric", nx.normalized_laplacian_matrix(graph)),
    ):
        ours = pd.DataFrame(run("laplacian", kind=kind, directed=True)["rows"])
        assert len(ours) == theirs.count_nonzero()
        close(ours["value"], theirs[ours["source"].map(place).to_numpy(), ours["target"].map(place).to_numpy()])


def check_spectra(run: Run, graph: Any) -> None:
    import networkx as nx

    signal = np.array([float(node) for node in graph])
    for kind in "adjacency", "gcn":
        values, vectors = np.linalg.eigh(matrix_of(nx.to_scipy_sparse_array(graph, dtype=float), kind).toarray())
        top = values[-1]
        for which, theirs in ("smallest", values[:16]), ("largest", values[-16:]):
            close(run("spectrum", kind=kind, which=which, limit=1)["summary"]["eigenvalues"], theirs, atol=1e-9 * top)
        for params, gains in (
            ({"filter": "heat", "time": 9 / top}, np.exp(-9 / top * values)),
            ({"filter": "high_pass", "cutoff": 0.8123 * top}, values > 0.8123 * top),
            ({"filter": "low_pass", "cutoff": -0.6123 * top}, values <= -0.6123 * top),
            (
                {"filter": "chebyshev", "coefficients": [1, -2, 3, 4]},
                np.polynomial.Chebyshev([1, -2, 3, 4])(values / top),
            ),
        ):
            ours = by_node(run("spectral_filter", signal="node", kind=kind, **params), "value")
            theirs = vectors @ (gains * (signal @ vectors))
            close([ours[node] for node in graph], theirs, atol=1e-7 * np.abs(theirs).max() + 1e-9)


@row
def groups_beside_networkx() -> None:
    for name, table, directed in (
        ("amlsim", read("amlsim/edges.csv.gz", "amount", 1500), True),
        ("bitcoin_otc", read("bitcoin_otc/ratings.csv.gz", "time", 6000), True),
        ("bitcoin_otc, undirected", read("bitcoin_otc/ratings.csv.gz", "time", 6000), False),
    ):
        loops = table[::97].assign(target=lambda rows: rows["source"])
        with Edgewise() as service:
            run = partial(service.run, "g")
            stored, both_ways = load(service, pd.concat([table, loops, table[::31]], ignore_index=True), directed)
            check_partitions(service, stored, both_ways)
            check_clustering(run, stored, both_ways)
            check_laplacians(run, summed(stored))
            check_spectra(run, summed(both_ways))
        report_figure("Partitions, clustering and spectra", name, "equal", "NetworkX, LAPACK", "equal", True)


@row
def label_propagation_quality() -> None:
    """Each figure is a mean of five runs."""
    for graph in map(real, ("Facebook", "ca-AstroPh", "email-Enron", "Cora", "pubmed", "power grid")):
        with Edgewise() as service:
            graph.send(service)
            runs = [service.run("g", "label_propagation", seed=seed, limit=1) for seed in range(5)]
        ours, loaded = np.mean([run["summary"]["modularity"] for run in runs]), graph.igraph()
        theirs = np.mean([loaded.community_label_propagation().modularity for _ in range(5)])
        beside, met = f"igraph {theirs:.3f}", bool(ours >= theirs - 0.02)
        report_figure("Label propagation, modularity", graph.name, f"{ours:.3f}", beside, "igraph's, less 0.02", met)

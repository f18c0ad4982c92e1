"""Training time and memory of the graph neural networks beside PyTorch Geometric, and GraphSAGE at scale."""

from __future__ import annotations

import importlib
import io
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import graphs
import numpy as np
import pandas as pd
from harness import Edgewise, Race, report_figure, row, timed
from labelled import Labelled, labelled
from papers import papers

MB = 1 << 20


def run_peer(*arguments: Any) -> Any:
    return importlib.import_module("pyg").measure(*arguments)


def peer_figures(*arguments: Any) -> Any:
    """Each run has a fresh process, so that its peak memory is its own."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(run_peer, *arguments).result()


def eigenvectors(service: Edgewise) -> Any:
    k = service.run("g", "components", limit=1)["summary"]["count"] + 256
    table = np.load(io.BytesIO(service.fetch("POST", "/v1/graphs/g/run/spectrum", kind="symmetric", k=k, format="npz")))
    return table["vector"][np.argsort(table["node"].astype(int))]


def race(algorithm: str, name: str, epochs: int, target: float) -> None:
    spectral = algorithm == "spectral_cnn"
    settings = {"preset": "paper", "epochs": epochs, "patience": 0, "limit": 1}
    with Edgewise() as service:
        papers(name).send(service)
        ours = service.run("g", algorithm, **settings)["summary"]["accuracy"]["test"]
        memory = service.memory()
        seconds, _ = timed(lambda: service.run("g", algorithm, **settings))
        basis = eigenvectors(service) if spectral else None
    work = f"{algorithm}, {epochs} epochs with validation" + (", eigenvectors known" if spectral else "")
    result = Race(work, name, seconds, target)
    peer = "PyTorch Geometric" if algorithm in ("gcn", "gat") else "torch with sparse features"
    result.peers[peer], theirs, their_memory = peer_figures(algorithm, papers(name), epochs, basis)
    assert ours > theirs - 0.05, f"{algorithm} on {name}: accuracy {ours} beside {theirs}"
    result.report()
    figures = f"{memory / MB:.0f} MB", f"{peer} {their_memory / MB:.0f} MB"
    report_figure(f"{algorithm}, peak memory of the process", name, *figures, "half", 2 * memory <= their_memory)


@row
def networks_gcn() -> None:
    race("gcn", "Cora", 200, 10)
    race("gcn", "coauthor_cs", 100, 10)


@row
def networks_gat() -> None:
    race("gat", "Cora", 200, 10)
    race("gat", "coauthor_cs", 40, 10)


@row
def networks_chebnet() -> None:
    race("chebnet", "Cora", 200, 5)
    race("chebnet", "coauthor_cs", 100, 5)


@row
def networks_graphsage() -> None:
    race("graphsage", "Cora", 200, 5)
    race("graphsage", "coauthor_cs", 6, 5)


@row
def networks_spectral_cnn() -> None:
    race("spectral_cnn", "Cora", 200, 5)
    race("spectral_cnn", "coauthor_cs", 50, 5)


def race_residual(method: str, graph: Labelled, figure: str, **settings: Any) -> None:
    settings |= {"hidden": 64, "residual": True, "norm": "layer", "dropout": 0.2, "weight_decay": 0, "patience": 0}
    with Edgewise() as service:
        graph.send(service, graph.splits[0])
        seconds, ours = timed(lambda: service.run("g", method, limit=1, **settings)["summary"][figure]["test"])
    work = f"{method}, {settings['layers']} residual layers of 64, {settings['epochs']} epochs with validation"
    result = Race(work, graph.name, seconds, 5)
    with result.peer("PyTorch Geometric") as measure:
        theirs = measure(importlib.import_module("pyg_residual").training(method, graph, settings)) / 100
        assert ours > theirs - 0.1, f"{method} on {graph.name}: {figure} {ours} beside {theirs}"
    result.report()


@row
def networks_rgcn() -> None:
    """A node's features are the logs of how many edges of each type leave it and reach it."""
    graph = labelled("aifb")
    types, names = pd.factorize(graph.edges["type"])
    counts = np.zeros((len(graph.labels), 2, len(names)), np.float32)
    for side, nodes in enumerate(graph.ends):
        np.add.at(counts, (nodes, side, types), 1)
    features = np.log1p(counts.reshape(len(counts), -1))
    race_residual("rgcn", replace(graph, features=features), "accuracy", layers=2, epochs=20, scale="none")


@row
def networks_deep() -> None:
    race_residual("gcn", labelled("minesweeper"), "auc", layers=12, epochs=10, scale="none")


@row
def networks_million_nodes() -> None:
    """A node's class is whether its neighbours' mean `signal` is above zero, so only the edges can tell it."""
    graph = graphs.power_law()
    signal = np.random.default_rng(0).normal(size=graph.n).round(3)
    label = (graph.scipy() @ signal > 0).astype(int)
    nodes = pd.DataFrame({"node": np.arange(graph.n), "signal": signal, "label": label})
    with Edgewise() as service:
        graph.send(service)
        service.ask("POST", "/v1/graphs/g/nodes", nodes.to_csv(index=False).encode())
        trained = service.run("g", "graphsage", features=["signal"], preset="paper", epochs=1, limit=1)
        job = service.ask("GET", f"/v1/jobs/{trained['job']}")
        seconds, _ = timed(lambda: service.run("g", "predict", model=job["id"], nodes=["0"]))
    accuracy = trained["summary"]["accuracy"]["test"]
    figure = f"{job['seconds']:.3g} s, {job['peak_bytes'] / MB:.0f} MB with the embeddings, accuracy {accuracy:.1%}"
    report_figure("graphsage, 1 epoch and every node's answer", graph.name, figure, "", "trains", accuracy > 0.8)
    report_figure("predict for one node", graph.name, f"{seconds * 1000:.2g} ms", "", "10 ms", seconds < 0.01)

"""Quality of the graph neural networks: beside their papers on Cora, and beside logistic regression on every graph."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import ROWS, Edgewise, report_figure, row
from labelled import ACCURACY, AUC, F1_AT_K, PRECISION, REAL, Labelled, labelled, random_splits
from papers import papers

SEEDS = range(10)
METHODS = ("gcn", "gat", "graphsage", "chebnet", "gin", "rgcn")
FIGURES = {ACCURACY: "accuracy", F1_AT_K: "macro_f1_at_k", AUC: "auc", PRECISION: "average_precision"}


def report(work: str, scores: list[float], beside: str, least: float) -> None:
    mean, spread = 100 * np.mean(scores), 100 * np.std(scores)
    report_figure(work, "Cora", f"{mean:.1f} ± {spread:.1f}", beside, f"{least:.1f}", bool(mean >= least))


def test_accuracy(service: Edgewise, algorithm: str, **params: Any) -> float:
    return float(service.run("g", algorithm, limit=1, **params)["summary"]["accuracy"]["test"])


def linear_accuracy(service: Edgewise, feature: str | dict[str, str]) -> float:
    return test_accuracy(service, "node_classification", method="linear", features=[feature])


@row
def networks_accuracy() -> None:
    published = {"gcn": 81.5, "chebnet": 81.2, "gat": 83.0}
    with Edgewise() as service:
        papers("Cora").send(service)
        for preset in ("auto", "paper"):
            for algorithm in (*published, "spectral_cnn"):
                scores = [test_accuracy(service, algorithm, preset=preset, seed=seed) for seed in SEEDS]
                beside = f"published {published[algorithm]}" if algorithm in published else ""
                report(f"{algorithm} accuracy, preset={preset}", scores, beside, published.get(algorithm, 78.5) - 0.5)
            for aggregator, least in (("mean", 78), ("pool", 78), ("lstm", 75)):
                settings = {"preset": preset, "aggregator": aggregator}
                scores = [test_accuracy(service, "graphsage", seed=seed, **settings) for seed in SEEDS]
                report(f"graphsage accuracy, {aggregator}, preset={preset}", scores, "", least)


def test_figure(service: Edgewise, graph: Labelled, **params: Any) -> tuple[float, Any]:
    """The graph's measure in percent, and the features that the job took."""
    result = service.run("g", "node_classification", limit=1, **params)
    features = service.ask("GET", f"/v1/jobs/{result['job']}")["params"]["features"]
    return 100 * result["summary"][FIGURES[graph.measure]]["test"], features


def beside_logistic_regression(name: str) -> None:
    graph = labelled(name)
    known: dict[str, float] = {}

    def logistic_regression(features: Any, seed: int) -> float:
        """One fit to the same matrix, at the `c` with the best validation figure. Only FastRP depends on the seed."""
        key = f"{features} {seed if len(features) > 1 else 0}"
        if key not in known:
            fits = [
                service.run("g", "node_classification", features=features, c=c, seed=seed, limit=1)["summary"]
                for c in ((0.01, 0.1, 1) if graph.features is None else (1, 10, 100))
            ]
            known[key] = 100 * max((fit[FIGURES[graph.measure]] for fit in fits), key=lambda f: f["val"])["test"]
        return known[key]

    with Edgewise() as service:
        graph.send(service, graph.splits[0])
        for method in METHODS:
            scores, features = zip(*(test_figure(service, graph, method=method, seed=s) for s in SEEDS), strict=True)
            linear = np.mean([logistic_regression(features[seed], seed) for seed in SEEDS])
            figure, beside = f"{np.mean(scores):.1f} ± {np.std(scores):.1f}", f"logistic regression {linear:.1f}"
            met = bool(np.mean(scores) >= linear - 1)
            report_figure(f"{method}, {graph.measure}", name, figure, beside, f"{linear - 1:.1f}", met)


# A row for each graph that has 500 test nodes or nearly, as in ONLY=networks_defaults_wiki.
for graph_name in (name for name in REAL if name != "aifb"):
    ROWS[f"networks_defaults_{graph_name.lower()}"] = partial(beside_logistic_regression, graph_name)


@row
def networks_typed_edges() -> None:
    graph = labelled("aifb")
    with Edgewise() as service:
        graph.send(service, graph.splits[0])
        scores = [test_figure(service, graph, method="rgcn", seed=seed)[0] for seed in SEEDS]
    figure = f"{np.mean(scores):.1f} ± {np.std(scores):.1f}"
    report_figure("rgcn accuracy", "aifb", figure, "published 95.8", "94", bool(np.mean(scores) >= 94))


@row
def networks_rare_positives() -> None:
    """Two nodes in a hundred are positive. One of their eight features is higher, and half of their edges join two."""
    random, n = np.random.default_rng(0), 3000
    labels = pd.Series((random.random(n) < 0.02).astype(int))
    rare = np.flatnonzero(labels)
    ends = np.r_[random.integers(n, size=(3 * n, 2)), random.choice(rare, (3 * len(rare), 2))]
    features = random.normal(size=(n, 8)).astype(np.float32)
    features[rare, 0] += 1
    graph = Labelled("2% positives", pd.DataFrame(ends, columns=["source", "target"]), labels, [], AUC, False, features)
    with Edgewise() as service:
        graph.send(service, random_splits(labels)[0])
        for method in METHODS:
            worst = min(test_figure(service, graph, method=method, seed=seed)[0] for seed in range(60))
            report_figure(f"{method}, least AUC of 60 seeds", graph.name, f"{worst:.1f}", "", "over 50", worst > 50)


@row
def networks_unseen_nodes() -> None:
    cora = papers("Cora")
    unseen = [str(node) for node in cora.role("test")]
    with Edgewise() as service:
        cora.send(service)
        cora.send(service, "before")
        service.ask("POST", "/v1/graphs/before/remove", {"nodes": unseen})
        scores = []
        for seed in SEEDS:
            model = service.run("before", "graphsage", seed=seed, limit=1)["job"]
            rows = service.run("g", "predict", model=model, nodes=unseen)["rows"]
            scores.append(float(np.mean([r["prediction"] == r["label"] for r in rows])))
        baseline = 100 * linear_accuracy(service, "features")
    report("graphsage accuracy on nodes absent in training", scores, "logistic regression on the features", baseline)


@row
def networks_unsupervised() -> None:
    with Edgewise() as service:
        papers("Cora").send(service)
        jobs = [service.run("g", "graphsage", supervised=False, seed=seed, limit=1)["job"] for seed in SEEDS]
        scores = [linear_accuracy(service, {"job": job}) for job in jobs]
        baseline = 100 * linear_accuracy(service, "features")
    report("logistic regression on unsupervised graphsage", scores, "the same on the features", baseline)

"""Quality of node_classification and node_regression with no parameters, beside two plain baselines."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import DATA, ROWS, Edgewise, report_figure, row
from labelled import ACCURACY, AUC, R2, Labelled, labelled, random_splits

TARGETS = {
    "Cora": 82,
    "coauthor_cs": 96,
    "wiki": 71,
    "BlogCatalog": 28,
    "chameleon": 43,
    "minesweeper": 92,
    "bitcoin_otc": 74,
    "amlsim": 74,
    "aifb": 94,
}
HIGH_EFFORT_TARGETS = {"Cora": 83.5, "chameleon": 45, "minesweeper": 96}


def neighbor_vote(graph: Labelled, split: Any) -> Any:
    """The mean target of a node's training neighbours, with the mean of all training nodes as one more."""
    links, train = graph.links(), split == "train"
    voters, votes = (links + links.T)[:, train], graph.targets[train]
    return (voters @ votes + votes.mean(axis=0)) / (voters.sum(axis=1)[:, None] + 1)


def linear_model(graph: Labelled, split: Any) -> Any:
    """scikit-learn's logistic or ridge regression on a node's own features, or else on its log degrees."""
    from sklearn.linear_model import LogisticRegression, Ridge

    links, train = graph.links(), split == "train"
    degrees = np.c_[links.sum(axis=0), links.sum(axis=1)] if graph.directed else (links + links.T).sum(axis=1)[:, None]
    x = np.log1p(degrees) if graph.features is None else graph.features
    y, model = graph.targets[train], LogisticRegression(max_iter=1000)
    if graph.measure == R2:
        return Ridge().fit(x[train], y[:, 0]).predict(x)[:, None]
    if graph.measure == ACCURACY:
        return np.eye(y.shape[1])[model.fit(x[train], y.argmax(axis=1)).predict(x)]
    return np.column_stack([model.fit(x[train], column).predict_proba(x)[:, 1] for column in y.T])


def ours(graph: Labelled, **params: Any) -> float:
    """The mean over the splits of what one request reaches."""
    task, figures = "node_regression" if graph.measure == R2 else "node_classification", []
    for split in graph.splits:
        with Edgewise() as service:
            graph.send(service, split)
            figures.append(graph.judge_result(service.run("g", task, **params), split))
    return float(np.mean(figures))


def baselines(graph: Labelled) -> dict[str, float]:
    return {
        name: float(np.mean([graph.judge(model(graph, split), split) for split in graph.splits]))
        for name, model in (("neighbours' vote", neighbor_vote), ("linear model", linear_model))
    }


def report(work: str, graph: Labelled, target: float | None = None) -> None:
    """Without a target, the better baseline is the one."""
    figure, plain = ours(graph), baselines(graph)
    data = graph.name + (f", {len(graph.splits)} splits" if len(graph.splits) > 1 else "")
    beside = "; ".join(f"{name} {value:.1f}" for name, value in plain.items())
    met = figure >= (target or max(plain.values()))
    report_figure(f"`{work}`, {graph.measure}", data, f"{figure:.1f}", beside, f"{target or 'no lower'}", met)


@row
def nodes_classification() -> None:
    for name, target in TARGETS.items():
        report("node_classification", labelled(name), target)


def high_effort(name: str) -> None:
    """Where there is no target, it must come within a point of the normal effort."""
    graph = labelled(name)
    graph = replace(graph, splits=graph.splits[:3]) if name == "minesweeper" else graph
    figure, normal = ours(graph, effort="high"), ours(graph)
    target = HIGH_EFFORT_TARGETS.get(name, normal - 1)
    data = name + (f", {len(graph.splits)} splits" if len(graph.splits) > 1 else "")
    work, beside = f"`node_classification`, `effort=high`, {graph.measure}", f"normal effort {normal:.1f}"
    report_figure(work, data, f"{figure:.1f}", beside, f"{target:.3g}", figure >= target)


# A row for each graph, as in ONLY=nodes_high_effort_wiki.
for graph_name in TARGETS:
    ROWS[f"nodes_high_effort_{graph_name.lower()}"] = partial(high_effort, graph_name)


@row
def nodes_regression() -> None:
    """The target is the share of an account's ratings that are negative. The graph has who rated whom, and when."""
    graph = labelled("bitcoin_otc")
    shares = pd.read_csv(DATA / "bitcoin_otc/ratings.csv.gz").groupby("target")["label"].mean()
    labels = shares.reindex(graph.labels.index)
    report("node_regression", replace(graph, labels=labels, splits=random_splits(labels), measure=R2))


@row
def nodes_shuffled_labels() -> None:
    """With nothing to learn, a figure above chance would show that test labels reach the model."""
    for graph in map(labelled, ("Cora", "wiki", "minesweeper", "amlsim")):
        labels, known = graph.labels.copy(), graph.labels.notna()
        labels[known] = np.random.default_rng(12345).permutation(labels[known].to_numpy())
        measure = ACCURACY if graph.measure == ACCURACY else AUC
        shuffled = replace(graph, labels=labels, splits=graph.splits[:3], measure=measure)
        test = shuffled.targets[shuffled.splits[0] == "test"]
        if measure == ACCURACY:
            chance = shuffled.targets.mean(axis=0).max()
            error = np.sqrt(chance * (1 - chance) / len(test))
        else:
            chance, error = 0.5, np.sqrt((1 / test.sum() + 1 / (1 - test).sum()) / 12)
        figure, most = ours(shuffled), 100 * (chance + 3 * error)
        work, beside = f"`node_classification`, {measure}, labels shuffled", f"chance {100 * chance:.1f}"
        report_figure(work, graph.name, f"{figure:.1f}", beside, f"under {most:.1f}", bool(figure < most))

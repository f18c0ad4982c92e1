"""The methods of link prediction on what users see: the AUC, each node's best ten, and the best thousand of all."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import graphs
import numpy as np
import pandas as pd
from harness import DATA, Edgewise, report_figure, row
from papers import papers

SEEDS = 3
METHODS: dict[str, dict[str, str]] = {
    "linear": {"method": "linear"},
    "auto": {},
    "trees": {"method": "trees"},
    "graphsage": {"method": "graphsage"},
    "effort=high": {"effort": "high"},
}


def send_nine_tenths(service: Edgewise, name: str) -> set[frozenset[str]]:
    """Uploads the graph without a tenth of its edges, and returns those."""
    options = {"directed": "true"} if name == "wiki-Vote" else {}
    ids = ("{}", "{}")
    if name == "movielens":
        edges = pd.read_csv(DATA / "movielens/train.csv.gz")[["user", "item"]].to_numpy()
        options, ids = {"source_type": "user", "target_type": "item"}, ("user/{}", "item/{}")
    else:
        edges = papers(name).edges if name == "Cora" else graphs.real(name).edges
    withheld = np.random.default_rng(0).random(len(edges)) < 0.1
    if name == "Cora":
        replace(papers(name), edges=edges[~withheld]).send(service)
    else:
        kept = pd.DataFrame(edges[~withheld], columns=["source", "target"])
        service.upload("g", kept.to_csv(index=False).encode(), **options)
    return {frozenset((ids[0].format(u), ids[1].format(v))) for u, v in edges[withheld]}


def figures_of(result: Any, withheld: set[frozenset[str]]) -> list[float]:
    found = sum(frozenset((link["source"], link["target"])) in withheld for link in result["rows"])
    return [100 * result["summary"]["auc"], 100 * result["summary"]["hits_at_10"]["model"], found]


def compare(name: str, methods: list[str], seeds: int) -> dict[str, Any]:
    with Edgewise() as service:
        withheld = send_nine_tenths(service, name)
        return {
            method: np.mean(
                [
                    figures_of(service.run("g", "link_prediction", top=1000, seed=seed, **METHODS[method]), withheld)
                    for seed in range(seeds)
                ],
                axis=0,
            )
            for method in methods
        }


def show(figures: Any) -> str:
    return "{:.2f} / {:.1f} / {:.0f}".format(*figures)


@row
def link_methods() -> None:
    for name in "Cora", "Facebook", "pubmed", "movielens", "wiki-Vote":
        found = compare(name, ["auto", "linear", "trees"], SEEDS)
        auto, linear = found["auto"], found["linear"]
        report_figure(
            "Link prediction: AUC / hits at 10 / withheld edges in the top 1,000",
            name,
            show(auto),
            f"`linear` {show(linear)}; `trees` {show(found['trees'])}",
            "within 0.1 / 1 / 3% of `linear`, or above",
            bool(np.all(auto >= linear - [0.1, 1, 0.03 * linear[2]])),
        )


@row
def link_networks() -> None:
    for name in "Cora", "Facebook", "pubmed", "movielens":
        found = compare(name, ["effort=high", "auto", "graphsage"], 1)
        report_figure(
            "The same with `effort=high`, one seed",
            name,
            show(found["effort=high"]),
            f"normal effort {show(found['auto'])}; `graphsage` {show(found['graphsage'])}",
            "an AUC within 0.1 of normal effort, or above",
            bool(found["effort=high"][0] >= found["auto"][0] - 0.1),
        )

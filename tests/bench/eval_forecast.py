"""The forecast of reported Bitcoin OTC traders, beside the same task in hindsight and a ranking by recent activity."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from harness import DATA, Edgewise, report_figure, row

WORK = "`node_classification`, average precision"


def recent_activity(edges: pd.DataFrame, reports: pd.DataFrame, summary: dict[str, Any]) -> float:
    """Ranks the test period's examples by the ratings that they received in the period before."""
    from sklearn.metrics import average_precision_score

    cut, end = summary["periods"][-1]["cut"], summary["periods"][-1]["end"]
    past = edges[edges["time"] < cut]
    nodes = np.setdiff1d(np.union1d(past["source"], past["target"]), reports["node"][reports["label_time"] < cut])
    reported = np.isin(nodes, reports["node"][reports["label_time"] < end])
    assert (len(nodes), reported.sum()) == (summary["counts"]["test"], summary["positives"]["test"])
    received = past[past["time"] >= 2 * cut - end]["target"].value_counts().reindex(nodes, fill_value=0)
    return float(100 * average_precision_score(reported, received))


@row
def forecast_reports() -> None:
    """The reports run dry in the last two years, so the forecast is also made as of the end of each earlier quarter."""
    edges, reports = (pd.read_csv(DATA / "bitcoin_otc" / name) for name in ("edges.csv.gz", "reports.csv"))
    with Edgewise() as service:
        service.upload("g", DATA / "bitcoin_otc/edges.csv.gz", directed=True)
        service.ask("POST", "/v1/graphs/g/nodes", DATA / "bitcoin_otc/reports.csv")

        def train(**params: Any) -> Any:
            return service.run("g", "node_classification", unlabeled="negative", limit=0, **params)["summary"]

        hindsight = 100 * train()["average_precision"]["test"]
        quarters = [f"{year}-{month:02}-01" for year in (2013, 2014) for month in (1, 4, 7, 10)]
        runs = {
            "no horizon given": [train(label_time="label_time")],
            "90 days, mean of 8 quarters": [train(label_time="label_time", horizon="90d", until=q) for q in quarters],
        }
    for name, summaries in runs.items():
        figure = np.mean([100 * s["average_precision"]["test"] for s in summaries])
        plain = np.mean([recent_activity(edges, reports, s) for s in summaries])
        chance = np.mean([100 * s["positives"]["test"] / s["counts"]["test"] for s in summaries])
        positives = sum(s["positives"]["test"] for s in summaries)
        beside = f"in hindsight {hindsight:.1f}; by recent ratings {plain:.1f}; chance {chance:.2f}"
        data = f"bitcoin_otc/reports, {positives} test positives"
        report_figure(f"{WORK}, forecast, {name}", data, f"{figure:.1f}", beside, "above chance", bool(figure > chance))

"""Quality of edge_classification with no parameters, beside one plain figure of each edge's past."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from harness import DATA, Edgewise, report_figure, row


def held_out_rows(edges: pd.DataFrame, **params: Any) -> pd.DataFrame:
    with Edgewise() as service:
        service.upload("g", edges.to_csv(index=False).encode(), directed=True)
        rows = pd.DataFrame(service.run("g", "edge_classification", **params)["rows"])
    return rows[rows["split"] == "test"]


@row
def payments_ratings() -> None:
    """Which ratings are negative. With shuffled labels, a figure above chance would show that an edge sees its own."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    ratings, data = pd.read_csv(DATA / "bitcoin_otc/ratings.csv.gz"), "bitcoin_otc/ratings"
    test = held_out_rows(ratings)
    received = ratings.sort_values("time", kind="stable").groupby("target")["label"]
    share = ((received.cumsum() - ratings["label"]) / (received.cumcount() + 1))[test.index]
    figure, plain = (100 * average_precision_score(test["label"], score) for score in (test["score"], share))
    beside = f"the target's earlier share {plain:.1f}; chance {100 * test['label'].mean():.1f}"
    report_figure("`edge_classification`, average precision", data, f"{figure:.1f}", beside, "78", figure >= 78)

    test = held_out_rows(ratings.assign(label=np.random.default_rng(12345).permutation(ratings["label"])))
    positives = test["label"].sum()
    figure = 100 * roc_auc_score(test["label"], test["score"])
    most = 100 * (0.5 + 3 * np.sqrt((1 / positives + 1 / (len(test) - positives)) / 12))
    work = "`edge_classification`, AUC, labels shuffled"
    report_figure(work, data, f"{figure:.1f}", "chance 50.0", f"under {most:.1f}", bool(figure < most))

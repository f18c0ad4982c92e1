"""`recommend` with no parameters, judged on edges that were never uploaded."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from harness import DATA, Edgewise, once, report_figure, row

SIDES = {"source": "user", "target": "item", "source_type": "user", "target_type": "item"}


def ndcg(rows: list[dict[str, Any]], test: Any) -> float:
    """The mean NDCG@10 over the users of the test edges, whose ids are as in the rows."""
    offered: dict[str, list[str]] = {}
    for line in rows:
        offered.setdefault(line["source"], []).append(line["target"])
    worth = 1 / np.log2(np.arange(10) + 2)
    figures = []
    for user, items in test.groupby("user")["item"].agg(set).items():
        gain = sum(worth[rank] for rank, item in enumerate(offered.get(user, [])) if item in items)
        figures.append(gain / worth[: len(items)].sum())
    return 100 * float(np.mean(figures))


@row
def recommend_movielens() -> None:
    test = pd.read_csv(DATA / "movielens/test.csv.gz", dtype=str)
    test = test.assign(user="user/" + test["user"], item="item/" + test["item"])
    with Edgewise() as service:
        service.upload("g", DATA / "movielens/train.csv.gz", **SIDES)
        seconds, result = once(lambda: service.run("g", "recommend"))
        others = {name: service.run("g", "recommend", method=name)["rows"] for name in ("als", "rp3", "popularity")}
    figure = ndcg(result["rows"], test)
    report_figure(
        "`recommend`, NDCG@10",
        "MovieLens",
        f"{figure:.1f} (`{result['summary']['method']}`, {seconds:.1f} s)",
        "; ".join(f"`{name}` {ndcg(rows, test):.1f}" for name, rows in others.items()),
        "14.5",
        figure >= 14.5,
    )

"""Filters of plain comparisons on a log of payments, beside the same in pandas."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from graphs import power_law
from harness import Edgewise, Race, row, timed

REPEATS = 20  # one filter takes a few milliseconds, which is too short to time
FILTERS = {
    "one comparison": "amount > 100",
    "a number, a time and a text": "amount > 100 AND time >= '2025-06-01' AND currency = 'EUR'",
}


def payments() -> tuple[str, pd.DataFrame]:
    graph, random = power_law(), np.random.default_rng(0)
    edges = pd.DataFrame(random.permutation(graph.edges).astype(np.int32), columns=["source", "target"])
    edges["amount"] = random.lognormal(3, 1, len(edges)).round(2)
    edges["time"] = np.datetime64("2025-01-01", "s") + random.integers(365 * 86400, size=len(edges))
    edges["currency"] = pd.Categorical.from_codes(random.integers(3, size=len(edges)), pd.Index(["EUR", "USD", "GBP"]))
    return graph.name, edges


def to_csv(edges: pd.DataFrame) -> bytes:
    import pyarrow
    import pyarrow.csv

    sink = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(pyarrow.table(edges), sink, pyarrow.csv.WriteOptions(quoting_style="none"))
    return bytes(sink.getvalue())


def repeated(work: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: [work() for _ in range(REPEATS)][-1]


@row
def filter_edges() -> None:
    """Each side finds the rows that pass, and counts them. Nothing of a `row_filter` is remembered."""
    name, edges = payments()
    amount, time, currency = edges["amount"], edges["time"], edges["currency"]
    counts = [
        lambda: np.count_nonzero(amount > 100),
        lambda: np.count_nonzero((amount > 100) & (time >= "2025-06-01") & (currency == "EUR")),
    ]
    with Edgewise() as service:
        service.upload("g", to_csv(edges), directed=True, weight="none")
        for (work, text), count in zip(FILTERS.items(), counts, strict=True):
            seconds, ours = timed(repeated(partial(service.ask, "GET", "/v1/graphs/g/edges", row_filter=text, limit=0)))
            race = Race(f"Filter by {work}, {REPEATS} times", name, seconds, 2)
            with race.peer("pandas") as measure:
                assert measure(repeated(count)) == ours["total"]
            race.report()

        # Each run has another text, so that neither its rows nor its views are remembered.
        texts = ("amount > 100" + " " * spaces for spaces in itertools.count())
        seconds, first = timed(lambda: service.run("g", "degree", edge_filter=next(texts), sort="-degree", limit=1))
        race = Race("Degrees under a new `edge_filter`", name, seconds, 2)

        def degrees() -> pd.Series[int]:
            pairs = edges.loc[amount > 100, ["source", "target"]].drop_duplicates()
            return pd.concat([pairs["source"], pairs["target"]]).value_counts()

        with race.peer("pandas") as measure:
            assert measure(degrees).max() == first["rows"][0]["degree"]
        race.report()

"""Filters of plain comparisons on a log of payments, beside the same in pandas."""

from __future__ import annotations

import itertools

import numpy as np
import pandas as pd
from graphs import power_law
from harness import Edgewise, Race, row, timed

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


@row
def filter_edges() -> None:
    """Each side finds the rows that pass, and counts them. Nothing of a `row_filter` is remembered."""
    name, edges = payments()
    amount, time, currency = edges["amount"], edges["time"], edges["currency"]
    masks = [lambda: amount > 100, lambda: (amount > 100) & (time >= "2025-06-01") & (currency == "EUR")]
    with Edgewise() as service:
        service.upload("g", to_csv(edges), directed=True)
        for (work, text), mask in zip(FILTERS.items(), masks, strict=True):
            seconds, ours = timed(lambda: service.ask("GET", "/v1/graphs/g/edges", row_filter=text, limit=0))  # noqa: B023
            race = Race(f"Filter by {work}", name, seconds, 2)
            with race.peer("pandas") as measure:
                assert measure(lambda: np.count_nonzero(mask())) == ours["total"]  # noqa: B023
            race.report()

        # Each run has another bound, so that neither its rows nor its view are remembered.
        bounds = itertools.count(100)
        seconds, _ = timed(lambda: service.run("g", "degree", edge_filter=f"amount > {next(bounds)}", limit=1))
        race = Race("Degrees under a new `edge_filter`", name, seconds, 2)
        with race.peer("pandas") as measure:

            def degrees() -> list[pd.Series[int]]:
                pairs = edges.loc[amount > 100, ["source", "target"]].drop_duplicates()
                return [pairs[end].value_counts() for end in ("source", "target")]

            measure(degrees)
        race.report()

"""SQL over a graph's tables, beside the same rows in a plain SQLite table."""

from __future__ import annotations

import sqlite3
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import Edgewise, Race, once, report_figure, row, timed

KINDS = np.array([f"kind {number}" for number in range(50)])
NEIGHBORS = "SELECT target, amount FROM edges WHERE source = :id"


def payments(rows: int) -> Any:
    """In random order, with ten for each account."""
    random = np.random.default_rng(0)
    edges = pd.DataFrame(random.integers(rows // 10, size=(rows, 2)), columns=["source", "target"])
    edges["kind"] = pd.Categorical.from_codes(random.integers(len(KINDS), size=rows), KINDS)
    edges["amount"] = random.integers(1, 100_000, size=rows)
    return edges


def upload(service: Edgewise, name: str, edges: Any) -> None:
    import pyarrow
    import pyarrow.csv

    file = service.folder / f"{name}.csv"
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(edges), file, pyarrow.csv.WriteOptions(quoting_style="none"))
    service.upload(name, file, directed=True)


def group_by(column: str) -> None:
    edges = payments(10_000_000)
    sql = f"SELECT {column}, sum(amount) AS total FROM edges GROUP BY {column}"
    with Edgewise() as service:
        upload(service, "g", edges)
        first, _ = once(lambda: service.run("g", "query", sql=sql, limit=1))
        seconds, _ = timed(lambda: service.run("g", "query", sql=sql, limit=1))
        ours = service.run("g", "query", sql=sql, limit=1000)["rows"]
    race = Race(f"SQL `GROUP BY {column}` (the first, with its index: {first:.2g} s)", "10M payments", seconds, 4)
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE edges({column} TEXT, amount INTEGER)")
    rows = zip(edges[column].tolist(), edges["amount"].tolist(), strict=True)
    database.executemany("INSERT INTO edges VALUES (?, ?)", rows)
    with race.peer("SQLite") as measure:
        theirs = measure(lambda: database.execute(sql).fetchall())
        assert [(each[column], each["total"]) for each in ours] == theirs[:1000]
    race.report()


@row
def sql_group_by_kind() -> None:
    group_by("kind")


@row
def sql_group_by_source() -> None:
    group_by("source")


@row
def sql_neighbors() -> None:
    """The median of many accounts, after one query that builds the index."""
    sizes = {"small": 100_000, "large": 10_000_000}
    times: dict[str, list[float]] = {name: [] for name in sizes}
    with Edgewise() as service:
        for name, rows in sizes.items():
            edges = payments(rows)
            upload(service, name, edges)
            found = service.run(name, "query", sql=NEIGHBORS, bind={"id": 7})["rows"]
            assert [int(each["target"]) for each in found] == edges["target"][edges["source"] == 7].tolist()
        for account in range(500):
            for name in sizes:
                times[name].append(once(partial(service.run, name, "query", sql=NEIGHBORS, bind={"id": account}))[0])
    small, large = (1000 * float(np.median(times[name])) for name in sizes)
    report_figure(
        "SQL: one node's neighbours",
        "10M payments",
        f"{large:.2f} ms",
        f"{small:.2f} ms on 100,000",
        "no longer, within 10%",
        large <= 1.1 * small,
    )

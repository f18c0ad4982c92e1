"""What each payment's two ends did before it, beside DuckDB's window functions; and the time to score one payment."""

from __future__ import annotations

import io
import statistics
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import power_law
from harness import MADE, THREADS, Edgewise, Race, once, report_figure, row

START, YEAR = 1_700_000_000, 365 * 86400
WINDOWS = {"1h": 3600, "1d": 86400, "7d": 7 * 86400, "30d": 30 * 86400}
RUNS = {"source_out": "source", "target_in": "target", "pair": "source, target"}
FIGURES = {
    "count": "count(*)",
    "idle": "time - max(time)",
    "age": "time - min(time)",
    "amount_sum": "sum(amount)",
    "amount_mean": "avg(amount)",
    "amount_ratio": "amount / avg(amount)",
    "label_sum": "sum(label)",
    "label_mean": "avg(label)",
}


def payments(count: int) -> Path:
    """A year's log in order of time. One payment in a hundred goes to a hub, and large ones are more often fraud."""
    file = MADE / f"payments-{count}.csv"
    if not file.exists():
        random = np.random.default_rng(0)
        edges = pd.DataFrame(random.permutation(power_law(count // 10, count).edges), columns=["source", "target"])
        edges.loc[::100, "target"] = 0
        edges["time"] = np.sort(random.integers(START, START + YEAR, len(edges)))
        edges["amount"] = random.lognormal(3, 1, len(edges)).round(2)
        edges["label"] = (random.random(len(edges)) < edges["amount"] / 1000).astype(int)
        edges.to_csv(file, index=False)
    return file


def load(service: Edgewise, count: int) -> None:
    """The graph `g`, and a model that was trained on a small one."""
    service.upload("small", payments(100_000), directed=True, weight="amount")
    service.run("small", "edge_classification", name="model", windows=list(WINDOWS), limit=0)
    service.upload("g", payments(count), directed=True, weight="amount")


def window_query(run: str, names: list[str]) -> str:
    """Those of the named features that are plain window functions over one run."""
    frames = {"": "UNBOUNDED", **{f"_{name}": str(seconds) for name, seconds in WINDOWS.items()}}
    columns = [
        f"{figure} OVER (PARTITION BY {RUNS[run]} ORDER BY time RANGE BETWEEN {start} PRECEDING AND 1 PRECEDING) "
        f"AS {run}_{name}{suffix}"
        for name, figure in FIGURES.items()
        for suffix, start in frames.items()
        if f"{run}_{name}{suffix}" in names
    ]
    return f"CREATE OR REPLACE TABLE {run} AS SELECT rowid AS edge, {', '.join(columns)} FROM payments"


@row
def payments_features(count: int = 10_000_000) -> None:
    """Edgewise's one run starts from the stored edges, and gives every feature. DuckDB is spared those that need a
    union or a join, such as what a payment's source has received, and so computes under half of them."""
    first_row, compared = count * 9 // 10, count // 100
    with Edgewise("--memory", "12G") as service:
        load(service, count)
        seconds, first = once(lambda: service.run("g", "predict", model="model", output="features", limit=1))
        names = [name for name in first["rows"][0] if name not in ("source", "target", "time")]
        path = f"/v1/jobs/{first['job']}/result"
        ours = np.load(io.BytesIO(service.fetch("GET", path, format="npz", offset=first_row, limit=compared)))
    queries = [window_query(run, names) for run in RUNS]
    work = f"{len(names)} features of each payment's past (DuckDB: {''.join(queries).count(' OVER ')} of them)"
    race = Race(work, f"{count / 1e6:g}M payments", seconds, 2)
    with race.peer("DuckDB") as measure:
        import duckdb

        database = duckdb.connect(config={"threads": THREADS})
        database.read_csv(str(payments(count))).create("payments")
        measure(lambda: [database.execute(query) for query in queries])
        for run in RUNS:
            theirs = database.execute(f"FROM {run} WHERE edge >= {first_row} ORDER BY edge LIMIT {compared}").df()
            for name in theirs.columns[1:]:
                assert np.allclose(np.nan_to_num(ours[name]), theirs[name].astype(float).fillna(0), atol=1e-3), name
    race.report()


@row
def payments_one() -> None:
    """The payment goes to the hub. The first request on a graph builds its history, and is not counted."""
    sizes: dict[str, list[float]] = {"small": [], "g": []}
    with Edgewise("--memory", "12G") as service:
        load(service, 10_000_000)

        def score(graph: str, time: int) -> float:
            edge = {"source": time % 1000, "target": 0, "time": time, "amount": 25}
            return once(lambda: service.run(graph, "predict", model="model", edges=[edge]))[0]

        first = score("g", START)
        for time in range(START + YEAR, START + YEAR + 500):
            for graph, seconds in sizes.items():
                seconds.append(score(graph, time))
        after_write = []
        for time in range(START + YEAR + 500, START + YEAR + 505):
            service.fetch("POST", "/v1/graphs/g/edges", f"source,target,time,amount\n1,2,{time},25\n".encode())
            after_write.append(score("g", time + 1))
    small, large = (1000 * statistics.median(seconds) for seconds in sizes.values())
    beside = (
        f"{small:.2f} ms on 100,000; the first {first:.1f} s; after an append {statistics.median(after_write):.2f} s"
    )
    work = "Score one new payment to a hub"
    report_figure(work, "10M payments", f"{large:.2f} ms", beside, "no longer, within 10%", large <= 1.1 * small)

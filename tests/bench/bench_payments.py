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


def window_query(end: str, run: str) -> str:
    """The counts and sums of one of the six runs."""
    frames = {"": "UNBOUNDED", **{f"_{name}": str(seconds) for name, seconds in WINDOWS.items()}}
    figures = {"count": "count(*)", "amount_sum": "sum(amount)", "label_sum": "sum(label)"}
    columns = [
        f"{figure} OVER (PARTITION BY {end} ORDER BY time RANGE BETWEEN {start} PRECEDING AND 1 PRECEDING) "
        f"AS {run}_{name}{suffix}"
        for name, figure in figures.items()
        for suffix, start in frames.items()
        if suffix or name != "amount_sum"
    ]
    return f"CREATE TABLE {run} AS SELECT rowid AS edge, {', '.join(columns)} FROM payments"


@row
def payments_features() -> None:
    """Edgewise's one run starts from the stored edges, and gives every feature. DuckDB computes only the 14 counts and
    sums of `target_in`, which are the easiest for window functions, so its time for all would be several times this."""
    with Edgewise("--memory", "12G") as service:
        load(service, 10_000_000)
        seconds, first = once(lambda: service.run("g", "predict", model="model", output="features", limit=1))
        names = [name for name in first["rows"][0] if name not in ("source", "target", "time")]
        path, step = f"/v1/jobs/{first['job']}/result", 100_000
        ours = dict(np.load(io.BytesIO(service.fetch("GET", path, format="npz", offset=9_000_000, limit=step))))
    race = Race(f"{len(names)} features of each payment's past (DuckDB: 14 of them)", "10M payments", seconds, 2)
    with race.peer("DuckDB") as measure:
        import duckdb

        database = duckdb.connect(config={"threads": THREADS})
        database.read_csv(str(payments(10_000_000))).create("payments")
        measure(lambda: database.execute("DROP TABLE IF EXISTS target_in; " + window_query("target", "target_in")))
        theirs = database.execute(f"FROM target_in WHERE edge >= 9000000 ORDER BY edge LIMIT {step}").df()
        for name in theirs.columns[1:]:
            assert np.allclose(ours[name], theirs[name].fillna(0).astype(float), atol=1e-3), name
    race.report()


@row
def payments_one() -> None:
    """The payment goes to the hub. The first request on a revision builds its history, and is not counted."""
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
    small, large = (1000 * statistics.median(seconds) for seconds in sizes.values())
    beside = f"{small:.2f} ms on 100,000; the first on a revision {first:.1f} s"
    work = "Score one new payment to a hub"
    report_figure(work, "10M payments", f"{large:.2f} ms", beside, "no longer, within 10%", large <= 1.1 * small)

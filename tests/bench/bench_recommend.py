"""`recommend` beside `implicit`'s ALS, and one user's items among few users and among many."""

from __future__ import annotations

import statistics
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from eval_recommend import SIDES, ndcg
from harness import MADE, THREADS, Edgewise, Race, once, report_figure, row


def purchases(users: int, items: int, edges: int) -> Any:
    """Users of unequal activity, who choose by Zipf's law, mostly within two of fifty departments of their own."""
    random = np.random.default_rng(1)
    activity = random.lognormal(0, 1, users)
    user = np.repeat(np.arange(users), 1 + random.multinomial(edges - users, activity / activity.sum()))
    tastes = random.integers(0, 50, (users, 2))[user, random.integers(0, 2, edges)]
    department = np.where(random.random(edges) < 0.8, tastes, random.integers(0, 50, edges))
    rank = (10 * (items / 500 + 1) ** random.random(edges) - 10).astype(int)
    item = random.permutation(items)[rank * 50 + department]
    return pd.DataFrame({"user": user, "item": item}).drop_duplicates().sample(frac=1, random_state=1)


def made(users: int, items: int, edges: int) -> Any:
    """The file of those purchases."""
    path = MADE / f"purchases-{users}-{items}-{edges}.csv"
    if not path.exists():
        MADE.mkdir(parents=True, exist_ok=True)
        purchases(users, items, edges).to_csv(path, index=False)
    return path


@row
def recommend_beside_implicit() -> None:
    """Both fit, and give every user ten items. The peer has 64 factors like ours, and its usual 15 sweeps.

    The lists are judged on a fifth of the purchases of 5,000 users, which neither has seen.
    """
    table = pd.read_csv(made(200_000, 50_000, 10_900_000))
    hidden = (table["user"] < 5000) & (table.groupby("user").cumcount() % 5 == 4)
    table, test = table[~hidden], table[hidden].astype(str).radd(["user/", "item/"])
    with Edgewise() as service:
        edges = service.upload("g", table.to_csv(index=False).encode(), **SIDES)["edges"]
        seconds, result = once(lambda: service.run("g", "recommend", limit=1))
        ours = ndcg(service.run("g", "predict", model=result["job"], nodes=list(set(test["user"])))["rows"], test)
    name = f"{edges / 1e6:.0f}M purchases, 200,000 users, 50,000 items"
    race = Race(f"`recommend` (it chose `{result['summary']['method']}`)", name, seconds, 2)
    with race.peer("implicit's ALS") as measure:
        from implicit.als import AlternatingLeastSquares
        from scipy.sparse import csr_matrix
        from threadpoolctl import threadpool_limits

        matrix = csr_matrix((np.ones(len(table), np.float32), (table["user"], table["item"])))

        def fit_and_rank() -> Any:
            model = AlternatingLeastSquares(64, regularization=20, alpha=10, num_threads=THREADS)
            model.fit(matrix, show_progress=False)
            return model.recommend(np.arange(matrix.shape[0]), matrix, N=10)[0]

        with threadpool_limits(1, "blas"):  # as it asks, for it has threads of its own
            lists = measure(fit_and_rank)[:5000]
        theirs = ndcg([{"source": f"user/{u}", "target": f"item/{i}"} for u, s in enumerate(lists) for i in s], test)
        report_figure(
            "`recommend`, NDCG@10", name, f"{ours:.1f}", f"implicit's ALS {theirs:.1f}", "no lower", ours >= theirs
        )
    race.report()


def one_user(users: int) -> tuple[float, float]:
    """The median milliseconds of a request: in a run of them, and as the first after a stock update."""
    with Edgewise() as service:
        service.upload("g", made(users, 2000, 4 * users), **SIDES)
        update = partial(service.ask, "POST", "/v1/graphs/g/nodes")
        update(("node,title,stock\n" + "".join(f"item/{i},Item {i},{i % 4}\n" for i in range(2000))).encode())
        service.run("g", "recommend", method="ease", top=0, name="taste")

        def ask(user: int) -> float:
            query = {"nodes": [f"user/{user}"], "candidate_filter": "stock > 0", "columns": ["target_title", "score"]}
            return 1000 * once(lambda: service.run("g", "predict", model="taste", **query))[0]

        steady, first = [ask(user) for user in range(200)], []
        for user in range(15):
            update(f"node,stock\nitem/{user},{user + 5}\n".encode())
            first.append(ask(user))
    return statistics.median(steady), statistics.median(first)


@row
def recommend_one_user() -> None:
    for when, few, many in zip(("", ", after a stock update"), one_user(20_000), one_user(2_000_000), strict=True):
        work = f"One user's items in stock{when}"
        report_figure(work, "2M users", f"{many:.2f} ms", f"20,000 users {few:.2f} ms", "at most 2×", many <= 2 * few)

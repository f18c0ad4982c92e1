"""Long jobs on one thread and on all. Beside each stands what the machine gives when every thread has a job to itself,
for virtual CPUs often share a core, and always share the memory."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from graphs import lattice, power_law, real
from harness import THREADS, Edgewise, once, report_figure, row, timed
from shapes import SHAPES


def side_by_side(work: Callable[[], object]) -> None:
    with ThreadPoolExecutor(THREADS) as clients:
        for answer in [clients.submit(work) for _ in range(THREADS)]:
            answer.result()


def report_scaling(service: Edgewise, graph: str, algorithm: str, **params: Any) -> None:
    run = partial(service.run, "g", algorithm, limit=1, **params)
    many, one = (timed(partial(run, threads=threads))[0] for threads in (THREADS, 1))
    ceiling = THREADS * one / once(partial(side_by_side, partial(run, threads=1)))[0]
    target = 1.7 if THREADS == 2 else 0.625 * THREADS
    beside = f"one thread {one:.3g} s; {THREADS} such jobs at once {ceiling:.3g}×"
    figure = f"{many:.3g} s ({one / many:.3g}×)"
    report_figure(f"`{algorithm}` on {THREADS} threads", graph, figure, beside, f"{target:g}×", one / many >= target)


@row
def threads() -> None:
    works: list[tuple[Any, str, dict[str, Any]]] = [
        (real("ca-AstroPh"), "betweenness", {}),
        (lattice(200), "closeness", {}),
        (real("BlogCatalog"), "node2vec", {}),
        (real("BlogCatalog"), "gdv", {"size": 5}),
        (real("tech-RL-caida"), "spectrum", {"kind": "symmetric"}),
        (power_law(), "pagerank", {}),
        (power_law(), "leiden", {}),
    ]
    with Edgewise("--workers", str(THREADS)) as service:
        for graph, algorithm, params in works:
            graph.send(service)
            report_scaling(service, graph.name, algorithm, **params)
        SHAPES["social"].send(service, 1_000_000)
        report_scaling(service, "social, 1M edges", "gat", preset="paper", features=["x0", "x1", "x2", "x3"], epochs=10)

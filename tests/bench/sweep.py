"""Times every catalog entry on every shape of graph, to show which is slow where. No peers take part.

A cell has the time on a tenth of the edges and on all of them, and is bold where it grew over 15 times. With --scaling
it has the time on one thread and on all of them. Each time is that of the first request on a freshly started daemon.
"""

from __future__ import annotations

import argparse
import ctypes
import re
import time
from collections.abc import Callable
from typing import Any

from harness import THREADS, Edgewise, print_row
from shapes import SHAPES

FEATURES = ["x0", "x1", "x2", "x3"]
NETWORK = {"features": FEATURES, "epochs": 10}

# What an entry needs, or what keeps it short. An entry that is not listed runs with its defaults.
VARIANTS: dict[str, list[dict[str, Any]]] = {
    "aggregate": [{}, {"node_columns": FEATURES, "hops": 2}],
    "betweenness": [{"samples": 512}],
    "chebnet": [NETWORK],
    "clustering": [{}, {"kind": "weighted"}, {"kind": "directed"}],
    "components": [{}, {"kind": "strong"}],
    "deepwalk": [{"walks": 1}],
    "features": [{"of": ["degree", "pagerank", "clustering"]}],
    "fourier": [{"signal": "x0", "k": 16}],
    "gat": [NETWORK],
    "gcn": [NETWORK],
    "gdv": [{}, {"size": 5}],
    "graph_classification": [{"iterations": 3, "labels": "none"}],
    "graphsage": [NETWORK | {"epochs": 1}],
    "kmeans": [{"features": FEATURES, "k": 8}],
    "link_candidates": [{}, {"metric": "paths3"}],
    "modularity": [{"community": "label"}],
    "node2vec": [{"walks": 1, "p": 0.5, "q": 2}],
    "node_classification": [{}, {"method": "linear", "features": FEATURES}],
    "node_regression": [{"label": "x0"}],
    "spectral_clustering": [{"k": 8}],
    "spectral_cnn": [NETWORK | {"k": 16}],
    "spectral_filter": [{"signal": "x0"}],
    "spectrum": [{}, {"which": "largest"}, {"kind": "adjacency"}, {"kind": "gcn"}],
    "walks": [{"walks": 1}],
}

Clock = Callable[[Edgewise], float]


def wall_clock(service: Edgewise) -> float:
    return time.perf_counter()


def cpu_clock(service: Edgewise) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(service.process.pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def inputs(service: Edgewise, algorithm: str, ids: list[str]) -> dict[str, Any]:
    """The parameters that depend on the graph."""
    if algorithm == "shortest_paths":
        return {"source": ids[0]}
    if algorithm == "link_scores":
        return {"pairs": [[ids[i * 7919 % len(ids)], ids[(i * 7919 + 1) % len(ids)]] for i in range(100)]}
    if algorithm == "predict":
        return {"model": service.run("g", "gcn", limit=1, **NETWORK | {"epochs": 1})["job"]}
    return {}


def measure(service: Edgewise, clock: Clock, algorithm: str, params: dict[str, Any]) -> float | str:
    """Seconds, or the code of the error."""
    service.stop()
    service.start()
    started = clock(service)
    try:
        service.run("g", algorithm, limit=1, **params)
    except RuntimeError as error:
        return str(re.findall(r'"code":"(\w+)"', str(error))[0])
    return clock(service) - started


def cell(before: float | str, after: float | str, scaling: bool) -> str:
    text = " → ".join(f"{1000 * value:.0f}" if isinstance(value, float) else value for value in (before, after))
    if isinstance(before, str) or isinstance(after, str):
        return after if before == after and isinstance(after, str) else text
    if scaling:
        return f"{text} ({before / after:.1f}×)"
    return f"**{text}**" if after > 15 * before else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="parts of the entries' names, with commas between")
    parser.add_argument("--shapes", default=",".join(SHAPES))
    parser.add_argument("--edges", type=int, default=200_000)
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--cpu", action="store_true", help="count CPU time on one thread, for a busy machine")
    parser.add_argument("--scaling", action="store_true")
    flags = parser.parse_args()

    clock, threads = (cpu_clock, 1) if flags.cpu else (wall_clock, THREADS)
    sides = [(flags.edges, 1) if flags.scaling else (flags.edges // 10, threads), (flags.edges, threads)]
    times: dict[str, list[float | str]] = {}
    for shape in flags.shapes.split(","):
        for edges, threads in sides:
            with Edgewise() as service:
                ids = SHAPES[shape].send(service, edges)
                names = [entry["name"] for entry in service.ask("GET", "/v1/algorithms")["algorithms"]]
                for name in (name for name in names if any(word in name for word in flags.only.split(","))):
                    for variant in VARIANTS.get(name, [{}]):
                        params = variant | inputs(service, name, ids) | {"threads": threads, "timeout": flags.timeout}
                        shown = [f"{key}={value}" for key, value in variant.items() if not isinstance(value, list)]
                        times.setdefault(" ".join([name, *shown]), []).append(measure(service, clock, name, params))

    print_row("Milliseconds", *flags.shapes.split(","))
    print_row("---", *("---" for _ in flags.shapes.split(",")))
    for work, row in times.items():
        print_row(work, *(cell(*pair, flags.scaling) for pair in zip(row[::2], row[1::2], strict=True)))


if __name__ == "__main__":
    main()

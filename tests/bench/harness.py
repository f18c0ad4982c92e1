"""What the benchmark and the evaluation share: a daemon, data, timing and the printed table.

Peers are imported inside the functions that time them, so that a missing one costs only its own figure.
"""

from __future__ import annotations

import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("DATA", ROOT.parent / "shared" / "data"))
MADE = ROOT / ".peers" / "made"  # generated inputs, kept between runs
THREADS = int(os.environ.get("THREADS", len(os.sched_getaffinity(0))))

T = TypeVar("T")


class Edgewise:
    """A daemon of its own, on an empty folder. Use it in a `with` statement."""

    def __init__(self, *flags: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="edgewise-bench-"))
        self.flags = flags
        self.headers = {"Cache-Control": "no-cache"}
        self.start()

    def start(self) -> None:
        log = self.folder / "log"
        command = [str(ROOT / "build" / "edgewise"), "--data", str(self.folder / "data"), "--listen", "127.0.0.1:0"]
        with log.open("w") as output:
            self.process = subprocess.Popen([*command, "--threads", str(THREADS), *self.flags], stderr=output)
        while not (found := re.search(r"listening on \S+:(\d+)\n", log.read_text())):
            if self.process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.001)
        self.port = int(found[1])

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def __enter__(self) -> Edgewise:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def fetch(self, method: str, path: str, body: Path | bytes | dict[str, Any] | None = None, **query: Any) -> bytes:
        """The body of the reply. Nothing is ever answered from the cache of results."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        elif isinstance(body, Path):
            body = body.read_bytes()
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        target = f"{path}?{urllib.parse.urlencode(query, doseq=True)}" if query else path
        connection.request(method, target, body, self.headers)
        response = connection.getresponse()
        reply = response.read()
        connection.close()
        if response.status >= 300:
            raise RuntimeError(f"{method} {target}: {reply.decode()}")
        return reply

    def ask(self, method: str, path: str, body: Path | bytes | dict[str, Any] | None = None, **query: Any) -> Any:
        return json.loads(self.fetch(method, path, body, **query) or b"null")

    def upload(self, graph: str, file: Path | bytes, **query: Any) -> Any:
        return self.ask("PUT", f"/v1/graphs/{graph}", file, **query)

    def run(self, graph: str, algorithm: str, **params: Any) -> Any:
        """The whole result. Table parameters such as `limit` may be among the others."""
        return self.ask("POST", f"/v1/graphs/{graph}/run/{algorithm}", params)

    def time(self, graph: str, algorithm: str, **params: Any) -> tuple[float, Any]:
        """Seconds until the result is complete and its first row is back; and then the whole result."""
        seconds, first = timed(lambda: self.run(graph, algorithm, limit=1, **params))
        return seconds, self.ask("GET", f"/v1/jobs/{first['job']}/result")

    def memory(self, field: str = "VmHWM") -> int:
        """Resident bytes: the peak since the start, or with VmRSS the present."""
        found = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        assert found
        return int(found[1]) * 1024


def once(work: Callable[[], T]) -> tuple[float, T]:
    """The seconds of one run, and its answer."""
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The best of up to five runs, within about three seconds; the same rule for Edgewise and for its peers.

    A first run can spend a second on fresh memory alone, so there is a second unless that would hardly matter.
    """
    times: list[float] = []
    while True:
        seconds, answer = once(work)
        times.append(seconds)
        if len(times) == 5 or (sum(times) + min(times) > 3 and (len(times) > 1 or times[0] > 8)):
            return min(times), answer


class Race:
    """One row: Edgewise's seconds beside those of its peers."""

    def __init__(self, work: str, graph: str, seconds: float, target: float) -> None:
        self.work, self.graph, self.seconds, self.target = work, graph, seconds, target
        self.peers: dict[str, float] = {}
        self.missing: list[str] = []

    @contextmanager
    def peer(self, name: str) -> Iterator[Callable[[Callable[[], T]], T]]:
        """Yields a function that times its argument for this peer and returns the answer, for the caller to compare."""

        def measure(work: Callable[[], T]) -> T:
            self.peers[name], answer = timed(work)
            return answer

        try:
            yield measure
        except ImportError:
            self.missing.append(name)

    def report(self) -> None:
        peers = [f"{name} {seconds:.3g} s" for name, seconds in sorted(self.peers.items(), key=lambda peer: peer[1])]
        peers += [f"{name} not installed" for name in self.missing]
        ratio = min(self.peers.values(), default=0) / self.seconds
        verdict = f"{ratio:.1f}× ({'met' if ratio >= self.target else '**missed**'})"
        print_row(self.work, self.graph, f"{self.seconds:.3g} s", "; ".join(peers), f"{self.target:g}×", verdict)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def report_figure(work: str, graph: str, figure: str, beside: str, target: str, met: bool) -> None:
    """A row that is not a ratio of times: memory, accuracy, latency."""
    print_row(work, graph, figure, beside, target, "met" if met else "**missed**")


ROWS: dict[str, Callable[[], None]] = {}


def row(function: Callable[[], None]) -> Callable[[], None]:
    """Registers a function that prints rows. ONLY= picks functions by a part of their names."""
    ROWS[function.__name__] = function
    return function

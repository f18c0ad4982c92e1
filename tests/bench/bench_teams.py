"""One team's small jobs, while another floods the daemon."""

from __future__ import annotations

import copy
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from bench_service import finish, submit
from graphs import real
from harness import Edgewise, once, report_figure, row


def with_token(service: Edgewise, token: str) -> Edgewise:
    client = copy.copy(service)
    client.headers = {**service.headers, "Authorization": f"Bearer {token}"}
    return client


def team(operator: Edgewise, name: str) -> Edgewise:
    request = {"name": name, "access": "write", "prefix": f"{name}.", "read_prefixes": ["all."]}
    return with_token(operator, operator.ask("POST", "/v1/tokens", request)["token"])


def p99_ms(work: Callable[[], object]) -> float:
    times = sorted(once(work)[0] for _ in range(500))
    return 1000 * times[int(0.99 * len(times))]


@row
def service_teams() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (token_file := Path(folder) / "token").write_text("operator")
        with Edgewise("--token-file", str(token_file)) as service:
            operator = with_token(service, "operator")
            real("tech-RL-caida").send(operator, "all.large")
            operator.upload("all.karate", operator.fetch("GET", "/v1/graphs/karate/export"))
            loud, quiet = team(operator, "loud"), team(operator, "quiet")
            for _ in range(2000):
                submit(loud, "betweenness", "all.large")
            done = threading.Event()

            def keep_flooding() -> None:
                while not done.wait(0.01):
                    submit(loud, "betweenness", "all.large")

            flood = threading.Thread(target=keep_flooding)
            flood.start()
            time.sleep(1)
            run = p99_ms(lambda: quiet.run("all.karate", "betweenness"))
            stored = p99_ms(lambda: finish(quiet, [submit(quiet, "betweenness", "all.karate")]))
            done.set()
            flood.join()
    work = "A team's small job while another has 2,000 long ones queued, and submits more"
    report_figure(work, "karate", f"p99 {run:.1f} ms; stored, {stored:.1f} ms", "", "50 ms", max(run, stored) < 50)

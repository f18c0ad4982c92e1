"""Checks a daemon's replies against its /openapi.json with Schemathesis, and then its /metrics with promtool.

Usage: conformance.py EXAMPLES [FLAG...], with tests/bench on PYTHONPATH. The flags are Schemathesis's.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from harness import Edgewise

# The others expect that a schema tells all that is valid, and no schema can say which nodes or columns a graph has.
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def cancel_long_jobs(daemon: Edgewise) -> None:
    for job in daemon.ask("GET", "/v1/jobs", state="running")["jobs"]:
        if job["seconds"] > 1:
            with contextlib.suppress(RuntimeError):  # it may just have ended
                daemon.fetch("POST", f"/v1/jobs/{job['id']}/cancel")


def main(examples: str, *flags: str) -> None:
    settings = Path(__file__).resolve().with_name("schemathesis.toml")
    with Edgewise("--memory", "256M") as daemon:
        for name in "scratch", "doomed":
            daemon.upload(name, b"source,target\na,b\nb,c\n")
            daemon.run(name, "degree", name=name)
        daemon.run("karate", "deepwalk", name="vectors", dimensions=4)
        command = [sys.executable, "-m", "schemathesis.cli", "--config-file", str(settings), "run"]
        command += [f"http://127.0.0.1:{daemon.port}/openapi.json", "--checks", ",".join(CHECKS)]
        command += ["--phases", "examples,fuzzing", "--max-examples", examples, *flags]
        command += ["--exclude-path", "/v1/events"]  # it never ends
        command += ["--seed", os.environ["SEED"]] if "SEED" in os.environ else []
        with subprocess.Popen(command, cwd=daemon.folder) as replies:
            while replies.poll() is None:
                cancel_long_jobs(daemon)
                time.sleep(1)
        statuses = Counter(re.findall(r" status=(\d+)", (daemon.folder / "log").read_text()))
        print("replies: " + ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items())))
        metrics = subprocess.run(["promtool", "check", "metrics"], input=daemon.fetch("GET", "/metrics"))
        print(f"promtool {'refuses' if metrics.returncode else 'accepts'} /metrics")
    sys.exit(replies.returncode or metrics.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Writes from results, copies and removals, beside the upload of the same graph."""

from __future__ import annotations

from typing import Any

from bench_sql import payments, upload
from harness import Edgewise, once, report_figure, row

GRAPH = "/v1/graphs/g"


@row
def writes_without_files() -> None:
    """Each runs once, for a second write of the same cells would share all its chunks."""
    edges = payments(10_000_000)
    with Edgewise() as service:
        upload(service, "g", edges)
        uploading, _ = once(lambda: service.upload("again", service.folder / "g.csv", directed=True))
        service.ask("DELETE", "/v1/graphs/again")
        service.run("g", "pagerank", name="rank", limit=0)
        service.run("g", "bridges", name="blocks", limit=0)

        def measure(work: str, method: str, path: str, body: Any = None, **query: Any) -> Any:
            seconds, graph = once(lambda: service.ask(method, path, body, **query))
            beside = f"its upload {uploading:.3g} s"
            report_figure(work, "10M payments", f"{seconds:.3g} s", beside, "no longer", seconds <= uploading)
            return graph

        measure("Write a result to 1M nodes", "POST", f"{GRAPH}/nodes", job="rank")
        measure("Copy", "PUT", "/v1/graphs/copy", graph="g")
        half = measure("Copy half the edges", "PUT", "/v1/graphs/half", graph="g", edge_filter="amount > 50000")
        assert half["edge_rows"] == (edges["amount"] > 50000).sum()
        measure("Update every edge by pair", "POST", f"{GRAPH}/edges", job="blocks", update=True, columns="block")
        line = f"source,target,amount\n{edges['source'][0]},{edges['target'][0]},0\n".encode()
        measure("Update one edge", "POST", f"{GRAPH}/edges", line, update=True)
        measure("A graph from a result of 10M rows", "PUT", "/v1/graphs/made", job="blocks")
        measure("Remove an edge column", "POST", f"{GRAPH}/remove", {"columns": {"edges": ["block"]}})
        matching = {"matching": {"edges": "amount <= 50000"}}
        left = measure("Remove half the edges by a condition", "POST", "/v1/graphs/copy/remove", matching)
        assert left["edges"] == half["edges"]

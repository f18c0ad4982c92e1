"""Shortest paths, tables of distances, the k shortest paths and eccentricity.

GAP names the folder that holds the GAP Benchmark Suite's programs `sssp` and `converter`."""

from __future__ import annotations

import io
import os
import re
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from graphs import Graph, power_law, real, roads, simple
from harness import MADE, Edgewise, Race, row, timed


def rmat() -> Graph:
    """Graph500's R-MAT with 10M edges on 2^20 shuffled ids, less loops and repeats."""
    file = MADE / "rmat.npy"
    if not file.exists():
        random = np.random.default_rng(0)
        ends = np.zeros((2, 10_000_000), dtype=np.int32)
        for _ in range(20):
            x = random.random(ends.shape[1], dtype=np.float32)
            ends <<= 1
            ends[0] |= x >= 0.76
            ends[1] |= ((x >= 0.57) & (x < 0.76)) | (x >= 0.95)
        MADE.mkdir(parents=True, exist_ok=True)
        np.save(file, simple("", random.permutation(1 << 20)[ends.T]).edges.astype(np.int32))
    edges = np.load(file)
    return Graph("R-MAT, 10M edges", int(edges.max()) + 1, edges)


def kept_text(graph: Graph) -> Path:
    """The graph's text, kept between runs, and beside it GAP's own format."""
    file = MADE / (re.sub(r"\W+", "-", graph.name) + ".wel")
    if not file.exists():
        MADE.mkdir(parents=True, exist_ok=True)
        file.write_bytes(graph.text())
    if "GAP" in os.environ and not file.with_suffix(".wsg").exists():
        command = [f"{os.environ['GAP']}/converter", "-swf", str(file), "-b", str(file.with_suffix(".wsg"))]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return file


def column(result: Any, name: str) -> Any:
    return np.array([np.inf if row[name] is None else row[name] for row in result["rows"]])


def hub_of(graph: Graph) -> int:
    """The middle one of the nodes with the most edges, which lies in the giant component."""
    degrees = np.bincount(graph.edges.ravel())
    hubs = np.flatnonzero(degrees == degrees.max())
    return int(hubs[len(hubs) // 2])


def in_giant(graph: Graph, count: int) -> list[int]:
    nodes = np.sort(graph.igraph().subcomponent(hub_of(graph), "out"))
    return [int(u) for u in np.random.default_rng(0).choice(nodes, count, replace=False)]


def length_of(graph: Graph) -> tuple[dict[str, str], str | None, str]:
    """What to tell Edgewise, what to tell igraph, and how a row says it."""
    return ({}, None, "") if graph.weights is None else ({"length": "weight"}, "weight", ", with `length`")


def race_gap(graph: Graph, deltas: list[int]) -> None:
    """GAP finds no predecessors, has 32-bit lengths, and gets the best of several deltas. It prints only how many nodes
    it reached; the row sssp_peers compares the distances."""
    file, source = kept_text(graph), hub_of(graph)
    with Edgewise() as service:
        service.upload("g", file, directed=False)
        seconds, first = timed(lambda: service.run("g", "shortest_paths", source=source, length="weight", limit=1))
        table = service.fetch("GET", f"/v1/jobs/{first['job']}/result", format="csv")
    reached = pd.read_csv(io.BytesIO(table))["distance"].count()
    race = Race("Shortest paths, with `length`", graph.name, seconds, 2)
    if "GAP" not in os.environ:
        race.missing.append("GAP")
    for delta in deltas if "GAP" in os.environ else []:
        options = ["-f", str(file.with_suffix(".wsg")), "-r", str(source), "-d", str(delta), "-n", "5", "-a"]
        printed = subprocess.check_output([f"{os.environ['GAP']}/sssp", *options], text=True)
        assert f"reaches {reached} nodes" in printed
        times = map(float, re.findall(r"Trial Time:\s*(\S+)", printed))
        race.peers["GAP"] = min(race.peers.get("GAP", np.inf), *times)
    race.report()


@row
def sssp_gap_rmat() -> None:
    race_gap(rmat().weighted(), [1, 2, 8])


@row
def sssp_gap_roads() -> None:
    race_gap(roads(1500), [256, 1024, 4096])


def race_tree(graph: Graph, what: str = "with `length`") -> None:
    source = hub_of(graph)
    with Edgewise() as service:
        graph.send(service)
        seconds, result = service.time("g", "shortest_paths", source=source, length="weight")
    ours = column(result, "distance")[np.argsort([int(row["node"]) for row in result["rows"]])]
    race = Race(f"Shortest paths, {what}", graph.name, seconds, 3)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        np.testing.assert_array_equal(ours, measure(lambda: loaded.distances(source, weights="weight"))[0])
    if graph.weights.min() >= 0:
        with race.peer("NetworKit") as measure:
            from networkit.distance import Dijkstra

            kit = graph.networkit()
            theirs = np.array(measure(lambda: Dijkstra(kit, source, storePaths=False).run()).getDistances())
            np.testing.assert_array_equal(ours, np.where(theirs > 1e300, np.inf, theirs))
    with race.peer("rustworkx") as measure:
        import rustworkx as rx

        rust = graph.rustworkx()
        negative = graph.weights.min() < 0
        search: Any = rx.bellman_ford_shortest_path_lengths if negative else rx.dijkstra_shortest_path_lengths
        found = measure(lambda: search(rust, source, float))
        np.testing.assert_array_equal(ours[list(found.keys())], list(found.values()))
    race.report()


@row
def sssp_peers() -> None:
    race_tree(real("BlogCatalog").weighted())
    race_tree(power_law(500_000, 5_000_000).weighted())
    race_tree(roads(400))


@row
def sssp_negative() -> None:
    """Every edge runs both ways, and heights are added that cancel round any cycle."""
    for graph in real("ca-AstroPh").weighted(), roads(200):
        edges = np.vstack([graph.edges, graph.edges[:, ::-1]])
        heights = np.random.default_rng(1).integers(0, 200, graph.n)
        lengths = np.tile(graph.weights, 2) + heights[edges[:, 1]] - heights[edges[:, 0]]
        race_tree(replace(graph, edges=edges, weights=lengths, directed=True), "negative lengths")


def race_distances(graph: Graph, count: int) -> None:
    params, weights, suffix = length_of(graph)
    nodes = in_giant(graph, 2 * count)
    sources, targets = nodes[:count], nodes[count:]
    with Edgewise() as service:
        graph.send(service)
        seconds, result = service.time("g", "distances", sources=sources, targets=targets, **params)
    ours = column(result, "distance").reshape(count, count)
    race = Race(f"Distances, {count} × {count}{suffix}", graph.name, seconds, 3)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        np.testing.assert_array_equal(ours, measure(lambda: loaded.distances(sources, targets, weights)))
    with race.peer("NetworKit") as measure:
        from networkit.distance import SPSP

        search = SPSP(graph.networkit(), sources)
        search.setTargets(targets)
        measure(search.run)
        np.testing.assert_array_equal(ours, [[search.getDistance(u, v) for v in targets] for u in sources])
    race.report()


@row
def distances_social() -> None:
    race_distances(real("ca-AstroPh"), 300)
    race_distances(real("ca-AstroPh").weighted(), 100)


@row
def distances_roads() -> None:
    race_distances(roads(250, weighted=False), 200)
    race_distances(roads(250), 100)


@row
def k_shortest_paths() -> None:
    """Of the three peers, only igraph has them."""
    for graph, k in (real("ca-AstroPh").weighted(), 20), (roads(100), 10):
        source, target = in_giant(graph, 2)
        with Edgewise() as service:
            graph.send(service)
            seconds, result = service.time("g", "k_shortest_paths", source=source, target=target, k=k, length="weight")
        race = Race(f"{k} shortest paths, with `length`", graph.name, seconds, 3)
        with race.peer("igraph") as measure:
            search = partial(graph.igraph().get_k_shortest_paths, source, target, k, weights="weight", output="epath")
            assert column(result, "distance").tolist() == [graph.weights[path].sum() for path in measure(search)]
        race.report()


def race_eccentricity(graph: Graph) -> None:
    params, weights, suffix = length_of(graph)
    with Edgewise() as service:
        graph.send(service)
        seconds, result = service.time("g", "eccentricity", **params)
    ours = graph.in_order(result, "eccentricity")
    race = Race(f"Eccentricity{suffix}", graph.name, seconds, 3)
    with race.peer("igraph") as measure:
        loaded = graph.igraph()
        np.testing.assert_array_equal(ours, measure(lambda: loaded.eccentricity(weights=weights)))
    if weights is None:
        with race.peer("rustworkx") as measure:
            import rustworkx

            rust = graph.rustworkx()
            np.testing.assert_array_equal(ours, measure(lambda: rustworkx.distance_matrix(rust).max(axis=1)))
    else:
        with race.peer("NetworKit") as measure:
            from networkit.distance import APSP

            kit = graph.networkit()
            table = measure(lambda: APSP(kit).run()).getDistances(asarray=True)
            np.testing.assert_array_equal(ours, np.where(table > 1e300, 0, table).max(axis=1))
    race.report()


@row
def eccentricity_social() -> None:
    race_eccentricity(real("Facebook"))
    race_eccentricity(real("Cora").weighted())


@row
def eccentricity_roads() -> None:
    race_eccentricity(roads(80, weighted=False))
    race_eccentricity(roads(60))

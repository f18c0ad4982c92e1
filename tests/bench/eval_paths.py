"""Paths beside NetworkX, on real graphs with loops, repeats, direction and several components."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np
from graphs import real
from harness import Edgewise, report_figure, row
from multigraphs import by_node


def untidy(name: str) -> list[tuple[str, str, float, int]]:
    """Edges with fractional lengths, some of them 0, and times. A fifth are repeated, and some nodes get loops."""
    random = np.random.default_rng(0)
    edges = real(name, directed=True).edges
    edges = np.vstack([edges, edges[::5], edges[::3, ::-1], edges[::50, [0, 0]]])
    lengths, times = random.integers(0, 100, len(edges)) / 10, random.integers(0, 50, len(edges))
    return list(zip(*edges.T.astype(str).tolist(), lengths.tolist(), times.tolist(), strict=True))


def check(ours: dict[Any, Any], theirs: dict[Any, Any]) -> None:
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose(list(ours.values()), [theirs[key] for key in ours], rtol=1e-12)


def check_paths(service: Edgewise, graph: Any, length: str | None) -> None:
    import networkx as nx

    parts = nx.strongly_connected_components if graph.is_directed() else nx.connected_components
    components = sorted(parts(graph), key=len)
    nodes = sorted(components[-1])[:: len(components[-1]) // 40]
    weight = length or "none"  # an attribute that no edge has counts as 1

    result = service.run("g", "shortest_paths", sources=nodes[:5], length=length)
    check(by_node(result, "distance"), nx.multi_source_dijkstra_path_length(graph, nodes[:5], weight=weight))

    table = {u: nx.single_source_dijkstra_path_length(graph, u, weight=weight) for u in nodes}
    rows = service.run("g", "distances", sources=nodes, length=length)["rows"]
    ours = {(row["source"], row["target"]): row["distance"] for row in rows if row["distance"] is not None}
    check(ours, {(u, v): distance for u in nodes for v, distance in table[u].items()})

    for u, v in zip(nodes[:3], nodes[-3:], strict=True):
        last = service.run("g", "shortest_paths", source=u, target=v, length=length)["rows"][-1]
        check({last["node"]: last["distance"]}, {v: table[u][v]})
        rows = service.run("g", "k_shortest_paths", source=u, target=v, k=12, length=length)["rows"]
        paths = islice(nx.shortest_simple_paths(graph, u, v, length), 12)
        sums = [nx.path_weight(graph, path, length) if length else len(path) - 1 for path in paths]
        check(dict(enumerate(row["distance"] for row in rows)), dict(enumerate(sums)))

    eccentricity = by_node(service.run("g", "eccentricity", length=length), "eccentricity")
    expected: Any = {u: max(table[u][v] for v in components[-1]) for u in nodes}
    for component in components[:-1]:
        expected |= nx.eccentricity(graph.subgraph(component).copy(), weight=length)
    check({u: eccentricity[u] for u in expected}, expected)


def check_arrivals(service: Edgewise, edges: list[tuple[str, str, float, int]], directed: bool) -> None:
    """NetworkX has no paths in time, so it searches the graph that has a copy of each node for each time."""
    import networkx as nx

    copies = nx.DiGraph([((u, time), (v, time + 1)) for u, v, _, time in edges])
    copies.add_edges_from([] if directed else [((v, time), (u, time + 1)) for u, v, _, time in edges])
    copies.add_edges_from([((u, time), (u, time + 1)) for u in {u for u, _ in copies} for time in range(50)])
    source = edges[0][0]
    reached = sorted(nx.descendants(copies, (source, 0)), reverse=True)
    result = service.run("g", "shortest_paths", source=source, time="time")
    check(by_node(result, "arrival"), {u: time - 1 for u, time in reached if u != source})


@row
def paths_beside_networkx() -> None:
    import networkx as nx

    for name, directed in ("Cora", False), ("Cora", True):
        edges = untidy(name)
        graph: Any = nx.DiGraph() if directed else nx.Graph()
        graph.add_weighted_edges_from([edge[:3] for edge in sorted(edges, key=lambda edge: -edge[2])], "km")
        with Edgewise() as service:
            text = "source,target,km,time\n" + "".join(",".join(map(str, edge)) + "\n" for edge in edges)
            service.upload("g", text.encode(), directed=directed)
            for length in None, "km":
                check_paths(service, graph, length)
            check_arrivals(service, edges, directed)
        data = name + (", directed" if directed else "")
        report_figure("Paths, distances and eccentricity", data, "equal", "NetworkX", "within 1e-12", True)

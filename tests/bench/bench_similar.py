"""The nearest vectors beside faiss, and the most similar nodes beside SciPy."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from embeddings import arrays_of, vectors_of
from graphs import Graph, power_law, real, simple
from harness import THREADS, Edgewise, Race, once, row, timed

TOP = 10


def embedded(service: Edgewise, graph: Graph) -> Any:
    """Stores 128 numbers for each node as the job `vectors`, and returns them with length 1."""
    graph.send(service)
    service.run("g", "fastrp", dimensions=128, name="vectors", limit=0)
    vectors = np.ascontiguousarray(vectors_of(service, "vectors"), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def our_nearest(service: Edgewise, **params: Any) -> tuple[float, Any, Any]:
    """The seconds, each node's scores in the order of the nodes' numbers, and the summary."""
    seconds, first = timed(lambda: service.run("g", "knn", features=[{"job": "vectors"}], limit=1, **params))
    arrays = arrays_of(service, first["job"])
    return seconds, arrays["score"].reshape(-1, TOP)[np.argsort(arrays["source"][::TOP].astype(int))], first["summary"]


def communities(nodes: int) -> Graph:
    """Ten edges a node. Their lengths along a ring follow a power law, so there are groups at every scale."""
    random = np.random.default_rng(1)
    sources = np.repeat(np.arange(nodes), 10)
    lengths = (30 * random.pareto(0.7, len(sources))).clip(max=nodes).astype(np.int64) + 1
    return simple(f"FastRP of {nodes:,} nodes", np.column_stack([sources, (sources + lengths) % nodes]))


@row
def knn_exact() -> None:
    graph = communities(50_000)
    with Edgewise() as service:
        vectors = embedded(service, graph)
        seconds, ours, summary = our_nearest(service)
    assert summary["exact"]
    race = Race("10 nearest of each, exact", graph.name, seconds, 1.5)
    with race.peer("faiss") as measure:
        import faiss

        theirs, _ = measure(lambda: faiss.knn(vectors, vectors, TOP + 1, faiss.METRIC_INNER_PRODUCT))
        assert np.allclose(ours, theirs[:, 1:], atol=1e-5)
    race.report()


def best_of(scores: Any) -> Any:
    """Each row's highest, in order, after the very highest, which is the node itself."""
    return np.sort(np.partition(scores, -TOP - 1)[:, -TOP - 1 :])[:, -2::-1]


def recall_of(scores: Any, truth: Any) -> float:
    return float(np.mean(scores >= truth[:, -1:] - 1e-6))


def faiss_seconds(kind: str, effort: str, vectors: Any, sample: Any, truth: Any, limit: float) -> float:
    """To build an index and answer all vectors, at the least effort that reaches a recall of 0.95, which is found for
    free. The search is timed on every tenth vector. An index whose building alone passes `limit` is given up."""
    import faiss

    index = faiss.index_factory(vectors.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    seconds = once(partial(index.train, vectors[::12]))[0]
    for part in np.array_split(vectors, 20):
        if (seconds := seconds + once(partial(index.add, part))[0]) > limit:
            return math.inf
    for value in np.unique(np.geomspace(1, 2048, 45).astype(int)):
        faiss.ParameterSpace().set_index_parameter(index, effort, int(value))
        if recall_of(index.search(vectors[sample], TOP + 1)[0][:, 1:], truth) >= 0.95:
            break
    return seconds + 10 * once(partial(index.search, vectors[::10].copy(), TOP + 1))[0]


@row
def knn_million() -> None:
    graph = communities(1_000_000)
    with Edgewise() as service:
        vectors = embedded(service, graph)
        seconds, ours, _ = our_nearest(service)
    sample = np.random.default_rng(2).choice(graph.n, 2000, replace=False)
    truth = np.vstack([best_of(part @ vectors.T) for part in np.split(vectors[sample], 20)])
    recall = recall_of(ours[sample], truth)
    assert recall >= 0.95
    race = Race(f"10 nearest of each, at recall {recall:.3f}", graph.name, seconds, 2)
    for kind, effort in (("IVF2048,Flat", "nprobe"), ("HNSW16", "efSearch")):
        with race.peer(f"faiss {kind}"):
            limit = min(race.peers.values(), default=math.inf)
            if (theirs := faiss_seconds(kind, effort, vectors, sample, truth, limit)) < math.inf:
                race.peers[f"faiss {kind}"] = theirs
    race.report()


def scipy_jaccard(adjacency: Any) -> Any:
    """Each node's best score, by blocks of A·A on all threads, for SciPy's product lets go of the GIL."""
    degrees = np.diff(adjacency.indptr).astype(np.float32)

    def best_of(first: int) -> list[Any]:
        common = adjacency[first : first + 512] @ adjacency
        sources = np.repeat(np.arange(first, first + common.shape[0], dtype=np.int32), np.diff(common.indptr))
        scores = common.data / (degrees[sources] + degrees[common.indices] - common.data) * (sources != common.indices)
        rows = np.split(scores, common.indptr[1:-1])
        return [(each[each.argpartition(-TOP)[-TOP:]] if len(each) > TOP else each).max() for each in rows]

    with ThreadPoolExecutor(THREADS) as pool:
        return np.concatenate(list(pool.map(best_of, range(0, len(degrees), 512))))


@row
def similarity() -> None:
    for graph in (real("BlogCatalog"), real("email-Enron"), power_law(100_000, 1_000_000)):
        with Edgewise() as service:
            graph.send(service)
            seconds, first = timed(partial(service.run, "g", "similarity", limit=1))
            arrays = arrays_of(service, first["job"])
        ours = np.zeros(graph.n)
        np.maximum.at(ours, arrays["source"].astype(int), arrays["score"])
        race = Race("10 most similar of each, by Jaccard", graph.name, seconds, 5)
        with race.peer("SciPy") as measure:
            assert np.allclose(ours, measure(partial(scipy_jaccard, graph.scipy().astype(np.float32))))
        race.report()

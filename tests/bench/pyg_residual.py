"""Edgewise's residual networks in PyTorch Geometric: a deep GCN, and R-GCN on the labelled nodes' neighbourhood."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import torch
from harness import THREADS
from labelled import ACCURACY, Labelled
from pyg import drop, tensor_of
from torch.nn import functional


def relational_edges(graph: Labelled, hops: int) -> tuple[Any, tuple[Any, Any]]:
    """The nodes within reach of a label, and the edges among them in both directions, with their relations."""
    from torch_geometric.utils import k_hop_subgraph

    source, target = graph.ends
    types = 2 * pd.factorize(graph.edges["type"])[0]
    edges = torch.tensor(np.array([np.r_[source, target], np.r_[target, source]]))
    seeds = torch.tensor(np.flatnonzero(graph.labels.notna()))
    nodes, edges, _, kept = k_hop_subgraph(seeds, hops, edges, relabel_nodes=True, num_nodes=len(graph.labels))
    return nodes.numpy(), (edges, torch.tensor(np.r_[types, types + 1])[kept])


def training(method: str, graph: Labelled, settings: dict[str, Any]) -> Callable[[], float]:
    """A function that trains, validates after each epoch, and gives the test figure of the best."""
    from torch_geometric.nn import GCNConv, RGCNConv

    torch.set_num_threads(THREADS)
    split, width, rate = graph.splits[0], settings["hidden"], settings["dropout"]
    nodes, links = np.arange(len(split)), graph.links()
    edges: tuple[Any, ...] = (tensor_of(((links + links.T) > 0).tocsr(), False),)
    if method == "rgcn":
        nodes, edges = relational_edges(graph, settings["layers"])
    x = torch.tensor((graph.features.toarray() if scipy.sparse.issparse(graph.features) else graph.features)[nodes])
    classes = graph.targets.argmax(axis=1) if graph.measure == ACCURACY else graph.targets[:, 0]
    y = torch.tensor(classes[nodes], dtype=torch.long)
    train, val = (torch.tensor(np.flatnonzero(split[nodes] == role)) for role in ("train", "val"))

    def layer() -> Any:
        if method == "rgcn":
            return torch.nn.ModuleList([RGCNConv(width, width, int(edges[1].max()) + 1), torch.nn.LayerNorm(width)])
        own = torch.nn.Linear(width, width, bias=False)
        return torch.nn.ModuleList([GCNConv(width, width, cached=True), torch.nn.LayerNorm(width), own])

    def run() -> float:
        torch.manual_seed(0)
        first, last = torch.nn.Linear(x.shape[1], width), torch.nn.Linear(width, int(y.max()) + 1)
        layers = [layer() for _ in range(settings["layers"])]
        adam = torch.optim.Adam(torch.nn.ModuleList([first, *layers, last]).parameters(), 0.01, fused=True)

        def outputs(dropping: bool) -> Any:
            h = first(x)
            for conv, norm, *own in layers:
                kept = drop(h, rate, dropping)
                h = h + functional.relu(norm(conv(kept, *edges) + own[0](kept) if own else conv(kept, *edges)))
            return last(drop(h, rate, dropping))

        least, scores = np.inf, np.zeros((len(split), int(y.max()) + 1), np.float32)
        for _ in range(settings["epochs"]):
            adam.zero_grad()
            functional.cross_entropy(outputs(True)[train], y[train]).backward()
            adam.step()
            with torch.no_grad():
                logits = outputs(False)
            if (loss := float(functional.cross_entropy(logits[val], y[val]))) < least:
                least, scores[nodes] = loss, logits.softmax(1).numpy()
        return graph.judge(scores if graph.measure == ACCURACY else scores[:, 1:], split)

    return run

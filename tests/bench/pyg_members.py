"""GINE on a collection in PyTorch Geometric, with the architecture and the settings of Edgewise's method=gin.

Each batch is cut from tensors that are made once, which spares the work of the library's DataLoader.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyg  # noqa: F401 (it lets the library be imported)
import torch
from harness import THREADS, timed
from torch import nn
from torch_geometric.nn import GINEConv, global_add_pool

LAYERS, HIDDEN, BATCH_SIZE, LEARNING_RATE = 4, 64, 32, 0.003


def one_hot(values: list[Any]) -> Any:
    return nn.functional.one_hot(torch.tensor(np.unique(values, return_inverse=True)[1])).float()


class Collection:
    def __init__(self, members: list[dict[str, Any]]) -> None:
        nodes = [node for member in members for node in member["nodes"]]
        edges = [edge for member in members for edge in member["edges"]]
        self.sizes = np.array([len(member["nodes"]) for member in members])
        self.entries = np.array([2 * len(member["edges"]) for member in members])
        self.ends = np.array([[e["source"], e["target"], e["target"], e["source"]] for e in edges]).reshape(-1, 2).T
        degrees = np.bincount(
            self.ends[0] + np.repeat(np.cumsum(self.sizes) - self.sizes, self.entries), None, len(nodes)
        )
        columns = [[node[name] for node in nodes] for name in nodes[0] if name != "id"] + [degrees.tolist()]
        self.x = torch.cat([one_hot(column) for column in columns], 1)
        self.e = one_hot([edge["label"] for edge in edges]).repeat_interleave(2, 0)
        self.rows = {name: np.flatnonzero([m["split"] == name for m in members]) for name in ("train", "val", "test")}
        labels = torch.tensor([member["label"] for member in members])
        self.deviation = float(labels[self.rows["train"]].std())
        self.y = (labels - labels[self.rows["train"]].mean()) / self.deviation

    def batch(self, rows: Any) -> tuple[Any, ...]:
        def runs(counts: Any) -> Any:
            own = counts[rows]
            return np.repeat(np.cumsum(counts)[rows] - np.cumsum(own), own) + np.arange(own.sum())

        sizes, entries = self.sizes[rows], runs(self.entries)
        ends = torch.from_numpy(self.ends[:, entries] + np.repeat(np.cumsum(sizes) - sizes, self.entries[rows]))
        member = torch.from_numpy(np.repeat(np.arange(len(rows)), sizes))
        return self.x[runs(self.sizes)], ends, self.e[entries], member, torch.from_numpy(sizes)[:, None]


def train(data: Collection, epochs: int) -> float:
    """Validates after each epoch, and gives the test RMSE of the best."""
    torch.manual_seed(0)

    def perceptron(inputs: int, outputs: int) -> Any:
        return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))

    first, last = nn.Linear(data.x.shape[1], HIDDEN), perceptron(2 * HIDDEN, 1)
    layers = [GINEConv(perceptron(HIDDEN, HIDDEN), edge_dim=data.e.shape[1]) for _ in range(LAYERS)]
    norms = [nn.LayerNorm(HIDDEN) for _ in layers]
    parts = nn.ModuleList([first, last, *layers, *norms])

    def loss_of(rows: Any) -> Any:
        x, ends, e, member, sizes = data.batch(rows)
        h = first(x)
        for layer, norm in zip(layers, norms, strict=True):
            h = h + norm(layer(h, ends, e)).relu()
        sums = global_add_pool(h, member, len(rows))
        return nn.functional.mse_loss(last(torch.cat([sums / data.sizes.mean(), sums / sizes], 1))[:, 0], data.y[rows])

    adam = torch.optim.Adam(parts.parameters(), LEARNING_RATE, fused=True)
    steps = -(-len(data.rows["train"]) // BATCH_SIZE)
    random, least, kept = np.random.default_rng(0), math.inf, {}
    for epoch in range(epochs):
        for step, rows in enumerate(np.array_split(random.permutation(data.rows["train"]), steps)):
            adam.param_groups[0]["lr"] = LEARNING_RATE * (1 + math.cos(math.pi * (epoch + step / steps) / epochs)) / 2
            adam.zero_grad()
            loss_of(rows).backward()
            adam.step()
        with torch.no_grad():
            if (loss := float(loss_of(data.rows["val"]))) < least:
                least, kept = loss, {name: value.clone() for name, value in parts.state_dict().items()}
    parts.load_state_dict(kept)
    with torch.no_grad():
        return math.sqrt(loss_of(data.rows["test"])) * data.deviation


def measure(members: list[dict[str, Any]], epochs: int) -> tuple[float, float]:
    """Seconds and test RMSE."""
    torch.set_num_threads(THREADS)
    data = Collection(members)
    train(data, 1)
    return timed(lambda: train(data, epochs))

"""The networks in PyTorch Geometric, with the settings of preset=paper, sparse features and cached normalisation.

ChebConv and SAGEConv take only dense features and aggregate them at full width, NeighborLoader needs a compiled
extension, and there is no spectral layer. So those three are written on torch's own sparse products, which is faster.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import torch
from harness import THREADS, timed
from papers import Papers
from torch.nn import functional

# PyTorch Geometric calls torch.jit.script as it is imported, and newer torch has none. No layer here is scripted.
vars(torch.jit).setdefault("script", lambda definition: definition)
warnings.filterwarnings("ignore", message=".*[Ss]parse")


def tensor_of(matrix: Any, training: bool) -> Any:
    """torch multiplies fastest by CSR, but takes the gradient of that product several times faster by COO."""
    parts = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.astype(np.float32))
    rows = torch.sparse_csr_tensor(*map(torch.from_numpy, parts), matrix.shape)
    return rows.to_sparse_coo() if training else rows


def drop(x: Any, rate: float, training: bool) -> Any:
    if not training:
        return x
    if x.is_sparse:
        kept = torch.nonzero(torch.rand(len(x.values())) >= rate)[:, 0]
        indices, values = x.indices().index_select(1, kept), x.values().index_select(0, kept) / (1 - rate)
        return torch.sparse_coo_tensor(indices, values, x.shape, is_coalesced=True)
    return x * ((torch.rand(x.shape) >= rate) / (1 - rate))


def weights(*shape: int) -> Any:
    return torch.nn.Parameter(torch.nn.init.xavier_uniform_(torch.empty(*shape)))


class Problem:
    def __init__(self, data: Papers, basis: Any) -> None:
        n = len(data.nodes)
        half = scipy.sparse.csr_matrix((np.ones(len(data.edges), np.float32), data.edges.T), (n, n))
        self.adjacency = (half + half.T).tocsr()
        self.features = scipy.sparse.csr_matrix(data.features.multiply(1 / np.maximum(data.features.sum(1), 1e-9)))
        self.x = {training: tensor_of(self.features, training) for training in (False, True)}
        self.y = torch.tensor(data.nodes["label"].to_numpy())
        self.train, self.val, self.test = (data.role(name) for name in ("train", "val", "test"))
        self.inputs, self.classes = self.features.shape[1], int(self.y.max()) + 1
        self.basis: Any = None if basis is None else torch.tensor(basis, dtype=torch.float32)


class Network:
    """Two layers, with dropout before each."""

    rate, learning_rate, batch_size = 0.5, 0.01, 1 << 30
    activation = staticmethod(functional.relu)

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.parts = torch.nn.ParameterList()
        self.layers: list[Callable[[Any], Any]] = []

    def outputs(self, nodes: Any, training: bool) -> Any:
        self.parts.train(training)
        hidden = self.activation(self.layers[0](drop(self.problem.x[training], self.rate, training)))
        return self.layers[1](drop(hidden, self.rate, training))[nodes]

    def add(self, *shape: int) -> Any:
        self.parts.append(weights(*shape) if len(shape) > 1 else torch.nn.Parameter(torch.zeros(*shape)))
        return self.parts[-1]


class Gcn(Network):
    def __init__(self, p: Problem) -> None:
        from torch_geometric.nn import GCNConv

        super().__init__(p)
        adjacency = tensor_of(p.adjacency, False)
        self.parts.extend([GCNConv(p.inputs, 16, cached=True), GCNConv(16, p.classes, cached=True)])
        self.layers = [lambda x: self.parts[0](x, adjacency), lambda x: self.parts[1](x, adjacency)]


class Gat(Network):
    rate, learning_rate = 0.6, 0.005
    activation = staticmethod(functional.elu)

    def __init__(self, p: Problem) -> None:
        from torch_geometric.nn import GATConv

        super().__init__(p)
        edges = torch.tensor(np.array((p.adjacency + scipy.sparse.eye(len(p.y))).nonzero()), dtype=torch.long)
        for shape in ((p.inputs, 8, 8), (64, p.classes, 1)):
            self.parts.append(GATConv(*shape, dropout=self.rate, add_self_loops=False))
        self.layers = [lambda x: self.parts[0](x, edges), lambda x: self.parts[1](x, edges)]


class Chebnet(Network):
    def __init__(self, p: Problem) -> None:
        super().__init__(p)
        scale = scipy.sparse.diags(np.asarray(p.adjacency.sum(1)).ravel() ** -0.5)
        scaled = (-scale @ p.adjacency @ scale).tocsr().sorted_indices()
        self.scaled = {training: tensor_of(scaled, training) for training in (False, True)}
        self.layers = [self.layer(p.inputs, 16), self.layer(16, p.classes)]

    def layer(self, inputs: int, outputs: int) -> Callable[[Any], Any]:
        w, bias = self.add(inputs, 3 * outputs), self.add(outputs)

        def forward(x: Any) -> Any:
            zeroth, first, second = (x @ w).chunk(3, dim=1)
            scaled = self.scaled[self.parts.training]
            return zeroth - second + scaled @ (first + 2 * (scaled @ second)) + bias

        return forward


class SpectralCnn(Network):
    def __init__(self, p: Problem) -> None:
        super().__init__(p)
        places = torch.linspace(0, 7, p.basis.shape[1])[:, None]
        self.interpolation = (1 - (places - torch.arange(8)).abs()).clamp(min=0)
        self.layers = [self.layer(p.inputs, 16), self.layer(16, p.classes)]

    def layer(self, inputs: int, outputs: int) -> Callable[[Any], Any]:
        w, points, bias, u = self.add(inputs, outputs), self.add(8 * outputs), self.add(outputs), self.problem.basis
        return lambda x: u @ ((1 + self.interpolation @ points.view(8, -1)) * (u.T @ (x @ w))) + bias


class Graphsage(Network):
    """The mean aggregator. Neighbours are always drawn with replacement, which is the cheaper way."""

    batch_size = 512

    def __init__(self, p: Problem) -> None:
        super().__init__(p)
        self.random = np.random.default_rng(0)
        shapes = ((p.inputs, 128), (128, p.classes))
        self.weights = [(self.add(*shape), self.add(*shape), self.add(shape[1])) for shape in shapes]

    def hop(self, targets: Any, samples: int) -> tuple[Any, Any, Any]:
        """The sources, the targets' places among them, and the matrix of means."""
        a = self.problem.adjacency
        begin, end = a.indptr[targets, None], a.indptr[targets + 1, None]
        drawn = a.indices[begin + (self.random.random((len(targets), samples)) * (end - begin)).astype(np.int32)]
        reached = np.zeros(a.shape[0], bool)
        reached[targets] = reached[drawn] = True
        place = np.cumsum(reached) - 1
        rows = (np.full(drawn.size, 1 / samples), place[drawn].ravel(), np.arange(len(targets) + 1) * samples)
        means = scipy.sparse.csr_matrix(rows, (len(targets), place[-1] + 1))
        means.sum_duplicates()
        return np.flatnonzero(reached), place[targets], means

    def outputs(self, nodes: Any, training: bool) -> Any:
        near, seeds, inner = self.hop(nodes, 25)
        far, _, outer = self.hop(near, 10)
        features = self.problem.features
        own, around, inner, outer = (tensor_of(m, training) for m in (features[near], features[far], inner, outer))
        own, around = drop(own, self.rate, training), drop(around, self.rate, training)
        (w_own, w_around, bias), (v_own, v_around, last_bias) = self.weights
        hidden = drop(functional.relu(own @ w_own + outer @ (around @ w_around) + bias), self.rate, training)
        return hidden[seeds] @ v_own + inner @ (hidden @ v_around) + last_bias


NETWORKS = {"gcn": Gcn, "gat": Gat, "chebnet": Chebnet, "spectral_cnn": SpectralCnn, "graphsage": Graphsage}


def accuracy(network: Network, nodes: Any) -> float:
    with torch.no_grad():
        batches = np.array_split(nodes, -(-len(nodes) // network.batch_size))
        guesses = torch.cat([network.outputs(batch, False).argmax(1) for batch in batches])
    return float((guesses == network.problem.y[nodes]).float().mean())


def train(algorithm: str, p: Problem, epochs: int) -> float:
    """Validates after each epoch, and gives the test accuracy of the best."""
    torch.manual_seed(0)
    network = NETWORKS[algorithm](p)
    adam = torch.optim.Adam(network.parts.parameters(), network.learning_rate, weight_decay=5e-4, fused=True)
    best, kept = -1.0, {}
    for _ in range(epochs):
        order = p.train[torch.randperm(len(p.train)).numpy()]
        for batch in np.array_split(order, -(-len(order) // network.batch_size)):
            adam.zero_grad()
            functional.cross_entropy(network.outputs(batch, True), p.y[batch]).backward()
            adam.step()
        if (score := accuracy(network, p.val)) > best:
            best, kept = score, {name: value.clone() for name, value in network.parts.state_dict().items()}
    network.parts.load_state_dict(kept)
    return accuracy(network, p.test)


def measure(algorithm: str, data: Papers, epochs: int, basis: Any) -> tuple[float, float, int]:
    """Seconds, test accuracy and peak resident bytes. Call it in a process of its own."""
    torch.set_num_threads(THREADS)
    problem = Problem(data, basis)
    train(algorithm, problem, 1)
    seconds, score = timed(lambda: train(algorithm, problem, epochs))
    peak = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds, score, int(peak) * 1024

"""The matrices of `spectrum`, for SciPy."""

from __future__ import annotations

from typing import Any


def matrix_of(adjacency: Any, kind: str) -> Any:
    from scipy import sparse

    if kind == "adjacency":
        return adjacency
    looped = adjacency + sparse.eye_array(adjacency.shape[0])
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    return (scale @ looped @ scale).tocsr()

"""Cosines between the rows of a dense or sparse matrix."""

from typing import Any

import numpy as np
from scipy import sparse

from ..model.ragged import Array

Matrix = Any
"""A NumPy array or a SciPy sparse array, one row an item. A row of zeros means no vector."""

_CELLS_AT_ONCE = 8_000_000


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def norms(matrix: Matrix) -> Array:
    return np.sqrt(np.asarray((matrix * matrix).sum(axis=1))).ravel()


def unit(matrix: Matrix) -> Matrix:
    """Rows of length 1. Rows of zeros stay."""
    lengths = norms(matrix)
    scale = (1 / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    return sparse.diags_array(scale) @ matrix if sparse.issparse(matrix) else matrix * scale[:, None]


def best(scores: Array, k: int) -> Array:
    """The columns of each row's `k` highest scores, best first; -1 once only minus infinity is left."""
    found = np.full((len(scores), k), -1)
    k = min(k, scores.shape[1])
    if k:
        top = np.argpartition(-scores, k - 1, axis=1)[:, :k]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), kind="stable"), 1)
        found[:, :k] = np.where(np.take_along_axis(scores, top, 1) > -np.inf, top, -1)
    return found


def nearest(matrix: Matrix, queries: Array, candidates: Array, k: int) -> Array:
    """For each row in `queries`, the `k` other rows in `candidates` of highest cosine, padded with -1."""
    has_vector = norms(matrix) > 0
    candidates = candidates[has_vector[candidates]]
    others = unit(matrix[candidates]).T
    found = np.full((len(queries), k), -1)
    step = max(_CELLS_AT_ONCE // max(len(candidates), 1), 1)
    for start in range(0, len(queries), step):
        rows = queries[start : start + step]
        scores = dense(matrix[rows] @ others)
        scores[(rows[:, None] == candidates) | ~has_vector[rows, None]] = -np.inf
        found[start : start + step] = np.append(candidates, -1)[best(scores, k)]
    return found

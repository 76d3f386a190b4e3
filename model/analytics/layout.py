"""Lays vectors out in the plane: nearest neighbours attract each other and random pairs repel, as in UMAP."""

import numpy as np

from ..ragged import Array

_NEAREST = 10
_ROUNDS = 200
_REPELLED = 5
_BLOCK = 1000


def layout(vectors: Array) -> Array:
    """An (x, y) between 0 and 1 for each unit row. The same vectors give the same map."""
    count = len(vectors)
    if count < 3:
        return np.array([[0.25, 0.5], [0.75, 0.5]] if count == 2 else [[0.5, 0.5]] * count).reshape(-1, 2)
    random, nearest = np.random.default_rng(0), _nearest(vectors, min(_NEAREST, (count - 1) // 2))
    heads, tails = np.arange(count).repeat(nearest.shape[1]), nearest.ravel()
    # Points are complex numbers, which halves the indexing.
    points = (_principal_plane(vectors) + random.normal(0, 0.01, (count, 2))) @ np.array([1, 1j])
    for rate in np.linspace(0.3, 0.005, _ROUNDS):
        apart = points[heads] - points[tails]
        pull = apart / (1 + np.abs(apart) ** 2)
        moves = np.bincount(tails, pull.real, count) + 1j * np.bincount(tails, pull.imag, count)
        moves -= pull.reshape(count, -1).sum(axis=1)
        apart = points[:, None] - points[random.integers(count, size=(count, _REPELLED * nearest.shape[1]))]
        squares = np.abs(apart) ** 2
        moves += (apart / ((0.05 + squares) * (1 + squares))).sum(axis=1) * min(count / 500, 1)
        points += rate * moves
    plane = np.column_stack([points.real, points.imag])
    plane -= (plane.max(axis=0) + plane.min(axis=0)) / 2
    return 0.5 + plane / (2 * np.abs(plane).max())


def _nearest(vectors: Array, count: int) -> Array:
    found = []
    for start in range(0, len(vectors), _BLOCK):
        distances = -(vectors[start : start + _BLOCK] @ vectors.T)
        distances[np.arange(len(distances)), start + np.arange(len(distances))] = np.inf
        found.append(distances.argpartition(count - 1)[:, :count].copy())
    return np.concatenate(found)


def _principal_plane(vectors: Array) -> Array:
    """Turned so that the first rows lie on the same side from one model version to the next."""
    centred = vectors - vectors.mean(axis=0)
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    plane *= np.where(plane[:3].sum(axis=0) < 0, -1, 1)
    return 10 * plane / max(float(np.abs(plane).max()), 1e-9)

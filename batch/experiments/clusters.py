"""Spherical k-means, and the measures of how well vectors follow labels."""

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from ...model.ragged import Array
from ..runs import Figures
from ..similarity import Matrix, dense, unit

STARTS = 5
MAX_ROUNDS = 50


def _sums(rows: Matrix, groups: Array, count: int) -> Array:
    members = (np.ones(len(groups), np.float32), (groups, np.arange(len(groups))))
    return dense(sparse.csr_array(members, shape=(count, len(groups))) @ rows)


def spherical_k_means(matrix: Matrix, k: int, seed: int) -> Array:
    """Each row's cluster, from the best of `STARTS` k-means++ starts by the sum of cosines."""
    rows = unit(matrix)
    random = np.random.RandomState(seed)

    def fit() -> tuple[float, Array]:
        centres = kmeans_plusplus(rows, k, random_state=random)[0]
        clusters = cosines = np.empty(0)
        for _ in range(MAX_ROUNDS):
            cosines = dense(rows @ centres.T)
            before, clusters = clusters, cosines.argmax(axis=1)
            if np.array_equal(before, clusters):
                break
            centres = unit(_sums(rows, clusters, k))
        return cosines.max(axis=1).sum(), clusters

    return max((fit() for _ in range(STARTS)), key=lambda fitted: fitted[0])[1]


def agreement(labels: Array, clusters: Array) -> Figures:
    """The co-ranking paper's eq. 22, 23 and 26. Its eq. 22 misprints ordinary purity."""
    return {
        "NMI": float(normalized_mutual_info_score(labels, clusters)),
        "ARI": float(adjusted_rand_score(labels, clusters)),
        "purity": float(dense(contingency_matrix(labels, clusters)).max(axis=0).sum() / len(labels)),
    }


def cluster(matrix: Matrix, labels: Array, seed: int) -> Figures:
    """How well as many clusters as there are labels recover the labels."""
    return agreement(labels, spherical_k_means(matrix, len(np.unique(labels)), seed))


def h_score(matrix: Matrix, labels: Array) -> float:
    """The mean cosine distance within a label over that between two labels; lower is better.

    Every label, and every pair of labels, weighs the same. A row with no vector is at distance 1 from all.
    """
    rows = unit(matrix).astype(np.float64)
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = _sums(rows, groups, len(sizes))
    cosines = sums @ sums.T - np.diag(np.bincount(groups, (rows * rows).sum(axis=1)))
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    distances = 1 - cosines / np.maximum(pairs, 1)
    between = distances[np.triu_indices(len(sizes), 1)].mean()
    return float(distances.diagonal()[sizes > 1].mean() / between) if between > 1e-9 else 1.0


def neighbor_precision(labels: Array, queries: Array, neighbors: Array) -> float:
    """The share of neighbours that have their query's label. A missing neighbour is a wrong one."""
    return float(((neighbors >= 0) & (labels[neighbors] == labels[queries, None])).mean())

"""The inputs of the paper's reading: every concept of every match, and eq. 2 and 3 over all instances."""

import numpy as np
from scipy import sparse

from ..knowledge.base import KnowledgeBase
from ..ragged import Array, Ragged, spans
from .live_counts import LiveCounts
from .pieces import UNKNOWN_COST
from .senses import Readings


class PaperGraph:
    """Sums of counts over all instances of a concept are costly, so they hold still between two `expire`s,
    or until the number of posts has doubled."""

    def __init__(self, base: KnowledgeBase, counts: LiveCounts, eta: float) -> None:
        self._counts, self._eta = counts, eta
        self._facts = base.facts()
        concepts = self._facts.concepts
        shape = (len(base), len(base.concept_sizes))
        ones = np.ones(len(concepts.values))
        self._is_a = sparse.csr_array((ones, concepts.values.copy(), concepts.offsets), shape)
        self._instances = self._is_a.T.tocsr()
        self._blocks: dict[int, Array] = {}
        self._near: sparse.csr_array | None = None
        self._posts = 0

    def expire(self) -> None:
        self._near = None

    def readings(self, terms: Ragged) -> Readings:
        concepts = self._facts.concepts
        links = concepts.take(terms.values)
        strengths = self._facts.counts[spans(concepts.offsets[terms.values], links.lengths)]
        costs = np.full(len(terms.values), UNKNOWN_COST, np.int32)
        senses, weights = ~links.values[links.offsets[:-1]], np.ones(len(costs), np.float32)
        return Readings(terms, costs, links, strengths.astype(np.float32), senses, weights)

    def blocks(self, terms: Array) -> tuple[Array, Array]:
        """Where each term's block starts, and the blocks: eq. 3's numerator for each two of its concepts."""
        if self._near is None or self._counts.posts > 2 * self._posts:
            cells, size = self._counts.cells(), self._instances.shape[1]
            upper = sparse.csr_array(
                (cells.values.astype(np.float64), (cells.rows, cells.columns)), (size, size)
            )
            self._near = (upper + sparse.triu(upper, 1).T) @ self._is_a
            self._blocks, self._posts = {}, self._counts.posts
        distinct, places = np.unique(terms, return_inverse=True)
        new = [term for term in distinct.tolist() if term not in self._blocks]
        if new:
            self._blocks.update(zip(new, self._compute(np.array(new)), strict=True))
        blocks = [self._blocks[term] for term in distinct.tolist()]
        starts = np.cumsum([0, *map(len, blocks)])
        return starts[places], np.concatenate([np.empty(0, np.float32), *blocks])

    def _compute(self, terms: Array) -> list[Array]:
        concepts = self._facts.concepts.take(terms)
        pairs = concepts.take(concepts.rows)
        distinct, places = np.unique(concepts.values, return_inverse=True)
        first, second = places.repeat(pairs.lengths), pairs.values
        instances = self._instances[distinct]
        similarity = (
            _entries(instances @ self._is_a, first, second) / np.diff(instances.indptr)[first]
        )  # eq. 2
        values = self._eta * _entries(instances @ self._near, first, second) + (1 - self._eta) * similarity
        return np.split(values.astype(np.float32), (concepts.lengths**2).cumsum()[:-1])


def _entries(matrix: sparse.csr_array, rows: Array, columns: Array) -> Array:
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns])

"""What a method gives the embedding experiments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...model.ragged import Array
from ..corpus import MIN_USES, Corpus
from ..similarity import Matrix, nearest

DIMENSIONS = 128
"""Of the baselines' vectors, as of tagtide's."""


@dataclass(frozen=True)
class Learned:
    """Row `i` of each matrix belongs to id `i` of the corpus, and is zero where the method has no vector."""

    hashtags: Matrix
    words: Array | None = None
    posts: Callable[[Array], Matrix] | None = None
    """Gives the vectors of these posts of the corpus."""
    neighbors: Callable[[Array], Sequence[Sequence[int]]] | None = None
    """Gives the ranked neighbours of these hashtags, if the method has a better score than the cosine."""

    def nearest(self, corpus: Corpus, queries: Array, k: int, among: Array | None = None) -> Array:
        """The `k` best neighbours of each hashtag, padded with -1; by default among all with `MIN_USES`."""
        eligible = corpus.uses() >= MIN_USES if among is None else among
        if self.neighbors is None:
            return nearest(self.hashtags, queries, eligible.nonzero()[0], k)
        found = np.full((len(queries), k), -1)
        for row, ranked in zip(found, self.neighbors(queries), strict=True):
            kept = [other for other in ranked if other >= 0 and eligible[other]][:k]
            row[: len(kept)] = kept
        return found


Learner = Callable[[Corpus, int], Learned]
"""Learns from a corpus with a seed."""


def by_name(wanted: Sequence[str], names: Sequence[str], matrix: Array) -> Array:
    """The rows of `matrix` in the order of `wanted`, with zeros for a name that it lacks."""
    rows = {name: row for row, name in enumerate(names)}
    padded = np.vstack([matrix, np.zeros((1, matrix.shape[1]), matrix.dtype)])
    return padded[[rows.get(name, -1) for name in wanted]]

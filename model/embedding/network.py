"""Hashtag2Vec's heterogeneous network, as the windows hold it at one refresh."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from ..posts import PostIds
from ..ragged import Array, Ragged
from .settings import EmbeddingSettings
from .table import locate
from .windows import Windows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def matrix(rows: Ragged, width: int, values: Array | None = None) -> csr_array:
    """A sparse matrix with a value, 1 by default, for each id of each row."""
    from scipy.sparse import csr_array  # slow to import, and reading a model's vectors needs none

    values = np.ones(len(rows.values), np.float32) if values is None else values
    return csr_array((values, rows.values, rows.offsets.astype(np.int32)), shape=(len(rows), width))


def known(ids: Array, rows: Ragged) -> Ragged:
    """Each id of `rows` replaced by its place in `ids`, or left out if it has none."""
    places = locate(ids, rows.values).astype(np.int32, copy=False)
    return Ragged(rows.offsets, places).where(places >= 0)


def product(first: csr_array, second: csr_array) -> csr_array:
    return cast("csr_array", first @ second)


def without_own(cells: csr_array, own: Array) -> csr_array:
    """Removes from each row `i`, in place, its column `own[i]`."""
    cells.data[cells.indices == own[cell_rows(cells)]] = 0
    cells.eliminate_zeros()
    return cells


def cell_rows(cells: csr_array) -> Array:
    return np.arange(len(cells.indptr) - 1, dtype=np.int32).repeat(np.diff(cells.indptr))


@dataclass(frozen=True, slots=True)
class Contexts:
    """What some hashtags occur with. Columns are the ids of words, and of other hashtags."""

    rows: Array
    """The hashtags, as places in the network's."""
    sizes: Array
    """The summed weights of each one's posts."""
    words: csr_array
    hashtags: csr_array


class Network:
    """`hashtags` and `words` are the ascending ids that have earned a vector."""

    def __init__(self, windows: Windows, settings: EmbeddingSettings) -> None:
        self.posts: PostIds = windows.posts
        rows = windows.modelled(settings)
        self.hashtags, self.uses, self.fresh = windows.ids[rows], windows.uses[rows], windows.fresh[rows]
        self.members = windows.members.take(rows)
        self.word_counts = _counts(self.posts.words.values)
        """By id, the uses in all the posts held."""
        self.hashtag_counts = _counts(self.posts.hashtags.values)
        words = (self.word_counts >= settings.min_count).nonzero()[0]
        if len(words) > settings.max_words:
            words = np.sort(words[np.argsort(-self.word_counts[words], kind="stable")[: settings.max_words]])
        self.words = words

    @cached_property
    def post_weights(self) -> Array:
        """A post with many hashtags says less about each of them."""
        return np.maximum(self.posts.hashtags.lengths, 1).astype(np.float32) ** -0.5

    def contexts(self, rows: Array) -> Contexts:
        """These hashtags' rows of the pseudo-documents (eq. 14) and of the hashtag graph."""
        members = self.members.take(rows)
        posts = matrix(members, len(self.posts), self.post_weights[members.values])
        words = product(posts, matrix(self.posts.words, len(self.word_counts)))
        hashtags = product(posts, matrix(self.posts.hashtags, len(self.hashtag_counts)))
        return Contexts(rows, posts.sum(axis=1), words, without_own(hashtags, self.hashtags[rows]))


def _counts(ids: Array) -> Array:
    counts = np.zeros(ids.max(initial=0) + 1, np.int32)
    for start in range(0, len(ids), 1 << 21):  # bincount copies its input to 64 bits
        counts += np.bincount(ids[start : start + (1 << 21)], minlength=len(counts))
    return counts

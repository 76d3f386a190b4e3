"""What marks some posts out from the rest, and how alike that makes two hashtags. No training is involved."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..cells import Cells, pack
from ..embedding.network import cell_rows, matrix
from ..posts import PostIds
from ..ragged import Array, Ragged

_MIXER = np.int64(-7046029254386353131)


def best(scores: Array, count: int) -> Array:
    """The places of the highest positive scores; of equals, the first."""
    order = np.argsort(-scores, kind="stable")[:count]
    return order[scores[order] > 0]


def holding(rows: Ragged, ids: Array | list[int]) -> Array:
    """For each row, whether it has any of the ids."""
    return rows.where(np.isin(rows.values, ids)).lengths > 0


def once(rows: Ragged) -> Ragged:
    """Each row with each of its ids once."""
    return rows.where(rows.firsts())


def tag_sets(posts: PostIds) -> Array:
    """An int64 that is equal for posts with the same hashtags."""
    mixed = posts.hashtags.values * _MIXER
    sums = np.concatenate([[0], ((mixed ^ mixed >> 29) * _MIXER).cumsum()])
    return np.diff(sums[posts.hashtags.offsets])


def text_keys(posts: PostIds) -> Array:
    """Equal for posts with the same words or, where they have none, the same hashtags."""
    return np.where(posts.fingerprints != 0, posts.fingerprints, tag_sets(posts))


def distinct(posts: PostIds) -> PostIds:
    """The first post of each text."""
    return posts.take(np.sort(np.unique(text_keys(posts), return_index=True)[1]))


def unit_rows(rows: csr_array) -> csr_array:
    owners = cell_rows(rows)
    lengths = np.sqrt(np.bincount(owners, rows.data**2, rows.shape[0]))  # pyright: ignore[reportOptionalSubscript]
    return with_values(rows, rows.data / np.maximum(lengths, 1e-12)[owners])


def with_values(rows: csr_array, values: Array) -> csr_array:
    return csr_array((values.astype(np.float32), rows.indices, rows.indptr), shape=rows.shape)


def keyness(shares: Array, usual: Array) -> Array:
    """How much a feature tells of some posts: its term in their divergence from the usual."""
    return shares * np.log(np.maximum(shares / np.maximum(usual, 1e-12), 1))


@dataclass(frozen=True, slots=True)
class Features:
    """Some posts as rows of 0 and 1. The first columns stand for `words`, and the others for `hashtags`."""

    rows: csr_array
    words: Array
    hashtags: Array

    @classmethod
    def of(cls, posts: PostIds) -> "Features":
        words, word_places = np.unique(posts.words.values, return_inverse=True)
        hashtags, hashtag_places = np.unique(posts.hashtags.values, return_inverse=True)
        width = len(words) + len(hashtags)
        cells = Cells.count(
            np.concatenate(
                [pack(posts.words.rows, word_places), pack(posts.hashtags.rows, hashtag_places + len(words))]
            )
        )
        offsets = cells.rows.searchsorted(np.arange(len(posts) + 1))
        return cls(matrix(Ragged(offsets, cells.columns.astype(np.int32)), width), words, hashtags)

    @property
    def width(self) -> int:
        return len(self.words) + len(self.hashtags)

    def counts(self, which: Array | None = None) -> Array:
        """For each column, how many of the posts have it."""
        return np.bincount((self.rows if which is None else self.rows[which]).indices, minlength=self.width)

    def columns(self, hashtags: Array | list[int]) -> Array:
        """Those of the hashtags, each of which some post must have."""
        return self.hashtags.searchsorted(hashtags) + len(self.words)

    def members(self, hashtags: Array | list[int]) -> csr_array:
        """For each hashtag a row, with 1 for each of its posts."""
        return csr_array(self.rows[:, self.columns(hashtags)].T)

    def profiles(self, hashtags: Array | list[int], usual: Array) -> csr_array:
        """A unit row for each hashtag: the features that its posts have more than the `usual` share of."""
        members = self.members(hashtags)
        counts = csr_array(members @ self.rows)
        owners = cell_rows(counts)
        lift = counts.data / np.diff(members.indptr)[owners] / np.maximum(usual[counts.indices], 1e-12)
        others = counts.indices != self.columns(hashtags)[owners]
        return unit_rows(with_values(counts, np.log1p(counts.data) * np.log(np.maximum(lift, 1)) * others))

    def weighted(self, usual: Array) -> csr_array:
        """A unit row for each post, in which rare features weigh more. A usual share of 0 leaves one out."""
        rarity = np.log1p(1 / np.where(usual > 0, usual, np.inf))
        return unit_rows(with_values(self.rows, rarity[self.rows.indices]))


def typical(features: Features, usual: Array, count: int) -> tuple[Array, Array]:
    """Posts that are near the centre of all and not near each other, with their cosines to the centre."""
    rows = features.weighted(usual)
    centre = np.asarray(rows.sum(axis=0))
    scores = rows @ (centre / max(float(np.linalg.norm(centre)), 1e-12))
    likeness, chosen = np.zeros(len(scores)), []
    for _ in range(min(count, len(scores))):
        chosen.append(int((scores * (1 - likeness) - (likeness > 1)).argmax()))
        likeness = np.maximum(likeness, np.minimum(rows @ rows[chosen[-1:]].toarray()[0], 1))
        likeness[chosen[-1]] = 2
    return np.array(chosen, np.int64), scores[chosen]


def campaign_signs(posts: PostIds) -> tuple[int, float]:
    """The number of distinct texts, and the share of posts with the commonest set of several hashtags."""
    sets = np.unique(tag_sets(posts)[posts.hashtags.lengths > 1], return_counts=True)[1]
    return len(np.unique(text_keys(posts))), float(sets.max(initial=0)) / max(len(posts), 1)

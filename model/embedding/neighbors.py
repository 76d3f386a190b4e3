"""Every hashtag's nearest neighbours, kept exact by patching the lists from the hashtags that changed."""

from functools import partial

import numpy as np

from ..ragged import Array, Ragged
from .cores import side_by_side
from .network import matrix
from .selection import ID_MASK, SCALE, add_sparse, fill_lists, offer_to_lists
from .settings import NEIGHBORS
from .table import Table, locate

K = dict(dense=0.25)

_DEPTH = NEIGHBORS + 14
"""A list has spare entries, so that it seldom runs short when some of its hashtags move away."""

_BLOCK = 128


class FeatureIndex:
    """For each feature, the hashtags that have it in their profile."""

    def __init__(self, profiles: Table) -> None:
        features = profiles.ragged("features")
        self.width = int(features.values.max(initial=0)) + 1
        self._index = matrix(features, self.width, profiles.ragged("weights").values).tocsc()

    def add_products(self, scores: Array, features: Ragged, weights: Array) -> None:
        """Add to `scores[i, j]` the product of row `i`, with features under `width`, and hashtag `j`'s profile."""
        index = self._index
        add_sparse(
            scores, features.offsets, features.values, weights, index.indptr, index.indices, index.data
        )


class Similarity:
    """The score of two hashtags: a mean of the cosines of their vectors and, if they have them, their profiles."""

    def __init__(self, hashtags: Table, profiles: Table | None) -> None:
        self.ids = hashtags.ids
        self._vectors = hashtags["vector"]
        self._sparse = (profiles, FeatureIndex(profiles)) if profiles else None

    def scores(self, rows: Array) -> Array:
        """Of these hashtags with all."""
        if not self._sparse:
            return self._vectors[rows] @ self._vectors.T
        scores = (self._vectors[rows] * np.float32(K["dense"])) @ self._vectors.T
        profiles, index = self._sparse
        own = profiles.take(rows)
        index.add_products(
            scores, own.ragged("features"), own.ragged("weights").values * np.float32(1 - K["dense"])
        )
        return scores


def unpack(keys: Array) -> tuple[Array, Array]:
    """The ids and the scores of lists; both 0 at an empty place."""
    return np.where(keys > 0, ID_MASK - (keys & ID_MASK), 0), (keys >> 32) / SCALE


def neighbor_lists(similarity: Similarity, old: Table | None, changed: Array) -> Table:
    """`changed` are the rows whose vector or profile is not the one from which `old` was made."""
    ids = similarity.ids
    keys, floors = np.zeros((len(ids), _DEPTH), np.int64), np.zeros(len(ids), np.int64)
    short = np.arange(len(ids))
    if old and 2 * len(changed) < len(ids):
        steady = np.ones(len(ids), bool)
        steady[changed] = False
        before = locate(old.ids, ids)
        keys, floors = old["keys"][before], old["floor"][before]
        keys[locate(ids[steady], unpack(keys.ravel())[0]).reshape(keys.shape) < 0] = 0
        keys = np.ascontiguousarray(np.sort(keys)[:, ::-1])
        bars = np.where(steady, ((floors >> 32) - 0.51) / SCALE, np.inf).astype(np.float32)
        for rows in _blocks(changed):
            scores = similarity.scores(rows)
            fill_lists(scores, rows, ids, keys, floors)
            offer_to_lists(scores, rows, ids, keys, floors, bars)
        short = ((keys[:, NEIGHBORS - 1] == 0) & (floors > ID_MASK)).nonzero()[0]

    def fill(rows: Array) -> None:
        fill_lists(similarity.scores(rows), rows, ids, keys, floors)

    side_by_side([partial(fill, rows) for rows in _blocks(short)])
    return Table(ids, {"keys": keys, "floor": floors})


def _blocks(rows: Array) -> list[Array]:
    return [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]


def changed_lists(lists: Table, earlier: Table | None) -> tuple[Array, Array, Array]:
    """The hashtags whose published list differs from the earlier one, with its ids and scores."""

    def published(table: Table) -> Table:
        return Table(table.ids, {"keys": table["keys"][:, :NEIGHBORS]})

    changed = published(lists).since(published(earlier) if earlier else None)
    return changed.ids, *unpack(changed["keys"])

"""Every hashtag's nearest neighbours, kept exact by patching the lists from the hashtags that changed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from ..json_rows import Field, json_rows, score_field
from ..ragged import Array, Ragged, renumbered
from .cores import side_by_side
from .network import matrix
from .selection import ID_MASK, SCALE, SLACK, add_sparse, offer
from .settings import NEIGHBORS
from .table import Table, locate

VECTOR_SHARE = 0.3
"""Of a score, the part that is the cosine of the vectors. The rest is the cosine of the profiles."""

_DEPTH = NEIGHBORS + 14
"""A list has spare entries, so that it seldom runs short when some of its hashtags move away."""

_BLOCK = 256
_JSON_BLOCK = 16_384
_SMALLEST_TILE = 2048
_MOST_TILES = 24


class FeatureIndex:
    """For each feature under `width`, the rows that have it."""

    def __init__(self, features: Ragged, weights: Array, width: int) -> None:
        self._index = matrix(features, width, weights).tocsc()

    def add_products(self, scores: Array, features: Ragged, weights: Array) -> None:
        """Add to `scores[i, j]` the product of row `i` of these and row `j` of the index."""
        index = self._index
        add_sparse(
            scores, features.offsets, features.values, weights, index.indptr, index.indices, index.data
        )


def numbered(features: Ragged) -> tuple[Array, Ragged]:
    """The distinct features, and the rows as places among them: ids grow for ever, and an index must not."""
    used, places = renumbered(features.values)
    return used, Ragged(features.offsets, places)


class Similarity:
    """The score of two hashtags. With no profiles, as under the paper's objectives, the vectors' cosine.

    It is computed for one tile of hashtags at a time, which fits the processor's cache.
    """

    def __init__(self, hashtags: Table, profiles: Table | None) -> None:
        self.ids = hashtags.ids
        size = max(_SMALLEST_TILE, -(-len(self.ids) // _MOST_TILES))
        self.tiles = [
            slice(start, min(start + size, len(self.ids))) for start in range(0, len(self.ids), size)
        ]
        self._vectors = hashtags["vector"]
        self._indexes = []
        if profiles:
            distinct, self._features = numbered(profiles.ragged("features"))
            self._weights = profiles.ragged("weights")
            for tile in self.tiles:
                offsets = self._features.offsets[tile.start : tile.stop + 1]
                cells = slice(offsets[0], offsets[-1])
                features = Ragged(offsets - offsets[0], self._features.values[cells])
                self._indexes.append(FeatureIndex(features, self._weights.values[cells], len(distinct)))

    def scores(self, rows: Array) -> Array:
        """Of these hashtags with all."""
        return np.hstack([scores for _, scores in self.tile_scores(rows, range(len(self.tiles)))])

    def tile_scores(self, rows: Array, tiles: Iterable[int]) -> Iterator[tuple[slice, Array]]:
        """Of these hashtags with each of these tiles."""
        if not self._indexes:
            yield from ((self.tiles[i], self._vectors[rows] @ self._vectors[self.tiles[i]].T) for i in tiles)
            return
        vectors, features = self._vectors[rows] * np.float32(VECTOR_SHARE), self._features.take(rows)
        weights = self._weights.take(rows).values * np.float32(1 - VECTOR_SHARE)
        for i in tiles:
            scores = vectors @ self._vectors[self.tiles[i]].T
            self._indexes[i].add_products(scores, features, weights)
            yield self.tiles[i], scores


def unpack(keys: Array) -> tuple[Array, Array]:
    """The ids and the scores of lists; both 0 at an empty place."""
    return np.where(keys > 0, ID_MASK - (keys & ID_MASK), 0), (keys >> 32) / SCALE


def neighbor_lists(similarity: Similarity, old: Table | None, changed: Array) -> Table:
    """`changed` are the rows whose vector or profile is not the one from which `old` was made."""
    lists = _Lists(similarity)
    if old and 2 * len(changed) < len(similarity.ids):
        lists.patch(old, changed)
    else:
        lists.build()
    return Table(similarity.ids, {"keys": lists.keys, "floor": lists.floors})


class _Lists:
    def __init__(self, similarity: Similarity) -> None:
        self._similarity, count = similarity, len(similarity.ids)
        self.keys, self.floors = np.zeros((count, _DEPTH), np.int64), np.full(count, ID_MASK)
        self._bars = np.zeros(count, np.float32)
        self._closed = np.full(count, np.inf, np.float32)

    def build(self) -> None:
        """Score each pair of tiles once. The pairs of one turn have no tile, and so no list, in common."""
        tiles = self._similarity.tiles
        count = len(tiles)

        def meet(i: int, j: int) -> None:
            self._offer(np.arange(tiles[i].start, tiles[i].stop), [j], self._closed if i == j else self._bars)

        for turn in range(count):
            pairs = [(i, (turn - i) % count) for i in range(count)]
            side_by_side([partial(meet, i, j) for i, j in pairs if i <= j])

    def patch(self, old: Table, changed: Array) -> None:
        """Take the changed hashtags out of every list, and offer them again."""
        ids, everywhere = self._similarity.ids, range(len(self._similarity.tiles))
        steady = np.ones(len(ids), bool)
        steady[changed] = False
        before = locate(old.ids, ids[steady])
        keys = old["keys"][before]
        keys[locate(ids[steady], ID_MASK - (keys.ravel() & ID_MASK)).reshape(keys.shape) < 0] = 0
        keys.sort()
        self.keys[steady], self.floors[steady] = keys[:, ::-1], old["floor"][before]
        self._bars[:] = ((self.floors >> 32) - SLACK) / SCALE
        self._offer(changed, everywhere, np.where(steady, self._bars, self._closed))
        short = ((self.keys[:, NEIGHBORS - 1] == 0) & (self.floors > ID_MASK)).nonzero()[0]
        self.keys[short], self.floors[short], self._bars[short] = 0, ID_MASK, 0
        self._offer(short, everywhere, self._closed)

    def _offer(self, rows: Array, tiles: Sequence[int], column_bars: Array) -> None:
        ids = self._similarity.ids
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            for tile, scores in self._similarity.tile_scores(block, tiles):
                offer(scores, block, tile.start, column_bars[tile], ids, self.keys, self.floors, self._bars)


def changed_lists(lists: Table, earlier: Table | None) -> tuple[Array, Array, Array]:
    """The hashtags whose published list differs from the earlier one, with its ids and scores."""

    def published(table: Table) -> Table:
        return Table(table.ids, {"keys": table["keys"][:, :NEIGHBORS]})

    changed = published(lists).since(published(earlier) if earlier else None)
    return changed.ids, *unpack(changed["keys"])


def lists_json(hashtags: Array, neighbors: Array, scores: Array) -> list[str]:
    """`[[id, score], ...]` for each row, without its places of id 0. `hashtags` are all ids, ascending."""
    lists, every = [], hashtags.tolist()
    for start in range(0, len(neighbors), _JSON_BLOCK):
        rows = slice(start, start + _JSON_BLOCK)
        taken = neighbors[rows] > 0
        places = Ragged.from_lengths(taken.sum(axis=1), locate(hashtags, neighbors[rows][taken]))
        fields = [Field(every, places.values), score_field(scores[rows][taken])]
        lists += json_rows("[]", "[?,?]", fields, places.offsets)
    return lists

"""What one version of the model can answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..posts import PostIds
from ..ragged import Array, Ragged
from ..vectors import unit
from .neighbors import unpack
from .network import known, matrix
from .parameters import centred
from .settings import NEIGHBORS, EmbeddingSettings
from .suggestion import Suggester, rarity
from .table import Table, locate

_BLOCK = 128


@dataclass(frozen=True, slots=True)
class IdVectors:
    """Row `i` of the float32 `matrix` belongs to `ids[i]`. Ids ascend."""

    ids: Array
    matrix: Array
    uses: Array


class Embeddings:
    """Reads only the tables that a question needs, so `tables` may load them lazily."""

    def __init__(self, settings: EmbeddingSettings, tables: Mapping[str, Table]) -> None:
        self.settings = settings
        self.tables = tables

    @cached_property
    def hashtags(self) -> IdVectors:
        """Unit vectors; zero for a hashtag that has only ever stood alone."""
        table = self.tables["hashtags"]
        return IdVectors(table.ids, table["vector"], table["uses"])

    @cached_property
    def words(self) -> IdVectors:
        """Unit vectors, in the space of the hashtags."""
        table = self.tables["words"]
        if self.settings.objective == "default":
            return IdVectors(table.ids, centred(self.tables["word_contexts"]["vector"]), table["uses"])
        return IdVectors(table.ids, unit(self.tables["word_vectors"]["vector"]), table["uses"])

    def text_vectors(self, words: Ragged) -> Array:
        """The unit sum of each text's word vectors, rare words counting more."""
        places = known(self.words.ids, words)
        return unit(matrix(places, len(self.words.ids), self._rarity[places.values]) @ self.words.matrix)

    def post_vectors(self, posts: PostIds) -> Array:
        """Folded in from words and hashtags, unless one of the paper's objectives has trained it."""
        if self.settings.uses("hashtag-post"):
            vectors = self._folded(posts.words, posts.hashtags)
        else:
            vectors = self.text_vectors(posts.words)
        if self.settings.objective != "default":
            trained = self.tables["post_vectors"]
            rows = locate(trained.ids, posts.numbers)
            vectors[rows >= 0] = unit(trained["vector"][rows[rows >= 0]])
        return vectors

    def neighbors(self, hashtags: Array, k: int = 10) -> tuple[Array, Array]:
        """For each hashtag the ids and scores of its `k` nearest, 50 at most. Empty places hold id 0."""
        lists = self.tables["neighbors"]
        rows = locate(lists.ids, np.asarray(hashtags, np.int64))
        keys = np.zeros((len(rows), k), np.int64)
        keys[rows >= 0, :NEIGHBORS] = lists["keys"][rows[rows >= 0], : min(k, NEIGHBORS)]
        return unpack(keys)

    def suggest(self, words: Ragged, k: int = 10, hashtags: Ragged | None = None) -> tuple[Array, Array]:
        """For each text the ids of the `k` likeliest hashtags, and their chances. Empty places hold id 0.

        The `hashtags` that a text already has are evidence like its words, and are not suggested.
        """
        ids, chances = np.zeros((len(words), k), np.int64), np.zeros((len(words), k), np.float32)
        if hashtags is None:
            hashtags = Ragged.from_lists([[]] * len(words))
        count = min(k, len(self.hashtags.ids))
        for start in range(0, len(words) if count else 0, _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, len(words)))
            some_words, some_hashtags = words.take(rows), hashtags.take(rows)
            odds = self._suggester.odds(some_words, some_hashtags, self._folded(some_words, some_hashtags))
            total = odds.sum(axis=1, keepdims=True)
            present = known(self.hashtags.ids, some_hashtags)
            odds[present.rows, present.values] = 0
            best = np.argpartition(odds, -count)[:, -count:]
            best = np.take_along_axis(best, np.lexsort((best, -np.take_along_axis(odds, best, 1))), 1)
            chances[rows, :count] = np.take_along_axis(odds, best, 1) / total
            ids[rows, :count] = self.hashtags.ids[best]
        return np.where(chances > 0, ids, 0), chances

    def for_texts(self) -> "Embeddings":
        """With all that suggestions and topics need read into memory."""
        names = [name for name in self.tables if name not in ("neighbors", "hashtag_vectors", "post_vectors")]
        return Embeddings(self.settings, {name: self.tables[name] for name in names})

    def loss(self, posts: PostIds) -> Array:
        """The mean cosine distance of each post's words from its hashtags; NaN where it lacks either.

        A hashtag with no vector is at distance 1, as an unrelated one is.
        """
        rows, owners = locate(self.hashtags.ids, posts.hashtags.values), posts.hashtags.rows
        rows, owners = rows[rows >= 0], owners[rows >= 0]
        cosines = np.einsum("ij,ij->i", self.text_vectors(posts.words)[owners], self.hashtags.matrix[rows])
        counts = np.where(
            (posts.words.lengths > 0) & (posts.hashtags.lengths > 0), posts.hashtags.lengths, np.nan
        )
        return 1 - np.bincount(owners, cosines, len(posts)) / counts

    def _folded(self, words: Ragged, hashtags: Ragged) -> Array:
        present = matrix(known(self.hashtags.ids, hashtags), len(self.hashtags.ids))
        return unit(self.text_vectors(words) + unit(present @ self.hashtags.matrix))

    @cached_property
    def _rarity(self) -> Array:
        return rarity(self.words.uses)

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self.tables, self.settings)

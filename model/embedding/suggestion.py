"""How likely each hashtag is for a text: a log-linear mix of what it means and how much it is used now."""

from collections.abc import Mapping

import numpy as np

from ..ragged import Array, Ragged
from .neighbors import FeatureIndex
from .profiles import hashtag_feature, word_feature
from .table import Table, locate


class Suggester:
    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._hashtags, self._words = tables["hashtags"], tables["words"]
        self._index = FeatureIndex(tables["profiles"]) if "profiles" in tables else None
        windows = tables["windows"]
        posts = windows.ragged("posts").take(locate(windows.ids, self._hashtags.ids))
        ages = posts.values.max(initial=0) - posts.values
        self._prior = np.log(np.bincount(posts.rows, 1 / (ages + 500.0))).astype(np.float32)

    def odds(self, words: Ragged, hashtags: Ragged, vectors: Array) -> Array:
        scores = 5 * vectors @ self._hashtags["vector"].T + self._prior
        if self._index:
            words = words.where(words.firsts() & (word_feature(words.values) < self._index.width))
            uses = self._words["uses"]
            weights = np.log1p(uses.sum() / 10 / np.append(uses, 2)[locate(self._words.ids, words.values)])
            weights *= 16 / np.sqrt(np.bincount(words.rows, weights**2))[words.rows]
            self._index.add_products(
                scores, Ragged(words.offsets, word_feature(words.values)), weights.astype(np.float32)
            )
        return np.exp(scores - scores.max(axis=1, keepdims=True))

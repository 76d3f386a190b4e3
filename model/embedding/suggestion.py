"""How likely each hashtag is for a text: a log-linear mix of what it means and how much it is used now.

The weights were chosen on posts that come before those on which suggestion is evaluated.
"""

from collections.abc import Mapping

import numpy as np

from ..ragged import Array, Ragged
from .neighbors import FeatureIndex, numbered
from .network import known, matrix
from .profiles import as_features, hashtag_feature, word_feature
from .settings import EmbeddingSettings
from .table import Table, locate

_PROFILE = 12.0
"""Of the root of the cosine of the text's features and the hashtag's profile."""
_CLASSIFIER = 0.28
"""Of the logit that the hashtag-post relation has learned."""
_VECTOR = 1.0
"""Of the cosine of the text's vector and the hashtag's."""
_VECTOR_ALONE = 10.0
"""The same under the paper's objectives, which have neither profiles nor that logit."""
_RECENCY = 0.72
"""Of the log of the hashtag's uses, each divided by its age in posts."""
_YOUNGEST = 50
_POPULARITY = 0.18
"""Of the log of all its uses."""


def rarity(uses: Array) -> Array:
    """An inverse frequency, from the uses of all words or all hashtags."""
    return np.log1p(uses.sum() / 10 / uses).astype(np.float32)


class Suggester:
    def __init__(self, tables: Mapping[str, Table], settings: EmbeddingSettings) -> None:
        hashtags, words, windows = tables["hashtags"], tables["words"], tables["windows"]
        self._vectors = hashtags["vector"]
        posts = windows.ragged("posts").take(locate(windows.ids, hashtags.ids))
        recency = np.bincount(posts.rows, 1 / (posts.values.max(initial=0) - posts.values + _YOUNGEST))
        self._prior = (_RECENCY * np.log(recency) + _POPULARITY * np.log(hashtags["uses"])).astype(np.float32)
        self._index = self._classifier = None
        if settings.objective != "default":
            return
        if settings.uses("hashtag-post"):
            self._classifier = tables["word_vectors"], tables["hashtag_contexts"]["vector"]
        profiles = tables["profiles"]
        self._features, places = numbered(profiles.ragged("features"))
        self._index = FeatureIndex(places, profiles.ragged("weights").values, len(self._features))
        # A feature too rare to have a vector weighs as the rarest word that has one.
        self._rarity = np.full(len(self._features), rarity(words["uses"]).max(initial=1), np.float32)
        for table, name in ((words, word_feature), (hashtags, hashtag_feature)):
            rows = locate(self._features, name(table.ids))
            self._rarity[rows[rows >= 0]] = rarity(table["uses"])[rows >= 0]

    def odds(self, words: Ragged, hashtags: Ragged, vectors: Array) -> Array:
        """For each text, given with its vector, a row that is proportional to the chance of each hashtag."""
        scores = vectors * np.float32(_VECTOR if self._index else _VECTOR_ALONE) @ self._vectors.T
        scores += self._prior
        if self._index:
            both = as_features(words, hashtags)
            features = known(self._features, both.where(both.firsts()))
            weights = self._rarity[features.values]
            weights /= np.sqrt(np.bincount(features.rows, weights**2))[features.rows]
            cosines = np.zeros_like(scores)
            self._index.add_products(cosines, features, weights)
            scores += np.float32(_PROFILE) * np.sqrt(cosines, out=cosines)
        if self._classifier:
            table, contexts = self._classifier
            places = known(table.ids, words)
            scale = (_CLASSIFIER / np.sqrt(places.lengths + 1)).astype(np.float32)
            scores += matrix(places, len(table), scale[places.rows]) @ table["vector"] @ contexts.T
        scores -= scores.max(axis=1, keepdims=True)
        return np.exp(scores, out=scores)

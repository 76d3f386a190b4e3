"""Hashtags for a text."""

from collections.abc import Mapping

import numpy as np

from ..ragged import Array, Ragged
from .neighbors import FeatureIndex
from .profiles import word_feature
from .table import Table, locate


class Suggester:
    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.ids, self._vectors = tables["hashtags"].ids, tables["hashtags"]["vector"]
        self._index = FeatureIndex(tables["profiles"]) if "profiles" in tables else None
        self._prior = np.log(tables["hashtags"]["uses"]).astype(np.float32)

    def scores(self, words: Ragged, vectors: Array) -> Array:
        return 10 * vectors @ self._vectors.T + self._prior

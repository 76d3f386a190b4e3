"""Where the two papers meet: the stream's word vectors, carried into the space of the built-in topics."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..knowledge.english import english, quantize, unit
from ..knowledge.keys import find_all
from ..ragged import Array
from ..text.lexicon import hash64
from ..vectors import Vectors

MIN_SHARED_WORDS = 500
"""With fewer words in both spaces, the map between them cannot be learnt."""

_FITTED_WORDS = 8000
_HALF_TRUST = 20
"""The uses at which a word's vector from the stream gets half its full weight."""
_RIDGE = 1.0


@dataclass(frozen=True, slots=True)
class WordTopics:
    """The rows of `English.topics`, then one for each of `extra_stems`: words that only the stream knows."""

    matrix: Array
    weights: Array
    extra_stems: Array

    @classmethod
    def builtin(cls) -> Self:
        return cls(english().topics, english().weights, np.empty(0, np.int64))

    @classmethod
    def adapted(cls, words: Vectors, weight: float) -> Self:
        """A ridge regression over the shared words maps the stream's vectors; each is added to its word's own."""
        known = english()
        stems = np.fromiter(map(hash64, words.names), np.int64, len(words.names))
        order = stems.argsort()
        places = find_all(stems[order], known.stems)
        rows = (places >= 0).nonzero()[0]
        shared = order[places[rows]]
        if len(rows) < MIN_SHARED_WORDS or not weight:
            return cls.builtin()
        trust = (words.uses / (words.uses + _HALF_TRUST)).astype(np.float32)
        stream = unit(words.matrix - trust @ words.matrix / trust.sum())
        fitted = words.uses[shared].argsort(kind="stable")[-_FITTED_WORDS:]
        source, target = stream[shared[fitted]], unit(known.topics[rows[fitted]])
        weighted = source.T * trust[shared[fitted]]
        mapping = np.linalg.solve(weighted @ source + _RIDGE * np.eye(source.shape[1]), weighted @ target)
        mapped = unit(stream @ mapping.astype(np.float32))

        is_extra = np.ones(len(stems), bool)
        is_extra[shared] = False
        extra = order[is_extra[order]]
        matrix = np.concatenate([known.topics, quantize(mapped[extra])])
        matrix[rows] = quantize(unit(known.topics[rows]) + weight * trust[shared, None] * mapped[shared])
        return cls(matrix, np.concatenate([known.weights, trust[extra] * min(weight, 1)]), stems[extra])

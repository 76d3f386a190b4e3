"""Where the two papers meet: the stream's word vectors, carried into the space of the built-in topics."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..kernel import kernel
from ..knowledge.english import DIMENSIONS, TOPIC_NORM, english
from ..knowledge.keys import find_all
from ..ragged import Array
from ..text.lexicon import hash64
from ..vectors import Vectors

MIN_SHARED_WORDS = 500
"""With fewer words in both spaces, the map between them cannot be learnt."""

CENTERING = 0.85
"""How much of the stream's mean topic is taken from every word. What all posts share decides little."""

_FITTED_WORDS = 8000
_HALF_TRUST = 20
"""The uses at which a word's vector from the stream gets half its full weight."""
_RIDGE = 10.0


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
        """Each word's built-in vector, plus `weight` times its vector in the stream, mapped across."""
        known = english()
        stems = np.fromiter(map(hash64, words.names), np.int64, len(words.names))
        order = stems.argsort()
        places = find_all(stems[order], known.stems)
        rows = (places >= 0).nonzero()[0]
        shared = order[places[rows]]
        if len(rows) < MIN_SHARED_WORDS or not weight or not np.isfinite(words.matrix.sum()):
            return cls.builtin()
        trust = (words.uses / (words.uses + _HALF_TRUST)).astype(np.float32)
        mean = trust @ words.matrix / trust.sum()
        fitted = words.uses[shared].argsort(kind="stable")[-_FITTED_WORDS:]
        mapping = _fit(words.matrix[shared[fitted]] - mean, known.topics[rows[fitted]], trust[shared[fitted]])

        lemmas = np.bincount(shared, minlength=len(stems))
        extra = order[lemmas[order] == 0]
        sources = np.concatenate([np.where(places >= 0, order[places], -1), extra])
        weights = np.concatenate([known.weights, trust[extra] * np.float32(min(weight, 1))])
        masses = weights * np.where(sources >= 0, (words.uses / np.maximum(lemmas, 1))[sources], 0)
        matrix = np.empty((len(sources), DIMENSIONS), np.int8)
        mapped = (words.matrix @ mapping).astype(np.float32, copy=False)
        mapped -= mean @ mapping
        _blend(
            known.topics,
            mapped,
            sources,
            np.float32(min(weight, 1e6)) * trust,
            CENTERING * masses / masses.sum(),
            matrix,
        )
        return cls(matrix, weights, stems[extra])


def _fit(source: Array, target: Array, trust: Array) -> Array:
    """Ridge regression, with the roots of its singular values, or only the broadest topics would stay."""
    source = source / max(float(np.sqrt(np.square(source).sum(axis=1).mean())), 1e-12)
    weighted = source.T * trust
    target = target.astype(np.float32)
    covariance = weighted @ source + _RIDGE * np.eye(source.shape[1])
    mapping = np.linalg.solve(covariance, weighted @ (target - target.mean(axis=0)))
    left, values, right = np.linalg.svd(mapping, full_matrices=False)
    return (left * np.sqrt(values) @ right).astype(np.float32)


@kernel
def _blend(builtin: Array, mapped: Array, sources: Array, trust: Array, masses: Array, matrix: Array) -> None:
    """Sum each row's two vectors, restore its length, and take away the mean of the rows under `masses`."""
    blended, mean = np.empty(matrix.shape, np.float32), np.zeros(DIMENSIONS, np.float32)
    for row in range(len(sources)):
        vector, source = blended[row], sources[row]
        for at in range(DIMENSIONS):
            vector[at] = builtin[row, at] if row < len(builtin) else 0
        if source >= 0:
            scale = TOPIC_NORM * trust[source] / _length(mapped[source])
            for at in range(DIMENSIONS):
                vector[at] += np.float32(scale) * mapped[source, at]
            scale = TOPIC_NORM / _length(vector)
            for at in range(DIMENSIONS):
                vector[at] *= np.float32(scale)
                mean[at] += np.float32(masses[row]) * vector[at]
    for row in range(len(sources)):
        for at in range(DIMENSIONS):
            matrix[row, at] = np.rint(blended[row, at] - mean[at])


@kernel
def _length(vector: Array) -> float:
    total = np.float32(1e-20)
    for at in range(DIMENSIONS):
        total += vector[at] * vector[at]
    return np.sqrt(total)

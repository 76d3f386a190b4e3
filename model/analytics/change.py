"""How far a hashtag's meaning moved between two periods, beyond what shuffled dates give.

Two small samples of one meaning have a low cosine too, so the plain cosine ranks the rarest hashtags first.
Dealing the same posts to the two periods at random shows how alike they would be with no change.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

LEAST_POSTS = 10
"""Distinct texts that each period needs."""

SHUFFLES = 200

_LEAST_CHANGE = 0.1
_LEAST_Z = 4.0


class Shift(NamedTuple):
    change: float
    """1 - cosine / mean shuffled cosine."""
    z: float
    """The same loss in standard deviations of the shuffles."""
    moved: bool


def shift(rows: csr_array, before: int) -> Shift:
    """`rows` are posts: the first `before` of them from one period, and the rest from the other."""
    gram = (rows @ rows.T).toarray()
    sides = np.tile(np.arange(len(gram)) < before, (SHUFFLES + 1, 1)).astype(np.float32)
    sides[1:] = np.random.default_rng(0).permuted(sides[1:], axis=1)
    sums = sides @ gram
    first = np.einsum("ij,ij->i", sums, sides)
    across = sums.sum(axis=1) - first
    second = gram.sum() - first - 2 * across
    cosines = across / np.sqrt(np.maximum(first * second, 1e-12))
    real, shuffled = float(cosines[0]), cosines[1:]
    usual = float(shuffled.mean())
    change = 1 - real / usual if usual > 1e-6 else 0.0
    z = (usual - real) / max(float(shuffled.std()), 1e-4)
    return Shift(change, z, change >= _LEAST_CHANGE and z >= _LEAST_Z and real < float(shuffled.min()))

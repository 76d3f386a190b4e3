"""The kernels of Hashtag2Vec's objectives as printed."""

import math

from ..kernel import kernel
from ..ragged import Array

RATE = 0.2
REGULARISATION = 1e-4
"""The λ of eq. 13 and 15, taken at each step on the two vectors that it moves."""


@kernel
def descend_squared(firsts: Array, seconds: Array, targets: Array, order: Array, vectors: Array) -> None:
    """One step for each edge of `order` on (target - σ(u·v))² + λ(|u|² + |v|²): eq. 3, 4, 9, 12 and 14."""
    for edge in order:
        u, v = vectors[firsts[edge]], vectors[seconds[edge]]
        dot = 0.0
        for k in range(len(u)):
            dot += u[k] * v[k]
        chance = 1 / (1 + math.exp(-dot))
        step = 2 * RATE * (targets[edge] - chance) * chance * (1 - chance)
        keep = 1 - 2 * RATE * REGULARISATION
        for k in range(len(u)):
            u[k], v[k] = keep * u[k] + step * v[k], keep * v[k] + step * u[k]

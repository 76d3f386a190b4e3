"""Adds two sparse vectors whose keys ascend."""

import numpy as np

from .kernel import kernel
from .ragged import Array


@kernel
def add_sorted(keys: Array, values: Array, other_keys: Array, other_values: Array) -> tuple[Array, Array]:
    """The keys of either with the sums of their values, without those that come to zero."""
    room = len(keys) + len(other_keys)
    merged, sums = np.empty(room, np.int64), np.empty(room, np.int64)
    i = j = size = 0
    while i < len(keys) and j < len(other_keys):  # with no branch, since none could be predicted
        first, second = keys[i] <= other_keys[j], other_keys[j] <= keys[i]
        merged[size] = min(keys[i], other_keys[j])
        sums[size] = total = first * values[i] + second * other_values[j]
        i, j, size = i + first, j + second, size + (total != 0)
    for at in range(i, len(keys)):
        merged[size], sums[size], size = keys[at], values[at], size + 1
    for at in range(j, len(other_keys)):
        merged[size], sums[size], size = other_keys[at], other_values[at], size + 1
    return merged[:size], sums[:size]

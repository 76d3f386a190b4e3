"""Kernels that pick the best few of many.

A list of neighbours is a descending row of keys. A key holds a score in ten-thousandths above the complement
of a hashtag's id, so comparing keys compares scores and breaks ties by id. 0 is an empty place.
"""

import numpy as np

from ..kernel import kernel
from ..ragged import Array

SCALE = 10_000
ID_MASK = (1 << 32) - 1


@kernel
def mark_heaviest(offsets: Array, weights: Array, limit: int, keep: Array) -> None:
    """Set `keep` at the `limit` greatest positive weights of each row; of equal ones, at the first."""
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        low, high = np.float32(0), np.float32(0)
        if end - start > limit:
            for cell in range(start, end):
                high = max(high, weights[cell])
            for _ in range(24):  # bisect: at most `limit` weights lie above `high`
                middle, above = (low + high) / np.float32(2), 0
                for cell in range(np.uint64(start), np.uint64(end)):
                    above += weights[cell] > middle
                if above > limit:
                    low = middle
                else:
                    high = middle
        room = limit
        for cell in range(start, end):
            keep[cell] = weights[cell] > high
            room -= keep[cell]
        for cell in range(start, end):
            if room > 0 and low < weights[cell] <= high:
                keep[cell] = True
                room -= 1


@kernel
def add_sparse(
    scores: Array, offsets: Array, features: Array, weights: Array, starts: Array, holders: Array, held: Array
) -> None:
    """Add to `scores` the product of sparse rows and an inverted index, in which a feature lists its holders."""
    for row in range(len(scores)):
        line = scores[row]
        for cell in range(offsets[row], offsets[row + 1]):
            feature, weight = features[cell], weights[cell]
            for place in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                line[np.uint32(holders[place])] += weight * held[place]


@kernel
def _offer(keys: Array, floors: Array, row: int, key: int) -> None:
    """`floors[row]` stays at or above the key of every hashtag that is not in the list."""
    if key > floors[row]:
        place = keys.shape[1] - 1
        floors[row] = max(floors[row], min(key, keys[row, place]))
        if key > keys[row, place]:
            while place and keys[row, place - 1] < key:
                keys[row, place] = keys[row, place - 1]
                place -= 1
            keys[row, place] = key


@kernel
def fill_lists(scores: Array, rows: Array, ids: Array, keys: Array, floors: Array) -> None:
    """Make the list of `rows[i]` anew from line `i` of `scores`."""
    for i in range(len(rows)):
        row, line = rows[i], scores[i]
        keys[row] = 0
        floors[row] = ID_MASK
        bar = np.float32(0.5 / SCALE)
        for other in range(len(line)):
            if line[other] >= bar and other != row:
                _offer(keys, floors, row, int(line[other] * SCALE + 0.5) << 32 | ID_MASK - ids[other])
                bar = np.float32(((floors[row] >> 32) - 0.51) / SCALE)


@kernel
def offer_to_lists(scores: Array, rows: Array, ids: Array, keys: Array, floors: Array, bars: Array) -> None:
    """Offer hashtag `rows[i]` to the list of each hashtag with which it scores at least that one's bar."""
    for i in range(len(rows)):
        line = scores[i]
        for other in range(len(line)):
            if line[other] >= bars[other]:
                _offer(keys, floors, other, int(line[other] * SCALE + 0.5) << 32 | ID_MASK - ids[rows[i]])

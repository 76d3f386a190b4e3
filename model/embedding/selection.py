"""Kernels that pick the best few of many.

A list of neighbours is a descending row of keys. A key holds a score in ten-thousandths above the complement
of a hashtag's id, so comparing keys compares scores and breaks ties by id. 0 is an empty place.
"""

from typing import Any

import numpy as np

from ..kernel import kernel
from ..ragged import Array

SCALE = 10_000
ID_MASK = (1 << 32) - 1
SLACK = 0.51
"""A score this far under a key's, in ten-thousandths, cannot round up to it."""

_STRIDE = 64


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
    """Add to `scores` the product of sparse rows and an index that lists each feature's holders."""
    for row in range(len(scores)):
        line = scores[row]
        for cell in range(offsets[row], offsets[row + 1]):
            feature, weight = features[cell], weights[cell]
            for place in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                line[np.uint32(holders[place])] += weight * held[place]


@kernel
def _insert(keys: Array, floors: Array, bars: Array, row: int, score: float, hashtag: Any) -> None:
    key = int(score * SCALE + 0.5) << 32 | ID_MASK - hashtag
    if key > floors[row]:
        line, place = keys[row], keys.shape[1] - 1
        floors[row] = max(floors[row], min(key, line[place]))
        bars[row] = ((floors[row] >> 32) - SLACK) / SCALE
        if key > line[place]:
            while place > 0 and line[place - 1] < key:
                line[place] = line[place - 1]
                place -= 1
            line[place] = key


@kernel
def offer(
    scores: Array,
    rows: Array,
    first: int,
    column_bars: Array,
    ids: Array,
    keys: Array,
    floors: Array,
    bars: Array,
) -> None:
    """`scores[i, j]` is that of hashtags `rows[i]` and `first + j`. Offer each to the list of the other.

    A list's floor stays at or above the key of every hashtag that it lacks, and its bar is the floor as a
    score. Column `j` is offered only what reaches `column_bars[j]`.
    """
    width = scores.shape[1]
    for i in range(len(rows)):
        row, line = rows[i], scores[i]
        for start in range(0, width, _STRIDE):
            end, bar, any_reach = min(start + _STRIDE, width), bars[row], False
            for j in range(np.uint64(start), np.uint64(end)):  # vectorises, and seldom finds one
                any_reach |= (line[j] >= bar) | (line[j] >= column_bars[j])
            if any_reach:
                for j in range(start, end):
                    if line[j] >= bars[row] and first + j != row:
                        _insert(keys, floors, bars, row, line[j], ids[first + j])
                    if line[j] >= column_bars[j]:
                        _insert(keys, floors, bars, first + j, line[j], ids[row])

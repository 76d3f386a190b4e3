"""The stream's counts of term pairs, in a hash table of bounded size that the ranking kernels read."""

import numpy as np

from ..cells import Cells
from ..kernel import kernel
from ..ragged import Array


class LiveCounts:
    """Exact up to `limit` pairs. Past it, the rarer half is forgotten."""

    def __init__(self, limit: int) -> None:
        self.posts = 0
        self.table = np.zeros((16, 2), np.int64)
        """Rows of key + 1 and count, at most three quarters full; a free row is zero."""
        self._limit = limit
        self._taken = 0

    def add(self, pairs: Cells, posts: int) -> None:
        self.posts = max(self.posts + posts, 0)
        step = max(self._limit // 4, 1)
        for at in range(0, len(pairs), step):
            part = pairs[at : at + step]
            if self._taken + len(part) > min(len(self.table) * 3 // 4, self._limit):
                self._make_room(len(part))
            self._taken += _add(self.table, part.keys.astype(np.int64), part.values.astype(np.int64))

    def cells(self) -> Cells:
        held = self.table[self.table[:, 1] > 0]
        return Cells.gather(held[:, 0] - 1, held[:, 1])

    def _make_room(self, wanted: int) -> None:
        held = self.table[self.table[:, 1] > 0]
        if len(held) + wanted > self._limit:
            dropped = len(held) - self._limit // 2
            held = held[held[:, 1].argpartition(max(dropped - 1, 0))[max(dropped, 0) :]]
        room = min(2 * (len(held) + wanted), self._limit) * 4 // 3 + 1
        self.table = np.zeros((1 << room.bit_length(), 2), np.int64)
        self._taken = _add(self.table, held[:, 0] - 1, held[:, 1].copy())


@kernel
def _slot(table: Array, key: int) -> int:
    slot = key * -7046029254386353131 >> 32 & (len(table) - 1)
    while table[slot, 0] != 0 and table[slot, 0] != key + 1:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def pair_count(table: Array, first: int, second: int) -> int:
    """The paper's n(t, t'); for one term twice, the posts that have it."""
    return table[_slot(table, min(first, second) << 32 | max(first, second)), 1]


@kernel
def _add(table: Array, keys: Array, values: Array) -> int:
    taken = 0
    for at in range(len(keys)):
        slot = _slot(table, keys[at])
        if table[slot, 0] == 0 and values[at] > 0:
            table[slot, 0] = keys[at] + 1
            taken += 1
        table[slot, 1] = max(table[slot, 1] + values[at], 0)
    return taken

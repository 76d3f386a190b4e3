"""A sparse matrix of signed counts, as sorted cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .kernel import kernel
from .ragged import Array


def pack(rows: Array, columns: Array) -> Array:
    """One int64 key for each cell; keys sort by row, then by column."""
    return rows.astype(np.int64) << 32 | columns


def _run_starts(keys: Array) -> Array:
    changes = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:])
    return changes.nonzero()[0]


def distinct(values: Array) -> Array:
    """As `np.unique`, whose hashing is many times slower than this sort."""
    values = np.sort(values)
    return values[_run_starts(values)]


@dataclass(frozen=True, slots=True)
class Cells:
    """Distinct keys in ascending order, each with an int64 value that is not zero."""

    keys: Array
    values: Array

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def count(cls, keys: Array) -> Self:
        """How often each key occurs."""
        keys = np.sort(keys)
        starts = _run_starts(keys)
        return cls(keys[starts].astype(np.int64, copy=False), np.diff(starts, append=len(keys)))

    @classmethod
    def gather(cls, keys: Array, values: Array) -> Self:
        """The sum of the values of each key."""
        if not len(keys):
            return cls.empty()
        order = keys.argsort()
        keys = keys[order]
        starts = _run_starts(keys)
        sums = np.add.reduceat(values[order], starts)
        return cls(keys[starts[sums != 0]], sums[sums != 0])

    @staticmethod
    def concatenate(parts: Sequence["Cells"]) -> "Cells":
        """Of parts whose keys follow one another."""
        if len(parts) <= 1:
            return parts[0] if parts else Cells.empty()
        return Cells(np.concatenate([p.keys for p in parts]), np.concatenate([p.values for p in parts]))

    @staticmethod
    def sum(parts: Sequence["Cells"]) -> "Cells":
        parts = [part for part in parts if len(part)]
        if len(parts) <= 1:
            return Cells.concatenate(parts)
        first, second = Cells.sum(parts[: len(parts) // 2]), Cells.sum(parts[len(parts) // 2 :])
        return Cells(*_add(first.keys, first.values, second.keys, second.values))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, which: slice | Array) -> "Cells":
        return Cells(self.keys[which], self.values[which])

    def __sub__(self, other: "Cells") -> "Cells":
        return Cells.sum([self, Cells(other.keys, -other.values)])

    @property
    def rows(self) -> Array:
        return self.keys >> 32

    @property
    def columns(self) -> Array:
        return self.keys & 0xFFFFFFFF

    def row_totals(self) -> "Cells":
        """A vector whose keys are the rows."""
        rows = self.rows
        starts = _run_starts(rows)
        sums = np.add.reduceat(self.values, starts)
        return Cells(rows[starts[sums != 0]], sums[sums != 0])

    def column_totals(self) -> "Cells":
        """A vector whose keys are the columns."""
        return Cells.gather(self.columns, self.values)

    def at(self, keys: Array) -> Array:
        """The value of each key, 0 where there is no such cell."""
        if not len(self):
            return np.zeros(len(keys), np.int64)
        places = self.keys.searchsorted(keys).clip(max=len(self) - 1)
        return np.where(self.keys[places] == keys, self.values[places], 0)


@kernel
def _add(keys: Array, values: Array, other_keys: Array, other_values: Array) -> tuple[Array, Array]:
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

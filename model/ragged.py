"""Lists of ids, one a post, held in two flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def spans(starts: Array, lengths: Array) -> Array:
    """The indices `start, start + 1, ...` of every span, one span after another.

    >>> spans(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    ends = lengths.cumsum()
    return (starts - ends + lengths).repeat(lengths) + np.arange(ends[-1] if len(ends) else 0)


def renumbered(values: Array) -> tuple[Array, Array]:
    """The distinct values in ascending order, and each value's place among them. For small integers.

    >>> [part.tolist() for part in renumbered(np.array([7, 2, 7]))]
    [[2, 7], [1, 0, 1]]
    """
    present = np.zeros(values.max(initial=0) + 1, bool)
    present[values] = True
    return present.nonzero()[0], (present.cumsum(dtype=np.int32) - 1)[values]


@dataclass(frozen=True, slots=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`. Offsets are int64 and ids int32."""

    offsets: Array
    values: Array

    @classmethod
    def from_lengths(cls, lengths: ArrayLike, values: Array) -> Self:
        lengths = np.asarray(lengths, np.int64)
        offsets = np.zeros(len(lengths) + 1, np.int64)
        lengths.cumsum(out=offsets[1:])
        return cls(offsets, values)

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls.from_lengths(list(map(len, rows)), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def from_blobs(cls, blobs: Sequence[bytes]) -> Self:
        return cls.from_bytes(np.fromiter(map(len, blobs), np.int64, len(blobs)), b"".join(blobs))

    @classmethod
    def from_bytes(cls, sizes: Array, data: bytes) -> Self:
        """From blobs of these sizes, one after another."""
        return cls.from_lengths(sizes // 4, np.frombuffer(data, "<i4").astype(np.int32))

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> Self:
        if not parts:
            return cls.from_lists([])
        return cls.from_lengths(
            np.concatenate([part.lengths for part in parts]), np.concatenate([part.values for part in parts])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def rows(self) -> Array:
        """The row of each value."""
        return np.arange(len(self)).repeat(self.lengths)

    def blobs(self) -> list[bytearray]:
        """Each row as little-endian 32-bit integers. SQLite's driver binds a bytearray quickest."""
        data = bytearray(self.values.astype("<i4", copy=False).tobytes())
        return [data[start:end] for start, end in pairwise((self.offsets * 4).tolist())]

    def split(self, items: list[Any]) -> list[list[Any]]:
        """Cut a list with one item for each value into the same rows."""
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, rows: Array) -> "Ragged":
        """These rows, in this order."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Ragged.from_lengths(lengths, self.values[spans(starts, lengths)])

    def where(self, keep: Array) -> "Ragged":
        """The same rows, with only the values at which `keep` is true."""
        kept = keep.nonzero()[0]
        return Ragged(kept.searchsorted(self.offsets), self.values[kept])

    def through(self, table: Array) -> "Ragged":
        """Each value replaced by its entry in `table`."""
        return Ragged(self.offsets, table[self.values])

    def firsts(self) -> Array:
        """For each value, whether this is its first place in its row."""
        first = np.zeros(len(self.values), bool)
        first[np.unique(self.rows << 32 | self.values, return_index=True)[1]] = True
        return first


@dataclass(frozen=True, slots=True)
class Named:
    """Rows of names, each name held once: `ids` index `names`."""

    names: list[str]
    ids: Ragged

    @classmethod
    def from_lists(cls, rows: Iterable[Iterable[str]]) -> Self:
        index: dict[str, int] = {}
        ids = Ragged.from_lists([[index.setdefault(name, len(index)) for name in row] for row in rows])
        return cls(list(index), ids)

    @classmethod
    def used(cls, names: Sequence[str], ids: Ragged) -> Self:
        """Keep only the names that `ids` refer to, in the order of their first use."""
        first = np.full(len(names), len(ids.values))
        first[ids.values[::-1]] = np.arange(len(ids.values))[::-1]
        used = ids.values[np.sort(first[first < len(ids.values)])]
        table = np.empty(len(names), np.int32)
        table[used] = np.arange(len(used))
        places: list[int] = used.tolist()
        return cls([names[i] for i in places], ids.through(table))

    def take(self, rows: Array) -> "Named":
        return Named.used(self.names, self.ids.take(rows))

    def lists(self) -> list[list[str]]:
        return self.ids.split(list(map(self.names.__getitem__, self.ids.values.tolist())))

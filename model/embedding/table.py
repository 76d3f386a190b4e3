"""Rows under ascending ids. All of a model's state is such tables, so one diff and one codec serve it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ragged import Array, Ragged

Column = Array | Ragged

_BLOCK = 2048


def locate(ids: Array, wanted: Array) -> Array:
    """The place of each wanted id among the ascending `ids`, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    if ids[-1] < 16 * len(wanted):  # a direct table is cheaper than so many searches
        places = np.full(ids[-1] + 2, -1, np.int32)
        places[ids] = np.arange(len(ids))
        return places.take(wanted, mode="clip")
    places = np.minimum(ids.searchsorted(wanted), len(ids) - 1)
    return np.where(ids[places] == wanted, places, -1)


def _take(column: Column, rows: Array) -> Column:
    return _take_ragged(column, rows) if isinstance(column, Ragged) else column[rows]


def _take_ragged(column: Ragged, rows: Array) -> Ragged:
    """A block at a time, since `take` needs several times the size of its result in scratch memory."""
    blocks = np.split(rows, range(_BLOCK, len(rows), _BLOCK))
    return Ragged.concatenate([column.take(block) for block in blocks])


def _join(columns: list[Any]) -> Column:
    return Ragged.concatenate(columns) if isinstance(columns[0], Ragged) else np.concatenate(columns)


def _differ(first: Column, second: Column) -> Array:
    """For each row, whether two columns of one length differ."""
    if isinstance(first, Ragged) and isinstance(second, Ragged):
        differ = first.lengths != second.lengths
        alike = (~differ).nonzero()[0]
        first, second = _take_ragged(first, alike), _take_ragged(second, alike)
        differ[
            alike[first.offsets.searchsorted((first.values != second.values).nonzero()[0], "right") - 1]
        ] = True
        return differ
    unequal = np.asarray(first != second)
    return np.asarray(unequal.any(axis=tuple(range(1, unequal.ndim))))


@dataclass(frozen=True, slots=True)
class Table:
    """Columns with a row for each id. A table that a model holds is never written to."""

    ids: Array
    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, name: str) -> Array:
        column = self.columns[name]
        assert not isinstance(column, Ragged)
        return column

    def ragged(self, name: str) -> Ragged:
        column = self.columns[name]
        assert isinstance(column, Ragged)
        return column

    def take(self, rows: Array) -> "Table":
        return Table(self.ids[rows], {name: _take(column, rows) for name, column in self.columns.items()})

    def patched(self, ids: Array, *changes: "Table") -> "Table":
        """A row for each of `ids`, from the last of this table and its changes that has one."""
        tables = [self, *changes]
        if np.array_equal(ids, tables[-1].ids):
            return tables[-1]
        rows, start = np.empty(len(ids), np.int64), 0
        for table in tables:
            places = locate(ids, table.ids)
            rows[places[places >= 0]] = start + (places >= 0).nonzero()[0]
            start += len(table)
        return Table(
            ids,
            {name: _take(_join([table.columns[name] for table in tables]), rows) for name in self.columns},
        )

    def since(self, earlier: "Table | None") -> "Table":
        """The rows that are new or different, so that `earlier.patched(self.ids, them)` is this table."""
        if earlier is None or not len(earlier):
            return self
        before = locate(earlier.ids, self.ids)
        changed, known = before < 0, self
        if not np.array_equal(earlier.ids, self.ids):
            earlier, known = earlier.take(before[~changed]), self.take((~changed).nonzero()[0])
        for name, column in known.columns.items():
            changed[before >= 0] |= _differ(column, earlier.columns[name])
        return self.take(changed.nonzero()[0])

    def is_finite(self) -> bool:
        arrays = (column.values if isinstance(column, Ragged) else column for column in self.columns.values())
        return all(np.isfinite(array).all() for array in arrays if array.dtype.kind == "f")

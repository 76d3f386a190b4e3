"""Ids for words, hashtags, spellings and terms: given out under the head's lock, and never reused."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, delete, select

from ..model.cells import Cells, distinct
from ..model.ragged import Named, Ragged
from . import bulk


def ids_of(connection: Connection, table: Table, names: Sequence[str]) -> dict[str, int]:
    """The id of each of these names that has one."""
    found = select(table.c.name, table.c.id).where(bulk.among(connection, table.c.name, names))
    return dict(bulk.rows_of(connection, found))


def names_of(connection: Connection, table: Table, ids: Sequence[int] | None = None) -> dict[int, str]:
    """The name of each of these ids that is still in use; without `ids`, of all."""
    found = select(table.c.id, table.c.name)
    if ids is not None:
        found = found.where(bulk.among(connection, table.c.id, ids))
    return dict(bulk.rows_of(connection, found))


class Vocabulary:
    """One table, for the length of one transaction."""

    def __init__(self, connection: Connection, table: Table, last_id: int) -> None:
        self._connection = connection
        self._table = table
        self._new: dict[int, str] = {}
        self.last_id = last_id

    def assign(self, named: Named) -> Ragged:
        """The same rows in the store's ids. New names get theirs in the order of first use."""
        ids = np.array(bulk.look_up(self._connection, self._table, named.names), np.int32)
        for place in (ids == 0).nonzero()[0].tolist():
            ids[place] = self.last_id = self.last_id + 1
            self._new[self.last_id] = named.names[place]
        return named.ids.through(ids)

    def add(self, counts: Mapping[str, Cells], fixed: Mapping[str, Cells] = {}) -> None:
        """Add to the columns in `counts`, and give new rows those in `fixed`. A name out of use is erased."""
        ids = distinct(np.concatenate([cells.keys for cells in counts.values()]))
        listed = ids.tolist()
        columns: dict[str, list[Any]] = {"id": listed, "name": [self._new.get(i, "") for i in listed]}
        columns |= {name: cells.at(ids).tolist() for name, cells in {**counts, **fixed}.items()}
        bulk.insert(self._connection, self._table, columns, add=counts.keys())
        if fewer := counts["uses"].keys[counts["uses"].values < 0].tolist():
            among = bulk.among(self._connection, self._table.c.id, fewer)
            self._connection.execute(delete(self._table).where(among, self._table.c.uses == 0))

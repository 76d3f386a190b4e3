"""The relations with too many cells for rows of their own, kept as segments of signed changes.

A relation is the sum of its live segments. Each batch appends one, and merges keep them few.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Connection, Integer, Row, bindparam, delete, insert, select, update

from ..model.cells import Cells
from ..model.ragged import Array, spans
from . import bulk
from .codec import decode_cells, encode_cells
from .schema import blocks, segments
from .store import Store, lock_head, read_head

BLOCK_CELLS = 32_768

UNMERGED_BATCHES = 32
"""The newest batches stay apart, so that other workers can follow them."""

_FEWEST_TO_MERGE = 24
_BLOCKS_A_WRITE = 32
_BLOCKS_HELD = 32

_NEXT_BLOCKS = (
    select(blocks.c.data)
    .where(blocks.c.segment == bindparam("segment"), blocks.c.first_key >= bindparam("key"))
    .order_by(blocks.c.first_key)
    .limit(bindparam("count", type_=Integer))
)


class Relation(StrEnum):
    WORD_WORD = "word-word"
    HASHTAG_WORD = "hashtag-word"
    TERM_TERM = "term-term"


Group = tuple[int, list[dict[str, Any]]]
"""A number of cells, and the rows of their blocks."""

Adder = Callable[[int, Sequence[int]], Iterator[Group]]
"""Does what `added_up` does on the same store, perhaps in another process."""


def append(connection: Connection, relation: Relation, batch: int, cells: Cells) -> None:
    if len(cells):
        segment = _create(connection, relation, batch, batch, len(cells), live=True)
        connection.execute(insert(blocks), _blocks_of(segment, cells))


def scan(connection: Connection, relation: Relation) -> Iterator[Cells]:
    """The whole relation in the order of its keys, a bounded piece at a time."""
    return _sum(connection, [segment.id for segment in _live(connection, relation)])


def changes(connection: Connection, relation: Relation, after: int) -> Iterator[Cells] | None:
    """What the batches after `after` changed, or None if they are merged with earlier ones."""
    found = _live(connection, relation, after)
    if found and found[0].first_batch <= after:
        return None
    return _sum(connection, [segment.id for segment in found])


def read_rows(connection: Connection, relation: Relation, rows: Sequence[int] | Array) -> Cells:
    """These rows of the relation. Only the blocks that can hold them are read."""
    rows = np.unique(np.asarray(rows, np.int64))
    if not len(rows):
        return Cells.empty()
    extents = connection.execute(
        select(blocks.c.segment, blocks.c.first_key, blocks.c.last_key)
        .join(segments, segments.c.id == blocks.c.segment)
        .where(segments.c.relation == relation.value, segments.c.live)
        .where(blocks.c.last_key >= int(rows[0]) << 32, blocks.c.first_key < int(rows[-1] + 1) << 32)
    ).all()
    parts = []
    for segment, first_key, last_key in extents:
        if rows.searchsorted(first_key >> 32) < rows.searchsorted(last_key >> 32, "right"):
            cells = _read_blocks(connection, segment, first_key, 1)
            starts = cells.keys.searchsorted(rows << 32)
            parts.append(
                cells[spans(starts, cells.keys.searchsorted((rows << 32) + 0xFFFFFFFF, "right") - starts)]
            )
    return Cells.sum(parts)


def merge(store: Store, relation: Relation, add_up: Adder | None = None) -> bool:
    """Replace some segments by their sum, if that is due. Writers wait for no more than a few blocks."""
    with store.read() as connection:
        newest = read_head(connection).batch - UNMERGED_BATCHES
        chosen = _due([segment for segment in _live(connection, relation) if segment.last_batch <= newest])
    if not chosen:
        return False
    with store.write() as connection:
        lock_head(connection)
        unfinished = select(segments.c.id).where(segments.c.relation == relation.value, ~segments.c.live)
        _drop(connection, connection.scalars(unfinished).all())
        merged = _create(connection, relation, chosen[0].first_batch, chosen[-1].last_batch, 0, live=False)
    replaced, add_up = [segment.id for segment in chosen], add_up or partial(added_up, store)
    if (size := _fill(store, merged, add_up(merged, replaced))) is None:
        return False
    with store.write(wipe=False) as connection:
        lock_head(connection)
        if not _all_exist(connection, [merged, *replaced]):
            return False
        connection.execute(update(segments).where(segments.c.id == merged).values(live=True, cells=size))
        _drop(connection, replaced)
    return True


def added_up(store: Store, merged: int, chosen: Sequence[int]) -> Iterator[Group]:
    """The sum of the chosen segments, as blocks of `merged`.

    Blocks are read without a snapshot, which would make the database's log grow. They never change, and
    should their segment go meanwhile, `merge` notices.
    """
    with store.connect() as connection:
        for cells in _regrouped(_sum(connection, chosen), _BLOCKS_A_WRITE * BLOCK_CELLS):
            yield len(cells), _blocks_of(merged, cells)


def _fill(store: Store, merged: int, groups: Iterable[Group]) -> int | None:
    """Returns the number of cells written, or None if another worker took over."""
    size = 0
    for cells, rows in groups:
        with store.write() as connection:
            if not _all_exist(connection, [merged]):
                return None
            connection.execute(insert(blocks), rows)
        size += cells
    return size


def _due(candidates: Sequence[Row[Any]]) -> Sequence[Row[Any]]:
    """From the oldest segment that is small beside all newer ones: a cell is rewritten O(log n) times."""
    newer = sum(segment.cells for segment in candidates)
    for index, segment in enumerate(candidates[: 1 - _FEWEST_TO_MERGE]):
        newer -= segment.cells
        if 3 * segment.cells <= newer:
            return candidates[index:]
    return []


def _live(connection: Connection, relation: Relation, after: int = 0) -> Sequence[Row[Any]]:
    return connection.execute(
        select(segments)
        .where(segments.c.relation == relation.value, segments.c.live, segments.c.last_batch > after)
        .order_by(segments.c.first_batch)
    ).all()


def _all_exist(connection: Connection, ids: Sequence[int]) -> bool:
    found = select(segments.c.id).where(bulk.among(connection, segments.c.id, ids)).with_for_update()
    return len(connection.execute(found).all()) == len(ids)


def _create(connection: Connection, relation: Relation, first: int, last: int, size: int, live: bool) -> int:
    row = {"relation": relation.value, "first_batch": first, "last_batch": last, "cells": size, "live": live}
    return connection.execute(insert(segments).returning(segments.c.id), row).scalar_one()


def _drop(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(delete(segments).where(bulk.among(connection, segments.c.id, ids)))
    connection.execute(delete(blocks).where(bulk.among(connection, blocks.c.segment, ids)))


def _blocks_of(segment: int, cells: Cells) -> list[dict[str, Any]]:
    parts = (cells[start : start + BLOCK_CELLS] for start in range(0, len(cells), BLOCK_CELLS))
    return [
        {
            "segment": segment,
            "first_key": int(part.keys[0]),
            "last_key": int(part.keys[-1]),
            "data": encode_cells(part),
        }
        for part in parts
    ]


def _read_blocks(connection: Connection, segment: int, key: int, count: int) -> Cells:
    """So many blocks of a segment, from the first that starts at or after `key`."""
    found = connection.scalars(_NEXT_BLOCKS, {"segment": segment, "key": key, "count": count}).all()
    return Cells.concatenate(list(map(decode_cells, found)))


def _read_segment(connection: Connection, segment: int, count: int) -> Iterator[Cells]:
    key = 0
    while len(cells := _read_blocks(connection, segment, key, count)):
        yield cells
        key = int(cells.keys[-1]) + 1


def _topped_up(held: Cells, rest: Iterator[Cells], least: int) -> Cells:
    return held if len(held) >= least else Cells.concatenate([held, next(rest, Cells.empty())])


def _sum(connection: Connection, chosen: Sequence[int]) -> Iterator[Cells]:
    """A k-way merge that holds a few blocks of each segment.

    A round ends where the first of them runs out, so each is topped up early: rounds are long and few.
    """
    count = min(max(_BLOCKS_HELD // max(len(chosen), 1), 1), 8)
    readers = [(_read_segment(connection, segment, count), Cells.empty()) for segment in chosen]
    while True:
        refilled = ((rest, _topped_up(held, rest, count * BLOCK_CELLS // 2)) for rest, held in readers)
        readers = [(rest, held) for rest, held in refilled if len(held)]
        if not readers:
            return
        complete = min(held.keys[-1] for _, held in readers)
        cuts = [int(held.keys.searchsorted(complete, "right")) for _, held in readers]
        total = Cells.sum([held[:cut] for (_, held), cut in zip(readers, cuts, strict=True)])
        readers = [(rest, held[cut:]) for (rest, held), cut in zip(readers, cuts, strict=True)]
        if len(total):
            yield total


def _regrouped(pieces: Iterator[Cells], size: int) -> Iterator[Cells]:
    group: list[Cells] = []
    for piece in pieces:
        group.append(piece)
        if sum(map(len, group)) >= size:
            yield Cells.concatenate(group)
            group = []
    if group:
        yield Cells.concatenate(group)

"""The exact counts by name, sorted by name, a symmetric pair once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, func, select

from ..model.cells import Cells, pack
from ..model.cooccurrence import sppmi
from ..model.errors import TagtideError
from ..model.ragged import Array
from . import bulk, schema, segments
from .segments import Relation
from .store import read_head

HEADERS = {
    "hashtag": ("hashtag", "count"),
    "hashtag-hashtag": ("hashtag", "other", "count"),
    "hashtag-word": ("hashtag", "word", "count"),
    "hashtag-post": ("hashtag", "post", "count"),
    "word-word": ("word", "other", "count"),
    "sppmi": ("word", "other", "sppmi"),
}

_ROWS_A_PIECE = 100_000


class _Names:
    """A vocabulary in the order of its names, which is that of code points in any database."""

    def __init__(self, connection: Connection, table: Table) -> None:
        names, ids = bulk.columns_of(connection, select(table.c.name, table.c.id).order_by(table.c.name))
        self.names = np.array(names, object)
        self.ranks = by_id(ids, np.arange(len(ids)))


def by_id(ids: Sequence[int], values: Sequence[int] | Array) -> Array:
    table = np.zeros(max(ids, default=0) + 1, np.int64)
    table[list(ids)] = values
    return table


def read_counts(connection: Connection, relation: str) -> Iterator[tuple[Any, ...]]:
    """Rows under `HEADERS[relation]`."""
    tags = schema.hashtags
    match relation:
        case "hashtag":
            return iter(bulk.rows_of(connection, select(tags.c.name, tags.c.uses).order_by(tags.c.name)))
        case "hashtag-post":
            links, posts = schema.hashtag_posts, schema.posts
            joined = tags.join(links, links.c.hashtag_id == tags.c.id).join(
                posts, posts.c.number == links.c.post
            )
            found = select(tags.c.name, posts.c.id, func.count()).select_from(joined)
            return iter(
                bulk.rows_of(
                    connection, found.group_by(tags.c.name, posts.c.id).order_by(tags.c.name, posts.c.id)
                )
            )
        case "hashtag-hashtag":
            names = _Names(connection, tags)
            return _by_name(names, names, [_valued(table_cells(connection, schema.hashtag_pairs, "posts"))])
        case "hashtag-word":
            pieces = map(_valued, segments.scan(connection, Relation.HASHTAG_WORD))
            return _by_name(_Names(connection, tags), _Names(connection, schema.words), pieces)
        case "word-word" | "sppmi":
            names = _Names(connection, schema.words)
            score = sppmi_of(connection) if relation == "sppmi" else _valued
            return _by_name(names, names, map(score, segments.scan(connection, Relation.WORD_WORD)))
    raise TagtideError(f"there is no relation {relation!r}: choose from {', '.join(HEADERS)}")


def table_cells(connection: Connection, table: Table, value: str) -> Cells:
    """A table whose primary key is a row and a column."""
    rows, columns, values = bulk.columns_of(connection, select(*table.primary_key, table.c[value]))
    return Cells.gather(
        pack(np.array(rows, np.int64), np.array(columns, np.int64)), np.array(values, np.int64)
    )


def sppmi_of(
    connection: Connection, word_ids: Sequence[int] | None = None
) -> Callable[[Cells], tuple[Cells, Array]]:
    """Gives word-word cells, among these words or any, their SPPMI as of now, and keeps the positive ones."""
    marginals = select(schema.words.c.id, schema.words.c.pairs)
    if word_ids is not None:
        marginals = marginals.where(bulk.among(connection, schema.words.c.id, word_ids))
    sums, total = by_id(*bulk.columns_of(connection, marginals)), read_head(connection).word_pairs

    def score(cells: Cells) -> tuple[Cells, Array]:
        values = sppmi(cells.values, sums[cells.rows], sums[cells.columns], total)
        return cells[values > 0], values[values > 0]

    return score


def _valued(cells: Cells) -> tuple[Cells, Array]:
    return cells, cells.values


def _by_name(
    rows: _Names, columns: _Names, pieces: Iterable[tuple[Cells, Array]]
) -> Iterator[tuple[Any, ...]]:
    keys, values = [], []
    for cells, scores in pieces:
        row_ranks, column_ranks = rows.ranks[cells.rows], columns.ranks[cells.columns]
        wanted = row_ranks < column_ranks if rows is columns else slice(None)
        keys.append(pack(row_ranks, column_ranks)[wanted])
        values.append(scores[wanted])
    if not keys:
        return
    ranked = Cells(np.concatenate(keys), np.concatenate(values))
    order = ranked.keys.argsort()
    for start in range(0, len(order), _ROWS_A_PIECE):
        piece = ranked[order[start : start + _ROWS_A_PIECE]]
        yield from zip(
            rows.names[piece.rows], columns.names[piece.columns], piece.values.tolist(), strict=True
        )

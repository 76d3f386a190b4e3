"""Counts the stored posts afresh, from their ids, and compares with what the batches added up to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, Table, select

from ..model.cells import Cells, pack
from ..model.ragged import Array
from ..model.tally import Tally
from . import bulk, counts, posts, reposts, schema, segments
from .store import read_head
from .tables import table_cells

_POSTS_A_PIECE = 50_000


@dataclass(frozen=True, slots=True)
class Discrepancy:
    counts: str
    cells: int
    """How many of them differ."""


def check(connection: Connection) -> list[Discrepancy]:
    compared = ((name, len(expected - stored)) for name, expected, stored in _pairs(connection))
    return [Discrepancy(name, cells) for name, cells in compared if cells]


def _pairs(connection: Connection) -> Iterator[tuple[str, Cells, Cells]]:
    tally, links = _recount(connection)
    vocabularies = {
        schema.words: counts.word_marginals(tally),
        schema.hashtags: counts.hashtag_marginals(tally),
        schema.spellings: {"uses": tally.spellings},
        schema.terms: {"uses": tally.terms},
    }
    for table, columns in vocabularies.items():
        for column, expected in columns.items():
            yield f"{table.name}.{column}", expected, _column(connection, table, column)
    for relation, expected in counts.segmented(tally).items():
        yield relation.value, expected, Cells.sum(list(segments.scan(connection, relation)))
    yield "hashtag-hashtag", tally.hashtag_hashtag, table_cells(connection, schema.hashtag_pairs, "posts")
    yield "volume of posts", tally.post_volume, table_cells(connection, schema.volume, "posts")
    yield "volume of reposts", tally.repost_volume, table_cells(connection, schema.volume, "reposts")
    tags, numbers = bulk.columns_of(connection, select(schema.hashtag_posts))
    yield (
        "hashtag-post",
        links,
        Cells.count(_link_keys(np.array(tags, np.int64), np.array(numbers, np.int64))),
    )

    head = read_head(connection)
    totals = [volume.values[volume.columns == 0].sum() for volume in (tally.post_volume, tally.repost_volume)]
    expected_totals = np.array([*totals, tally.word_word.values.sum()])
    stored_totals = np.array([head.posts, head.reposts, head.word_pairs])
    yield "totals", Cells.gather(np.arange(3), expected_totals), Cells.gather(np.arange(3), stored_totals)


def _recount(connection: Connection) -> tuple[Tally, Cells]:
    """Pieces are summed like a binary counter, so that each cell is merged O(log n) times."""
    stack: list[Tally] = []
    links, after = [], 0
    while True:
        found = posts.footprints(connection, schema.posts.c.number > after, _POSTS_A_PIECE)
        last = int(found.ids.numbers[-1]) if len(found.ids) else after
        echoes = reposts.echoes(connection, schema.reposts.c.post.between(after + 1, last))
        stack.append(Tally.of(found).with_reposts(echoes))
        while len(stack) > 1 and len(stack[-2].word_word) <= 2 * len(stack[-1].word_word):
            stack[-2:] = [Tally.sum(stack[-2:])]
        hashtags = found.ids.hashtags
        links.append(_link_keys(hashtags.values, found.ids.numbers.repeat(hashtags.lengths)))
        if last == after:
            return Tally.sum(stack), Cells.count(np.concatenate(links))
        after = last


def _link_keys(hashtags: Array, numbers: Array) -> Array:
    return pack(hashtags, numbers & 0xFFFFFFFF)


def _column(connection: Connection, table: Table, column: str) -> Cells:
    ids, values = bulk.columns_of(connection, select(table.c.id, table.c[column]))
    return Cells.gather(np.array(ids, np.int64), np.array(values, np.int64))

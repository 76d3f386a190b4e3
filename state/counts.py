"""Applies a batch's signed changes to every count in the store."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Table

from ..model.cells import Cells
from ..model.ragged import Ragged
from ..model.tally import Footprints, Tally
from . import bulk, schema, segments
from .segments import Relation
from .vocabulary import Vocabulary


class Counts:
    """For one transaction that holds the head's lock."""

    def __init__(self, connection: Connection, head: Row[Any]) -> None:
        self._connection = connection
        self._head = head
        self.words = Vocabulary(connection, schema.words, head.last_words)
        self.hashtags = Vocabulary(connection, schema.hashtags, head.last_hashtags)
        self.spellings = Vocabulary(connection, schema.spellings, head.last_spellings)
        self.terms = Vocabulary(connection, schema.terms, head.last_terms)

    def apply(self, batch: int, change: Tally, added: Footprints, removed: Footprints) -> dict[str, int]:
        """Returns the new values of the head's columns that it is in charge of."""
        connection = self._connection
        self.words.add(word_marginals(change))
        self.hashtags.add(hashtag_marginals(change))
        self.spellings.add(
            {"uses": change.spellings}, {"hashtag_id": _owners(added.spellings, added.ids.hashtags)}
        )
        self.terms.add({"uses": change.terms})

        bulk.delete_rows(connection, schema.hashtag_posts, _hashtag_posts(removed))
        bulk.insert(connection, schema.hashtag_posts, _hashtag_posts(added))
        _add_cells(connection, schema.hashtag_pairs, {"posts": change.hashtag_hashtag})
        _add_cells(connection, schema.volume, {"posts": change.post_volume, "reposts": change.repost_volume})
        for relation, cells in segmented(change).items():
            segments.append(connection, relation, batch, cells)
        return {
            "word_pairs": self._head.word_pairs + int(change.word_word.values.sum()),
            "last_words": self.words.last_id,
            "last_hashtags": self.hashtags.last_id,
            "last_spellings": self.spellings.last_id,
            "last_terms": self.terms.last_id,
        }


def word_marginals(tally: Tally) -> dict[str, Cells]:
    return {
        "uses": tally.words,
        "pairs": tally.word_word.row_totals(),
        "tagged": tally.hashtag_word.column_totals(),
    }


def hashtag_marginals(tally: Tally) -> dict[str, Cells]:
    return {"uses": tally.hashtags, "words": tally.hashtag_word.row_totals()}


def segmented(tally: Tally) -> dict[Relation, Cells]:
    return {
        Relation.WORD_WORD: tally.word_word,
        Relation.HASHTAG_WORD: tally.hashtag_word,
        Relation.TERM_TERM: tally.term_term,
    }


def _owners(spellings: Ragged, hashtags: Ragged) -> Cells:
    ids, places = np.unique(spellings.values, return_index=True)
    return Cells(ids, hashtags.values[places])


def _hashtag_posts(posts: Footprints) -> dict[str, list[int]]:
    hashtags = posts.ids.hashtags
    order = hashtags.values.argsort(kind="stable")  # the order of the index, which is the quickest
    numbers = posts.ids.numbers.repeat(hashtags.lengths)
    return {"hashtag_id": hashtags.values[order].tolist(), "post": numbers[order].tolist()}


def _add_cells(connection: Connection, table: Table, changes: Mapping[str, Cells]) -> None:
    """For a table whose primary key is a row and a column. Rows that reach zero go."""
    row, column = table.primary_key.columns.keys()
    keys = Cells.count(np.concatenate([cells.keys for cells in changes.values()]))
    columns = {row: keys.rows.tolist(), column: keys.columns.tolist()}
    columns |= {name: cells.at(keys.keys).tolist() for name, cells in changes.items()}
    bulk.insert(connection, table, columns, add=changes.keys())
    fewer = Cells.count(np.concatenate([cells.keys[cells.values < 0] for cells in changes.values()]))
    emptied = " AND ".join(f"{name} = 0" for name in changes)
    bulk.delete_rows(connection, table, {row: fewer.rows.tolist(), column: fewer.columns.tolist()}, emptied)

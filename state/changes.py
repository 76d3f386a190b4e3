"""Posts as ids, and the record of those that were removed, which is kept until the model has read it."""

from typing import Any

import msgspec
import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from ..model.posts import PostIds
from ..model.ragged import Ragged
from . import bulk
from .codec import decode_arrays, encode_arrays
from .schema import posts, removals
from .status import last_post


def removed_since(connection: Connection, batch: int) -> PostIds:
    """The posts that were there at `batch` and have gone since."""
    parts = []
    for data in connection.scalars(select(removals.c.data).where(removals.c.batch > batch)):
        numbers, fingerprints, word_counts, words, hashtag_counts, hashtags = decode_arrays(data)
        parts.append(
            PostIds(
                numbers,
                fingerprints,
                Ragged.from_lengths(word_counts, words.astype(np.int32)),
                Ragged.from_lengths(hashtag_counts, hashtags.astype(np.int32)),
            )
        )
    removed = PostIds.concatenate(parts)
    order = removed.numbers.argsort()
    return removed.take(order[removed.numbers[order] <= last_post(connection, batch)])


def read_ids(connection: Connection, condition: ColumnElement[Any], limit: int | None = None) -> PostIds:
    """They come as one row: SQLite's driver takes the GIL for each, and ingestion would wait on it."""
    wanted = select(posts.c.number, posts.c.fingerprint, posts.c.words, posts.c.hashtags)
    found = wanted.where(condition).order_by(posts.c.number).limit(limit).subquery().c
    sizes = func.length(found.words), func.length(found.hashtags)
    listed = [bulk.as_json(connection, column) for column in (found.number, found.fingerprint, *sizes)]
    joined = [bulk.as_hex(connection, column) for column in (found.words, found.hashtags)]
    *lists, words, hashtags = connection.execute(select(*listed, *joined)).one()
    numbers, fingerprints, word_sizes, hashtag_sizes = (
        np.array(msgspec.json.decode(text or "[]"), np.int64) for text in lists
    )
    return PostIds(
        numbers,
        fingerprints,
        Ragged.from_bytes(word_sizes, bytes.fromhex(words or "")),
        Ragged.from_bytes(hashtag_sizes, bytes.fromhex(hashtags or "")),
    )


def record_removals(connection: Connection, batch: int, removed: PostIds) -> None:
    if len(removed):
        words, hashtags = removed.words, removed.hashtags
        arrays = [removed.numbers, removed.fingerprints, words.lengths, words.values]
        data = encode_arrays([*arrays, hashtags.lengths, hashtags.values])
        connection.execute(insert(removals), {"batch": batch, "data": data})


def forget_removals(connection: Connection, batch: int) -> None:
    """For the transaction that publishes a model which has read up to `batch`."""
    connection.execute(delete(removals).where(removals.c.batch <= batch))

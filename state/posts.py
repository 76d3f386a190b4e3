"""The rows of posts."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, select

from ..model.batch import MicroBatch
from ..model.identity import Version
from ..model.posts import PostIds
from ..model.ragged import Ragged
from ..model.tally import Footprints
from . import bulk
from .schema import posts

_FROM_RECORD = ("id", "platform", "edited_at", "author", "language", "alias", "text")


def versions(connection: Connection, condition: ColumnElement[Any]) -> list[Version]:
    found = select(*(posts.c[name] for name in Version._fields)).where(condition)
    return list(map(Version._make, bulk.rows_of(connection, found)))


def with_ids(connection: Connection, ids: Sequence[str]) -> list[Version]:
    return versions(connection, bulk.among(connection, posts.c.id, ids)) if ids else []


def rivals(connection: Connection, batch: MicroBatch) -> list[Version]:
    """The stored posts that bear on the batch's admission. A rounded id may have any number of others."""
    arriving = batch.events.posts
    same_id = bulk.among(connection, posts.c.id, [post.id for post in arriving])
    firsts = connection.scalars(
        select(func.min(posts.c.number)).where(same_id).group_by(posts.c.id, posts.c.platform)
    ).all()
    if not firsts:
        return []
    # As a sum, the hash only filters: seeking every pair of an id and a hash would be quadratic.
    same_text = same_id & bulk.among(connection, posts.c.text_hash + 0, batch.analysis.text_hashes)
    edited = [post.id for post in arriving if post.edited_at is not None]
    return (
        versions(connection, numbered(connection, firsts))
        + versions(connection, same_text)
        + with_ids(connection, edited)
    )


def numbered(connection: Connection, numbers: Sequence[int]) -> ColumnElement[bool]:
    return bulk.among(connection, posts.c.number, numbers)


def footprints(connection: Connection, condition: ColumnElement[Any], limit: int | None = None) -> Footprints:
    """Those of the posts that meet the condition, by ascending number."""
    wanted = posts.c["number", "fingerprint", "created_at", "words", "hashtags", "spellings", "terms"]
    numbers, fingerprints, created_at, *blobs = bulk.columns_of(
        connection, select(*wanted).where(condition).order_by(posts.c.number).limit(limit)
    )
    words, hashtags, spellings, terms = map(Ragged.from_blobs, blobs)
    ids = PostIds(np.array(numbers, np.int64), np.array(fingerprints, np.int64), words, hashtags)
    return Footprints(ids, spellings, terms, np.array(created_at, np.float64))


def insert(connection: Connection, batch: MicroBatch, rows: Sequence[int], added: Footprints) -> None:
    """Store these rows of the batch, whose footprints are `added`."""
    chosen = [batch.events.posts[row] for row in rows]
    columns: dict[str, Sequence[Any]] = {
        "number": added.ids.numbers.tolist(),
        "text_hash": [batch.analysis.text_hashes[row] for row in rows],
        "created_at": added.created_at.tolist(),
        "arrived_at": [batch.arrived_at] * len(rows),
        "fingerprint": added.ids.fingerprints.tolist(),
        "hashtags": added.ids.hashtags.blobs(),
        "spellings": added.spellings.blobs(),
        "words": added.ids.words.blobs(),
        "terms": added.terms.blobs(),
        "concepts": [batch.analysis.concepts[row] for row in rows],
    }
    for name in _FROM_RECORD:
        values = list(map(attrgetter(name), chosen))
        if values.count(None) < len(values):
            columns[name] = values
    bulk.insert(connection, posts, columns)


def erase(connection: Connection, numbers: Sequence[int]) -> None:
    if numbers:
        connection.execute(delete(posts).where(numbered(connection, numbers)))

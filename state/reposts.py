"""Reposts. Each hangs on the stored post that it repeats, and adds to the volume of that post's hashtags."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, or_, select

from ..model.batch import Events, MicroBatch, clamp
from ..model.identity import EXPIRED_REPOST, Key, is_deleted
from ..model.ragged import Ragged
from ..model.tally import Echoes
from . import bulk, posts, schema, tombstones
from .schema import reposts


class Link(NamedTuple):
    """A repost, with the post that it repeats."""

    id: str
    platform: str
    alias: str | None
    created_at: float
    original_id: str
    original_hash: int


def detach(
    connection: Connection, events: Events, removed: Sequence[int], superseded: Collection[int]
) -> tuple[Echoes, list[Link]]:
    """Remove the reposts that were deleted and those of removed posts.

    Returns what they had added, and the ones that now belong to the edit of their original.
    """
    keys = tombstones.delete_keys(events)
    if not (keys or removed):
        return _echoes([], []), []
    ids = [repost_id for _, repost_id, _ in keys]
    found = _joined(
        connection,
        or_(
            bulk.among(connection, reposts.c.post, removed),
            bulk.among(connection, reposts.c.id, ids),
            bulk.among(connection, reposts.c.alias, ids),
        ),
    )
    gone, blobs, orphans = [], [], []
    removed_set = set(removed)
    for link, number, hashtags in found:
        deleted = is_deleted(link.platform, (link.id, link.alias), keys)
        if deleted or number in removed_set:
            gone.append(link)
            blobs.append(hashtags)
            if number in superseded and not deleted:
                orphans.append(link)
    bulk.delete_rows(
        connection, reposts, {"id": [r.id for r in gone], "platform": [r.platform for r in gone]}
    )
    return _echoes(gone, blobs), orphans


def fresh(connection: Connection, batch: MicroBatch, barred: Collection[Key]) -> list[Link]:
    """The batch's reposts that are neither known, deleted nor expired."""
    events = batch.events
    if not events.reposts:
        return []
    ids = bulk.among(connection, reposts.c.id, [repost.id for repost in events.reposts])
    known = set(bulk.rows_of(connection, select(reposts.c.platform, reposts.c.id).where(ids)))
    links = []
    for repost, row in zip(events.reposts, events.original_rows, strict=True):
        platform = repost.original.platform
        text_hash = batch.analysis.text_hashes[row]
        gone = (platform, repost.id, EXPIRED_REPOST) in barred or is_deleted(
            platform, (repost.id, repost.alias), barred
        )
        if (platform, repost.id) not in known and not gone:
            known.add((platform, repost.id))
            created_at = clamp(repost.created_at, batch.arrived_at)
            links.append(Link(repost.id, platform, repost.alias, created_at, repost.original.id, text_hash))
    return links


def attach(connection: Connection, links: Sequence[Link]) -> Echoes:
    """Store the reposts whose original stands, in the same text or else another. Returns what they add."""
    if not links:
        return _echoes([], [])
    standing: dict[tuple[str, str, int | None], int] = {}
    for version in posts.with_ids(connection, list({link.original_id for link in links})):
        for text_hash in (version.text_hash, None):
            standing[version.platform, version.id, text_hash] = version.number
    kept, numbers = [], []
    for link in links:
        original = (link.platform, link.original_id)
        if number := standing.get((*original, link.original_hash)) or standing.get((*original, None)):
            kept.append(link)
            numbers.append(number)
    columns = {
        name: [getattr(link, name) for link in kept] for name in ("id", "platform", "alias", "created_at")
    }
    bulk.insert(connection, reposts, {**columns, "post": numbers})
    originals = select(schema.posts.c.number, schema.posts.c.hashtags).where(
        posts.numbered(connection, numbers)
    )
    hashtags = dict(bulk.rows_of(connection, originals))
    return _echoes(kept, [hashtags[number] for number in numbers])


def echoes(connection: Connection, condition: ColumnElement[Any]) -> Echoes:
    """What the stored reposts that meet the condition have added."""
    found = _joined(connection, condition)
    return _echoes([link for link, _, _ in found], [hashtags for _, _, hashtags in found])


def _joined(connection: Connection, condition: ColumnElement[Any]) -> list[tuple[Link, int, bytes]]:
    original = schema.posts
    found = select(
        *reposts.c["id", "platform", "alias", "created_at"],
        *original.c["id", "text_hash", "number", "hashtags"],
    ).join_from(reposts, original, original.c.number == reposts.c.post)
    return [(Link._make(row[:6]), row[6], row[7]) for row in bulk.rows_of(connection, found.where(condition))]


def _echoes(links: Sequence[Link], hashtags: Sequence[bytes]) -> Echoes:
    return Echoes(Ragged.from_blobs(hashtags), np.array([link.created_at for link in links], np.float64))

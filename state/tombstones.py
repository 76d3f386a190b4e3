"""Deletes: which stored posts must go, and which keys may not come back."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, or_, select

from ..model.batch import Events
from ..model.identity import ANY_TEXT, Key, Version, is_deleted
from . import bulk, posts, schema
from .schema import deleted_authors, tombstones


def delete_keys(events: Events) -> set[Key]:
    return {(record.platform, record.id, ANY_TEXT) for record in events.deletes}


def bury(connection: Connection, keys: Iterable[Key], now: float) -> None:
    if rows := sorted(keys):
        platforms, ids, hashes = zip(*rows, strict=True)
        columns = {"id": ids, "platform": platforms, "text_hash": hashes, "at": [now] * len(rows)}
        bulk.insert(connection, tombstones, columns, ignore=True)


def apply_deletes(connection: Connection, events: Events, now: float) -> list[Version]:
    """Record the batch's deletes, and return the stored posts that they name."""
    table = schema.posts
    doomed: dict[int, Version] = {}
    if keys := delete_keys(events):
        ids = [post_id for _, post_id, _ in keys]
        named = or_(bulk.among(connection, table.c.id, ids), bulk.among(connection, table.c.alias, ids))
        found = select(table.c.alias, *table.c[Version._fields]).where(named)
        for alias, *fields in bulk.rows_of(connection, found):
            version = Version._make(fields)
            if is_deleted(version.platform, (version.id, alias), keys):
                doomed[version.number] = version
    for record in events.deleted_authors:
        row = {"author": [record.author], "platform": [record.platform], "at": [now]}
        bulk.insert(connection, deleted_authors, row, ignore=True)
        theirs = (table.c.author == record.author) & (table.c.platform == record.platform)
        doomed |= {version.number: version for version in posts.versions(connection, theirs)}
    bury(connection, keys | {(version.platform, version.id, ANY_TEXT) for version in doomed.values()}, now)
    return list(doomed.values())


def covering(connection: Connection, ids: Sequence[str]) -> set[Key]:
    if not ids or connection.scalar(select(tombstones.c.at).limit(1)) is None:
        return set()
    found = select(*tombstones.c["platform", "id", "text_hash"])
    return set(bulk.rows_of(connection, found.where(bulk.among(connection, tombstones.c.id, ids))))


def gone_authors(connection: Connection, authors: Sequence[str]) -> set[tuple[str, str]]:
    if not authors:
        return set()
    found = select(*deleted_authors.c["platform", "author"])
    return set(
        bulk.rows_of(connection, found.where(bulk.among(connection, deleted_authors.c.author, authors)))
    )

"""Expiry: which posts are too old, and how long their keys are kept."""

from sqlalchemy import Connection, delete, func, select

from ..model.identity import EXPIRED_REPOST, Version
from . import bulk, posts, schema, tombstones
from .store import Store

KEY_HORIZON_SECONDS = 30 * 86_400
"""A delete's tombstone lasts this long, or as long as posts do if that is longer."""

EXPIRED_KEY_SECONDS = 86_400
"""The same for the key of an expired post. Every post leaves one, so it has to be short."""

EXPIRED_A_BATCH = 10_000


def is_due(store: Store, before: float) -> bool:
    oldest = select(schema.posts.c.arrived_at).order_by(schema.posts.c.number).limit(1)
    with store.connect() as connection:
        arrived_at = connection.scalar(oldest)
    return arrived_at is not None and arrived_at < before


def expire(connection: Connection, before: float, now: float) -> list[Version]:
    """The oldest posts that arrived before this time. The other records of that age go at once."""
    table = schema.posts
    oldest = (
        select(*table.c["number", "arrived_at"]).order_by(table.c.number).limit(EXPIRED_A_BATCH).subquery()
    )
    too_old = select(oldest.c.number).where(oldest.c.arrived_at < before)
    expired = posts.versions(connection, table.c.number.in_(too_old))
    # Dated back, so that the one sweep below removes them at their own horizon.
    dated = now - max(now - before, KEY_HORIZON_SECONDS) + max(now - before, EXPIRED_KEY_SECONDS)
    tombstones.bury(connection, ((v.platform, v.id, v.text_hash) for v in expired), dated)
    echoes = select(*schema.reposts.c["platform", "id"]).where(schema.reposts.c.post.in_(too_old))
    tombstones.bury(connection, ((*key, EXPIRED_REPOST) for key in bulk.rows_of(connection, echoes)), dated)

    for keys in (schema.tombstones, schema.deleted_authors):
        connection.execute(delete(keys).where(keys.c.at < min(before, now - KEY_HORIZON_SECONDS)))
    for faults in (schema.rejected, schema.gaps):
        connection.execute(delete(faults).where(faults.c.at < before))
    read = connection.scalar(select(func.max(schema.model_versions.c.last_batch))) or 0
    batches = schema.batches.c
    first_kept = select(func.min(batches.number)).where(batches.arrived_at >= before).scalar_subquery()
    connection.execute(delete(schema.batches).where(batches.number < first_kept, batches.number < read))
    return expired

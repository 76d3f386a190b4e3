"""The state of a store at a glance."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Table, func, select

from ..model.embedding.settings import EmbeddingSettings
from . import outbox, schema
from .store import read_head


@dataclass(frozen=True, slots=True)
class Status:
    posts: int
    reposts: int
    duplicates: int
    """Posts and reposts that changed nothing: known already, superseded, or deleted before they came."""
    deleted: int
    expired: int
    rejected: int
    gaps: int
    hashtags: int
    words: int
    batches: int
    last_batch_at: datetime | None
    undelivered: int
    """Enriched records that wait in the outbox."""
    model_version: int
    """0 before the first refresh."""
    model_published_at: datetime | None
    model_batches_behind: int
    """0 unless posts have come or gone since the last refresh."""
    model: dict[str, Any]
    """The sizes and timings of the last refresh."""
    positions: dict[str, str]


def model_version(connection: Connection) -> int:
    return connection.scalar(select(func.max(schema.model_versions.c.version))) or 0


def latest_model(connection: Connection) -> Row[Any] | None:
    versions = schema.model_versions
    return connection.execute(select(versions).order_by(versions.c.version.desc()).limit(1)).first()


def model_settings(connection: Connection) -> EmbeddingSettings | None:
    model = latest_model(connection)
    return msgspec.json.decode(model.settings, type=EmbeddingSettings) if model else None


def last_post(connection: Connection, batch: int) -> int:
    """The highest post number that had been given out when `batch` was committed."""
    batches = schema.batches.c
    latest = select(batches.last_post).where(batches.number <= batch).order_by(batches.number.desc())
    return connection.scalar(latest.limit(1)) or 0


def has_changed(connection: Connection, since: int) -> bool:
    """Whether the batches after `since` added or removed any post."""
    removal = select(schema.removals.c.batch).where(schema.removals.c.batch > since).limit(1)
    return (
        read_head(connection).last_post > last_post(connection, since)
        or connection.scalar(removal) is not None
    )


def read_status(connection: Connection) -> Status:
    def rows(table: Table) -> int:
        return connection.execute(select(func.count()).select_from(table)).scalar_one()

    head, model = read_head(connection), latest_model(connection)
    read = model.last_batch if model else 0
    last_batch = select(schema.batches.c.arrived_at).where(schema.batches.c.number == head.batch)
    positions = select(*schema.positions.c["partition", "position"]).order_by(schema.positions.c.partition)
    return Status(
        posts=head.posts,
        reposts=head.reposts,
        duplicates=head.duplicates,
        deleted=head.deleted,
        expired=head.expired,
        rejected=rows(schema.rejected),
        gaps=rows(schema.gaps),
        hashtags=rows(schema.hashtags),
        words=rows(schema.words),
        batches=head.batch,
        last_batch_at=_moment(connection.scalar(last_batch)),
        undelivered=outbox.waiting(connection),
        model_version=model.version if model else 0,
        model_published_at=_moment(model.published_at if model else None),
        model_batches_behind=head.batch - read if has_changed(connection, read) else 0,
        model=msgspec.json.decode(model.summary) if model else {},
        positions={row.partition: row.position for row in connection.execute(positions)},
    )


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(round(seconds), UTC)

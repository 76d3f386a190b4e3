"""Rejected records, and gaps in the stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from sqlalchemy import Connection, delete, select

from ..model.records import Gap, Rejected
from . import bulk
from .schema import gaps, rejected


@dataclass(frozen=True, slots=True)
class StoredRejection:
    digest: int
    at: float
    record: Rejected


def record_rejected(connection: Connection, batch: int, records: Sequence[Rejected], now: float) -> None:
    columns = {"digest": list(map(_digest, records))} | _placed(batch, len(records), now)
    columns |= {name: [getattr(record, name) for record in records] for name in Rejected.__struct_fields__}
    bulk.insert(connection, rejected, columns, ignore=True)


def record_gaps(connection: Connection, batch: int, records: Sequence[Gap], now: float) -> None:
    columns = {name: [getattr(record, name) for record in records] for name in Gap.__struct_fields__}
    bulk.insert(connection, gaps, _placed(batch, len(records), now) | columns)


def list_rejected(connection: Connection, limit: int | None = None) -> list[StoredRejection]:
    """Oldest first."""
    found = select(rejected).order_by(rejected.c.batch, rejected.c.place).limit(limit)
    return [
        StoredRejection(row.digest, row.at, Rejected(row.position, row.reason, row.payload))
        for row in connection.execute(found)
    ]


def clear_rejected(connection: Connection, digests: Sequence[int]) -> None:
    if digests:
        connection.execute(delete(rejected).where(bulk.among(connection, rejected.c.digest, digests)))


def erase_rejected(connection: Connection, post_ids: Sequence[str]) -> None:
    """A deleted post's text may not stay behind in a record that could not be read."""
    if post_ids:
        connection.execute(delete(rejected).where(bulk.among(connection, rejected.c.id, post_ids)))


def _digest(record: Rejected) -> int:
    digest = blake2b(record.position.encode() + b"\0" + record.payload, digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def _placed(batch: int, count: int, now: float) -> dict[str, Sequence[object]]:
    return {"batch": [batch] * count, "place": list(range(count)), "at": [now] * count}

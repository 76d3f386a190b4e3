"""Output that was committed with its batch, and waits for the sink's acknowledgement."""

from collections.abc import Sequence

import msgspec
import zstandard
from sqlalchemy import Connection, delete, func, insert, select

from .schema import outbox

Message = tuple[str, bytes]
"""A key and a JSON value."""


def put(connection: Connection, batch: int, messages: Sequence[Message]) -> None:
    if messages:
        data = zstandard.compress(msgspec.msgpack.encode(messages), 1)
        connection.execute(insert(outbox), {"batch": batch, "messages": len(messages), "data": data})


def oldest(connection: Connection) -> tuple[int, list[Message]] | None:
    """The first batch that waits, with its messages."""
    row = connection.execute(select(outbox.c.batch, outbox.c.data).order_by(outbox.c.batch).limit(1)).first()
    if row is None:
        return None
    return row.batch, msgspec.msgpack.decode(zstandard.decompress(row.data), type=list[Message])


def clear(connection: Connection, batch: int) -> None:
    connection.execute(delete(outbox).where(outbox.c.batch == batch))


def waiting(connection: Connection) -> int:
    """The number of messages."""
    return int(connection.scalar(select(func.sum(outbox.c.messages))) or 0)

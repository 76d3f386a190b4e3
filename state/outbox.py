"""Output that was committed with its batch, and waits for the sink's acknowledgement."""

from collections.abc import Sequence
from itertools import chain

import msgspec
import zstandard
from sqlalchemy import Connection, delete, func, insert, select

from .schema import outbox

Message = tuple[str, bytes]
"""A key and a JSON value."""

_MOST_BATCHES, _FEW_MESSAGES = 100, 10_000
_decoder = msgspec.msgpack.Decoder(list[Message])


def put(connection: Connection, batch: int, messages: Sequence[Message]) -> None:
    if messages:
        data = zstandard.compress(msgspec.msgpack.encode(messages), 1)
        connection.execute(insert(outbox), {"batch": batch, "messages": len(messages), "data": data})


def oldest(connection: Connection) -> tuple[list[int], list[Message]] | None:
    """The first batches that wait, with their messages: one, and more while they come to few messages."""
    sizes = select(outbox.c.batch, outbox.c.messages).order_by(outbox.c.batch).limit(_MOST_BATCHES)
    batches, total = [], 0
    for batch, size in connection.execute(sizes).all():
        total += size
        if not batches or total <= _FEW_MESSAGES:
            batches.append(batch)
    if not batches:
        return None
    found = select(outbox.c.data).where(outbox.c.batch.in_(batches)).order_by(outbox.c.batch)
    parts = (_decoder.decode(zstandard.decompress(data)) for data in connection.scalars(found))
    return batches, list(chain.from_iterable(parts))


def clear(connection: Connection, batches: Sequence[int]) -> None:
    connection.execute(delete(outbox).where(outbox.c.batch.in_(batches)))


def waiting(connection: Connection) -> int:
    """The number of messages."""
    return int(connection.scalar(select(func.sum(outbox.c.messages))) or 0)

"""How far each partition of a source has been read. The store is the authority on this."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from ..model.errors import TagtideError
from ..model.records import Move
from . import bulk
from .schema import positions
from .store import Store


class PositionConflict(TagtideError):
    """Another worker has moved on in a partition, so this batch was not committed."""


def stored_position(store: Store, partition: str) -> str | None:
    with store.connect() as connection:
        return connection.scalar(select(positions.c.position).where(positions.c.partition == partition))


def advance(connection: Connection, moves: Sequence[Move], now: float) -> None:
    """Compare and set, under the head's lock."""
    if not moves:
        return
    named = bulk.among(connection, positions.c.partition, [move.partition for move in moves])
    held = dict(bulk.rows_of(connection, select(positions.c.partition, positions.c.position).where(named)))
    for move in moves:
        if held.get(move.partition) != move.before:
            raise PositionConflict(f"another reader has moved the position of {move.partition}")
        held[move.partition] = move.after
    columns = {"partition": list(held), "position": list(held.values()), "updated_at": [now] * len(held)}
    bulk.insert(connection, positions, columns, replace=("position", "updated_at"))

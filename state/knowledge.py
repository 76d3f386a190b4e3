"""The imported knowledge base, stored as the chunks of its arrays."""

from contextlib import suppress

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from ..model.errors import TagtideError
from ..model.knowledge import archive
from ..model.knowledge.base import KnowledgeBase
from . import schema
from .store import Store, lock_head, read_head

CHUNK_BYTES = 4 << 20
_LAYOUT = "layout"

_parts = schema.knowledge_parts


def load_base(store: Store) -> KnowledgeBase:
    """The imported base, or the built-in one."""
    with store.read() as connection:
        return read_base(connection, read_head(connection).knowledge)


def read_base(connection: Connection, number: int) -> KnowledgeBase:
    if not number:
        return KnowledgeBase.builtin()
    data = select(_parts.c.data).where(_parts.c.base == number)
    parts = archive.allocate(connection.execute(data.where(_parts.c.name == _LAYOUT)).scalar_one())
    for name, part in parts.items():
        target = archive.raw(part)
        for chunk, at in enumerate(range(0, len(target), CHUNK_BYTES)):
            blob = connection.execute(data.where(_parts.c.name == name, _parts.c.chunk == chunk)).scalar_one()
            target[at : at + CHUNK_BYTES] = np.frombuffer(blob, np.uint8)
    return archive.from_parts(KnowledgeBase, parts)


def install_base(store: Store, base: KnowledgeBase, replaces: int) -> None:
    """Write it in short transactions that no reader sees, then put it in force in one."""
    parts = archive.to_parts(base)
    with store.write() as connection:
        lock_head(connection)
        number = (connection.scalar(select(func.max(_parts.c.base))) or 0) + 1
        _write(connection, number, _LAYOUT, 0, archive.layout(parts))
    try:
        for name, part in parts.items():
            data = archive.raw(part)
            for chunk, at in enumerate(range(0, len(data), CHUNK_BYTES)):
                with store.write() as connection:
                    _write(connection, number, name, chunk, data[at : at + CHUNK_BYTES].tobytes())
        with store.write() as connection:
            current = lock_head(connection).knowledge
            if current != replaces or connection.scalar(select(func.max(_parts.c.base))) != number:
                raise TagtideError("another import into this store began meanwhile: run one at a time")
            connection.execute(update(schema.head).values(knowledge=number))
    except BaseException:
        with suppress(TagtideError):  # the next import clears what a failed store keeps
            _erase(store, _parts.c.base == number)
        raise
    _erase(store, _parts.c.base < number)


def reset_base(store: Store) -> None:
    """Go back to the built-in base."""
    with store.write() as connection:
        number = lock_head(connection).knowledge
        connection.execute(update(schema.head).values(knowledge=0))
    _erase(store, _parts.c.base <= number)


def _write(connection: Connection, number: int, name: str, chunk: int, data: bytes) -> None:
    connection.execute(insert(_parts), {"base": number, "name": name, "chunk": chunk, "data": data})


def _erase(store: Store, which: ColumnElement[bool]) -> None:
    """Never the base in force. Layouts stay, so that no number ever names a second base."""
    key = (_parts.c.base, _parts.c.name, _parts.c.chunk)
    in_force = select(schema.head.c.knowledge).scalar_subquery()
    with store.read() as connection:
        found = connection.execute(
            select(*key).where(which, _parts.c.name != _LAYOUT, _parts.c.base != in_force)
        ).all()
    for row in found:
        with store.write() as connection:
            connection.execute(
                delete(_parts).where(*(column == value for column, value in zip(key, row, strict=True)))
            )

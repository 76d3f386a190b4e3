"""The imported knowledge base, stored as the chunks of its arrays."""

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select, update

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

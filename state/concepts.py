"""What questions about concepts read from the store."""

import time
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, event, select

from ..model.cells import Cells, pack
from ..model.ragged import Array
from . import schema, segments
from .schema import hashtag_posts, posts
from .store import Store
from .vocabulary import ids_of

RECHECK_SECONDS = 0.05

_STAMP = "SELECT batch, knowledge, (SELECT max(version) FROM model_versions) FROM head"


def read_stamp(connection: Connection) -> tuple[int, int, int]:
    """The last batch, the knowledge base and the model version: all that can change a text's concepts."""
    batch, knowledge, version = connection.exec_driver_sql(_STAMP).one()
    return batch, knowledge, version or 0


class StampWatch:
    """Spares most readings of the stamp, which cost as much as ranking a text.

    Any use of the store by this process is noticed at once, and another's within `RECHECK_SECONDS`.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamp = (0, 0, 0)
        self._due = 0.0
        for engine in {store.engine, store.writer}:
            event.listen(engine, "checkin", self._expire)

    def stamp(self) -> tuple[int, int, int]:
        if (now := time.monotonic()) >= self._due:
            with self._store.connect() as connection:
                self._stamp = read_stamp(connection)
            self._due = now + RECHECK_SECONDS
        return self._stamp

    def _expire(self, *_connection: object) -> None:
        self._due = 0.0


def pairs_among(connection: Connection, names: Sequence[str], ids: Array) -> Cells:
    """The term-term counts between these different terms only, under the given ids."""
    stored = ids_of(connection, schema.terms, names)
    renumbered = np.full(max(stored.values(), default=0) + 2, -1)
    renumbered[[stored.get(name, -1) for name in names]] = ids
    renumbered[-1] = -1
    cells = segments.read_rows(connection, segments.Relation.TERM_TERM, list(stored.values()))
    first, second = renumbered[cells.rows], renumbered.take(cells.columns, mode="clip")
    keys = pack(np.minimum(first, second), np.maximum(first, second))
    return Cells.gather(keys[second >= 0], cells.values[second >= 0])


def latest_concepts(connection: Connection, hashtag_ids: Sequence[int], limit: int) -> list[tuple[int, str]]:
    """The fingerprint and the JSON of concept scores of each of these hashtags' latest posts."""
    numbers = select(hashtag_posts.c.post).where(hashtag_posts.c.hashtag_id.in_(hashtag_ids))
    numbers = numbers.order_by(hashtag_posts.c.post.desc()).limit(limit)
    found = select(posts.c.fingerprint, posts.c.concepts).where(posts.c.number.in_(numbers))
    return [(row[0], row[1]) for row in connection.execute(found.order_by(posts.c.number))]

"""The stored posts, as the model asks for those that it does not hold in memory."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, func, select

from ..model.cells import distinct
from ..model.embedding.table import locate
from ..model.posts import PostIds
from ..model.ragged import Array
from . import bulk, schema
from .changes import added_since, read_ids
from .schema import hashtag_posts, posts

_CHUNK = 20_000


class StoredPosts:
    """One snapshot of them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def uses(self, hashtags: Array) -> Array:
        table = schema.hashtags.c
        wanted = select(table.id, table.uses).where(bulk.among(self._connection, table.id, hashtags.tolist()))
        ids, counts = bulk.columns_of(self._connection, wanted)
        uses = np.zeros(len(hashtags), np.int64)
        uses[locate(hashtags, np.array(ids, np.int64))] = counts
        return uses

    def latest(self, hashtags: Array, limit: int) -> PostIds:
        links, few = hashtag_posts.c, self.uses(hashtags) <= limit
        whole = select(links.post).where(
            bulk.among(self._connection, links.hashtag_id, hashtags[few].tolist())
        )
        numbers = list(bulk.columns_of(self._connection, whole)[0])
        for hashtag in hashtags[~few].tolist():
            last = select(links.post).where(links.hashtag_id == hashtag).order_by(links.post.desc())
            numbers += self._connection.scalars(last.limit(limit))
        return self.numbered(np.array(numbers, np.int64))

    def numbered(self, numbers: Array) -> PostIds:
        """Those of these posts that still exist, each once."""
        numbers = distinct(numbers)
        chunks = (numbers[start : start + _CHUNK].tolist() for start in range(0, len(numbers), _CHUNK))
        return PostIds.concatenate(
            [
                read_ids(self._connection, bulk.among(self._connection, posts.c.number, chunk))
                for chunk in chunks
            ]
        )

    def keyed(self) -> Iterator[tuple[list[str], PostIds]]:
        """Every post with its id. Where posts share an id, each has `#` and its number in the store added."""
        connection = self._connection
        shared = set(connection.scalars(select(posts.c.id).group_by(posts.c.id).having(func.count() > 1)))
        for chunk in added_since(connection, 0, _CHUNK):
            within = posts.c.number.between(int(chunk.numbers[0]), int(chunk.numbers[-1]))
            rows = bulk.rows_of(
                connection, select(posts.c.id, posts.c.number).where(within).order_by(posts.c.number)
            )
            yield [f"{id}#{number}" if id in shared else id for id, number in rows], chunk

"""The stored posts, as the model asks for those that it does not hold in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, func, select

from ..model.cells import distinct
from ..model.embedding.table import locate
from ..model.posts import PostIds
from ..model.ragged import Array
from . import bulk, schema
from .changes import read_ids
from .schema import hashtag_posts, posts

_CHUNK = 20_000


@dataclass(frozen=True, slots=True)
class Later:
    """Changes that a reader is not to see: the posts after `last_post` came, and those in `gone` went."""

    last_post: int
    gone: PostIds


_NOTHING_LATER = Later(2**63 - 1, PostIds.concatenate([]))


def in_chunks(numbers: Array) -> Iterator[Array]:
    """Each once, ascending."""
    numbers = distinct(numbers)
    return (numbers[start : start + _CHUNK] for start in range(0, len(numbers), _CHUNK))


class StoredPosts:
    """One snapshot of them. Hashtags are given in ascending order."""

    def __init__(self, connection: Connection, later: Later = _NOTHING_LATER) -> None:
        self._connection = connection
        self._last, self._gone = later.last_post, later.gone

    def uses(self, hashtags: Array) -> Array:
        table, links = schema.hashtags.c, hashtag_posts.c
        later = select(func.count()).where(links.hashtag_id == table.id, links.post > self._last)
        wanted = select(table.id, table.uses - later.scalar_subquery())
        ids, counts = bulk.columns_of(
            self._connection, wanted.where(bulk.among(self._connection, table.id, hashtags.tolist()))
        )
        owners = locate(hashtags, self._gone.hashtags.values)
        uses = np.bincount(owners[owners >= 0], minlength=len(hashtags))
        uses[locate(hashtags, np.array(ids, np.int64))] += np.array(counts, np.int64)
        return uses

    def latest(self, hashtags: Array, limit: int) -> PostIds:
        return self.numbered(self.latest_numbers(hashtags, limit))

    def latest_numbers(self, hashtags: Array, limit: int) -> Array:
        links, few = hashtag_posts.c, self.uses(hashtags) <= limit
        linked = select(links.post).where(links.post <= self._last)
        whole = linked.where(bulk.among(self._connection, links.hashtag_id, hashtags[few].tolist()))
        numbers = list(bulk.columns_of(self._connection, whole)[0])
        owners = self._gone.hashtags.values
        gone = self._gone.numbers[self._gone.hashtags.rows]
        numbers += gone[locate(hashtags[few], owners) >= 0].tolist()
        for hashtag in hashtags[~few].tolist():
            last = linked.where(links.hashtag_id == hashtag).order_by(links.post.desc()).limit(limit)
            numbers += sorted([*self._connection.scalars(last), *gone[owners == hashtag].tolist()])[-limit:]
        return np.array(numbers, np.int64)

    def numbered(self, numbers: Array) -> PostIds:
        """Those of these posts that exist, each once."""
        found = [
            read_ids(self._connection, bulk.among(self._connection, posts.c.number, chunk.tolist()))
            for chunk in in_chunks(numbers)
        ]
        rows = locate(self._gone.numbers, distinct(numbers))
        return PostIds.concatenate(found).joined(self._gone.take(rows[rows >= 0]))

    def after(self, number: int, limit: int) -> PostIds:
        """The first `limit` of those with higher numbers."""
        found = read_ids(self._connection, posts.c.number.between(number + 1, self._last), limit)
        found = found.joined(self._gone.take(np.flatnonzero(self._gone.numbers > number)[:limit]))
        return found if len(found) <= limit else found.take(np.arange(limit))

    def keyed(self) -> Iterator[tuple[list[str], PostIds]]:
        """Every post with its id. Where posts share an id, each has `#` and its number in the store added."""
        connection = self._connection
        shared = set(connection.scalars(select(posts.c.id).group_by(posts.c.id).having(func.count() > 1)))
        last = 0
        while len(chunk := self.after(last, _CHUNK)):
            last = int(chunk.numbers[-1])
            within = posts.c.number.between(int(chunk.numbers[0]), last)
            rows = bulk.rows_of(
                connection, select(posts.c.id, posts.c.number).where(within).order_by(posts.c.number)
            )
            yield [f"{id}#{number}" if id in shared else id for id, number in rows], chunk

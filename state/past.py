"""The posts as they were at one batch, read in many short snapshots while later batches commit.

One long snapshot would keep the database from reusing its log. Instead, posts that came later are left out by
their numbers, and those that went later are put back from `removals`. These last until a model is published.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import Row

from ..model.posts import PostIds
from ..model.ragged import Array
from .archive import Later, StoredPosts, in_chunks
from .changes import removed_since
from .store import Store, read_head


class PastPosts:
    """Those that the store held when its head was `head`."""

    def __init__(self, store: Store, head: Row[Any]) -> None:
        self._store = store
        self._batch: int = head.batch  # up to which `_later` is known
        self._later = Later(head.last_post, PostIds.concatenate([]))

    def after(self, number: int, chunk: int = 50_000) -> Iterator[PostIds]:
        """Those with higher numbers, at most `chunk` at a time."""
        while True:
            with self._snapshot() as posts:
                found = posts.after(number, chunk)
            if not len(found):
                return
            yield found
            number = int(found.numbers[-1])

    def numbered(self, numbers: Array) -> PostIds:
        parts = []
        for chunk in in_chunks(numbers):
            with self._snapshot() as posts:
                parts.append(posts.numbered(chunk))
        return PostIds.concatenate(parts)

    def uses(self, hashtags: Array) -> Array:
        with self._snapshot() as posts:
            return posts.uses(hashtags)

    def latest(self, hashtags: Array, limit: int) -> PostIds:
        with self._snapshot() as posts:
            numbers = posts.latest_numbers(hashtags, limit)
        return self.numbered(numbers)

    @contextmanager
    def _snapshot(self) -> Iterator[StoredPosts]:
        with self._store.read() as connection:
            if (batch := read_head(connection).batch) > self._batch:
                last, gone = self._later.last_post, removed_since(connection, self._batch)
                gone = self._later.gone.joined(gone.take(np.flatnonzero(gone.numbers <= last)))
                self._batch, self._later = batch, Later(last, gone)
            yield StoredPosts(connection, self._later)

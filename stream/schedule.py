"""When the model is refreshed and segments are merged: by the clock, or at post counts."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Protocol

from ..model.embedding.settings import EmbeddingSettings
from ..model.errors import Unavailable
from ..model.posts import PostIds
from ..model.vectors import Vectors
from ..state import segments
from ..state.leases import Lease
from ..state.status import model_version
from ..state.store import Store, read_head
from ..state.versions import load_vectors
from .background import Job
from .drift import DriftWatch
from .refresh import Refresher

log = logging.getLogger("tagtide")

Model = tuple[int, Vectors | None]
"""A version, and its word vectors."""

FIRST_REFRESH_POSTS = 20_000
_STOP_WAIT_SECONDS = 5


class Schedule(Protocol):
    model: Model
    """The model that the next batch is conceptualized with."""

    def observe(self, added: PostIds) -> None:
        """These posts were just committed."""
        ...

    def finish(self) -> None:
        """The source has ended: return once the model has read all of it."""
        ...

    def close(self) -> None: ...


def stored_model(store: Store, known: Model = (0, None)) -> Model:
    with store.read() as connection:
        version = model_version(connection)
        return known if version == known[0] else (version, load_vectors(connection, "word"))


def merge_segments(store: Store) -> None:
    for relation in segments.Relation:
        segments.merge(store, relation)


class TimedSchedule:
    """Refreshes beside ingestion and never blocks it. Of several workers, the one with the lease does.

    With `every=None` this worker only takes up the models that others publish.
    """

    def __init__(self, store: Store, settings: EmbeddingSettings, every: float | None) -> None:
        self._store = store
        self._every = every
        self._refresher = Refresher(store, settings)
        self._drift = DriftWatch(self._refresher)
        self._lease = Lease(store, "refresh")
        self._leading = False
        self._drifted = False
        self._started_at = time.monotonic()  # of the last refresh
        self.model = stored_model(store)
        self._refreshing = Job("refresh", self._refresh_if_due, every=min(every or 1.0, 1.0) / 4)
        self._jobs = [self._refreshing]
        if every is not None:
            self._jobs += [
                Job("lease renewal", self._renew, every=self._lease.seconds / 5),
                Job("merge", self._merge, every=5.0),
            ]
        for job in self._jobs:
            job.start()

    @property
    def failures(self) -> int:
        return self._refreshing.failures

    def observe(self, added: PostIds) -> None:
        if self._leading and len(added) and self._drift.observe(added):
            self._drifted = True

    def finish(self) -> None:
        self._refreshing.stop()
        if self._every is not None:
            self._refresh()

    def close(self) -> None:
        """A refresh that takes longer than a few seconds is abandoned; the last version stands."""
        deadline = time.monotonic() + _STOP_WAIT_SECONDS
        for job in reversed(self._jobs):
            job.stop(max(deadline - time.monotonic(), 0))
        with suppress(Unavailable):
            self._lease.release()

    def _renew(self) -> None:
        held = False
        try:
            held = self._lease.hold()
        finally:
            if held != self._leading and self._store.shared:
                log.info("this worker %s the model", "now refreshes" if held else "no longer refreshes")
            self._leading = held

    def _merge(self) -> None:
        if self._leading:
            merge_segments(self._store)

    def _refresh_if_due(self) -> None:
        waited = time.monotonic() - self._started_at
        every = self._every or math.inf
        if self._leading and waited >= (every / 10 if self._drifted else every):
            if waited < every:
                log.info("the model's loss has drifted: refreshing early")
            self._refresh()
        self.model = stored_model(self._store, self.model)

    def _refresh(self) -> None:
        self._started_at, self._drifted = time.monotonic(), False
        if job := self._refresher.prepare():
            self.model = (job(), self._refresher.word_vectors())


class CountedSchedule:
    """Refreshes each time the store has doubled, and takes up each model when the next is due.

    Nothing depends on how long a refresh takes, so a replay is reproducible.
    """

    def __init__(self, store: Store, settings: EmbeddingSettings) -> None:
        self._store = store
        self._refresher = Refresher(store, settings)
        self._thread = ThreadPoolExecutor(1, "refresh")
        self._running: Future[Model] | None = None
        self.model = stored_model(store)
        with store.read() as connection:
            self._posts: int = read_head(connection).posts
        self._due_at = max(FIRST_REFRESH_POSTS, 2 * self._posts)

    def observe(self, added: PostIds) -> None:
        self._posts += len(added)
        merge_segments(self._store)
        if self._posts >= self._due_at:
            self._due_at = 2 * self._posts
            self._collect()
            if job := self._refresher.prepare():
                self._running = self._thread.submit(lambda: (job(), self._refresher.word_vectors()))

    def finish(self) -> None:
        self._collect()
        if job := self._refresher.prepare():
            job()

    def close(self) -> None:
        self._thread.shutdown()

    def _collect(self) -> None:
        if self._running is not None:
            running, self._running = self._running, None
            self.model = running.result()

"""When the model is refreshed and segments are merged: by the clock, or at post counts."""

import logging
import math
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..model.embedding.settings import EmbeddingSettings
from ..model.errors import Unavailable
from ..model.posts import PostIds
from ..model.vectors import Vectors
from ..state import segments
from ..state.leases import Lease
from ..state.status import latest_model, model_version
from ..state.store import Store, read_head
from ..state.versions import load_vectors
from . import drift
from .background import Job
from .child import Child
from .memory import release_freed
from .priority import Priority
from .refresh import Refresher
from .threads import started
from .training import Training

log = logging.getLogger("tagtide")

Model = tuple[int, Vectors | None]
"""A version, and its word vectors."""

FIRST_REFRESH_POSTS = 20_000
_STOP_WAIT_SECONDS = 5
_MERGE_SECONDS = 2.0
_MOST_SAMPLES = 64


@dataclass(slots=True)
class Refreshes:
    """What this process has done on a timed schedule. Other threads may read it."""

    leading: bool = False
    done: int = 0
    seconds: float = 0.0
    failures: int = 0
    pid: int | None = None
    """Of the child process that trains."""


class Schedule(Protocol):
    model: Model
    """The model that the next batch is conceptualized with."""
    refreshes: Refreshes
    reproducible: bool
    """Whether a batch waits for that model to be ready, rather than go on with the one before."""

    def observe(self, added: PostIds, behind: bool = False) -> None:
        """These posts were just committed. With `behind`, so many came at once that more must be waiting."""
        ...

    def finish(self, stop: threading.Event | None = None) -> None:
        """The source has ended: return once the model has read all of it, or sooner if `stop` is set."""
        ...

    def close(self) -> None: ...


def stored_model(store: Store, known: Model = (0, None)) -> Model:
    with store.read() as connection:
        version = model_version(connection)
        return known if version == known[0] else (version, load_vectors(connection, "word"))


def merge_segments(store: Store, add_up: segments.Adder | None = None) -> None:
    for relation in segments.Relation:
        segments.merge(store, relation, add_up)


class TimedSchedule:
    """Refreshes and merges beside ingestion. Of several workers, the one with each job's lease does it.

    Child processes do the work. They only read the store, and this process makes their writes, so one that
    starves holds no lock. With `every=None` this worker takes up the models that others publish.
    """

    def __init__(self, store: Store, settings: EmbeddingSettings, every: float | None) -> None:
        self._store = store
        self._every = every
        self.reproducible = False
        self._trainer = Child("training", partial(Training, store.location, settings))
        self._adder = Child("merging", partial(Store, store.location, create=False))
        self._samples: deque[PostIds] = deque(maxlen=_MOST_SAMPLES)  # that wait to be scored for drift
        self._refresh_lease, self._merge_lease = Lease(store, "refresh"), Lease(store, "merge")
        self._merging = self._drifted = False
        self.refreshes = Refreshes()
        self.model = stored_model(store)
        self._started_at = time.monotonic() - _model_age(store)  # of the last refresh
        self._refreshing = Job("refresh", self._refresh_if_due, every=min(every or 1.0, 1.0) / 4)
        self._jobs = [
            self._refreshing,
            Job("merging", self._merge, every=_MERGE_SECONDS),
            Job("lease renewal", self._renew, every=self._merge_lease.seconds / 5),
        ]
        for job in self._jobs:
            job.start()

    def observe(self, added: PostIds, behind: bool = False) -> None:
        can_wait = behind and self.model[0] > 0
        self._trainer.priority = self._adder.priority = Priority.IDLE if can_wait else Priority.LOW
        if self.refreshes.leading and self.refreshes.done and len(posts := drift.sample(added)):
            self._samples.append(posts)

    def finish(self, stop: threading.Event | None = None) -> None:
        if self._every is None:
            return
        self._trainer.priority = Priority.NORMAL  # there is no ingestion left to give way to
        with self._store.connect() as connection:
            batch = read_head(connection).batch

        def catch_up() -> None:
            self._refreshing.stop()
            # Another worker may publish first, and have read less.
            while self._refresh() and _last_batch_read(self._store) < batch:
                pass

        done = started(catch_up, "last refresh")
        while not (stop and stop.is_set()):
            if wait([done], 0.1).done:
                return done.result()

    def close(self) -> None:
        """A refresh that takes longer than a few seconds is abandoned; the last version stands."""
        deadline = time.monotonic() + _STOP_WAIT_SECONDS
        for job in reversed(self._jobs):
            job.stop(max(deadline - time.monotonic(), 0))
        self._trainer.close()
        self._adder.close()
        with suppress(Unavailable):
            self._refresh_lease.release()
            self._merge_lease.release()

    def _renew(self) -> None:
        held = merging = False
        try:
            merging = self._merge_lease.hold()
            held = self._every is not None and self._refresh_lease.hold()
        finally:
            if held != self.refreshes.leading and self._store.shared:
                log.info("this worker %s the model", "now refreshes" if held else "no longer refreshes")
            self.refreshes.leading, self._merging = held, merging

    def _merge(self) -> None:
        if self._merging:
            merge_segments(self._store, partial(self._adder.iterate, segments.added_up))

    def _refresh_if_due(self) -> None:
        if self.refreshes.leading and self._is_due():
            self._refresh()
        self.model = stored_model(self._store, self.model)

    def _is_due(self) -> bool:
        self.refreshes.pid = self._trainer.start()
        waited, every = time.monotonic() - self._started_at, self._every or math.inf
        if waited >= every:
            return True
        if samples := [self._samples.popleft() for _ in range(len(self._samples))]:
            self._drifted |= self._trainer.call(Training.has_drifted, samples)
        if self._drifted and waited >= every / 10:
            log.info("the model's loss has drifted: refreshing early")
        return waited >= every / 10 and (self._drifted or not self.model[0])

    def _refresh(self) -> bool:
        """Says whether there was anything to learn."""
        self._started_at, self._drifted = time.monotonic(), False
        try:
            if not self._learn():
                return False
        except Exception:
            self.refreshes.failures += 1
            raise
        self.refreshes.done += 1
        self.refreshes.seconds += time.monotonic() - self._started_at
        return True

    def _learn(self) -> bool:
        written = False
        for write in self._trainer.iterate(Training.writes):
            write(self._store)
            written = True
        if written:
            release_freed()
            self.model = self._trainer.call(Training.published)
        return written


def _model_age(store: Store) -> float:
    """So that restarts do not put the next refresh off for ever."""
    with store.connect() as connection:
        model = latest_model(connection)
    return max(time.time() - model.published_at, 0) if model else 0


def _last_batch_read(store: Store) -> int:
    with store.connect() as connection:
        model = latest_model(connection)
    return model.last_batch if model else 0


class CountedSchedule:
    """Refreshes each time the store has doubled, and takes up each model when the next is due.

    Nothing depends on how long a refresh takes, so a replay is reproducible.
    """

    def __init__(self, store: Store, settings: EmbeddingSettings) -> None:
        self._store = store
        self._refresher = Refresher(store, settings)
        self._thread = ThreadPoolExecutor(1, "refresh")
        self._merging = Job("merging", partial(merge_segments, store), every=_MERGE_SECONDS)
        self._running: Future[Model] | None = None
        self.refreshes, self.reproducible = Refreshes(leading=True), True
        self.model = stored_model(store)
        with store.read() as connection:
            self._posts: int = read_head(connection).posts
        self._due_at = max(FIRST_REFRESH_POSTS, 2 * self._posts)
        self._merging.start()

    def observe(self, added: PostIds, behind: bool = False) -> None:
        self._posts += len(added)
        self._merging.wake()
        if self._posts >= self._due_at:
            self._due_at = 2 * self._posts
            self._collect()
            if job := self._refresher.prepare(neighbors=False):  # only the last version's lists are wanted
                self._running = self._thread.submit(lambda: (job(), self._refresher.word_vectors()))

    def finish(self, stop: threading.Event | None = None) -> None:
        self._collect()
        if job := self._refresher.prepare():
            job()

    def close(self) -> None:
        self._thread.shutdown()
        self._merging.stop()

    def _collect(self) -> None:
        if self._running is not None:
            running, self._running = self._running, None
            self.model = running.result()

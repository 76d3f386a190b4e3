"""The loop that runs a source through the pipeline, for `run` and `replay` alike."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from ..model.concepts.conceptualizer import Conceptualizer
from ..model.errors import Unavailable
from ..model.records import Move
from ..state.commit import Outcome, commit
from ..state.positions import PositionConflict
from ..state.retention import is_due
from .background import patiently
from .delivery import Delivery
from .pipeline import Pipeline, Prepared
from .schedule import Schedule
from .settings import DaemonSettings
from .sources.source import Reading, Source

log = logging.getLogger("tagtide")

Result = TypeVar("Result")

_EXPIRY_PAUSE_SECONDS = 5.0


@dataclass(slots=True)
class Progress:
    """What this process has done so far. Other threads may read it."""

    posts: int = 0
    reposts: int = 0
    duplicates: int = 0
    removed: int = 0
    rejected: int = 0
    gaps: int = 0
    batches: int = 0
    batch_seconds: float = 0.0
    share: float | None = None
    lag: int | None = None
    model_version: int = 0
    finishing: bool = False
    active_at: float = field(default_factory=time.monotonic)
    """When the loop last came round, by the monotonic clock."""
    held_up_by: str | None = None
    """What ingestion is waiting for, if not for posts."""

    def beat(self, held_up_by: str | None = None) -> None:
        self.active_at, self.held_up_by = time.monotonic(), held_up_by

    def add(self, outcome: Outcome) -> None:
        self.posts += len(outcome.rows)
        self.reposts += outcome.reposts
        self.duplicates += outcome.duplicates
        self.removed += len(outcome.removed)
        self.rejected += outcome.rejected
        self.batches += 1


@dataclass
class Daemon:
    source: Source
    pipeline: Pipeline
    schedule: Schedule
    settings: DaemonSettings
    delivery: Delivery | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it, from any thread, to end the run after the batch in hand."""
    progress: Progress = field(default_factory=Progress)
    patient: bool = True
    """Whether to wait for a store that is out of reach, rather than fail."""
    _in_flight: tuple[Reading, Future[Outcome]] | None = field(default=None, init=False)
    _expired_at: float = field(default=0.0, init=False)

    def run(self) -> bool:
        """Until `stop` is set, or the source ends and the model has read it. Says whether it ended."""
        try:
            with ThreadPoolExecutor(1, "commit") as writer:
                try:
                    return self._loop(writer)
                except BaseException as error:
                    if not isinstance(error, Unavailable):
                        self.stop.set()  # a commit that is waiting for the store gives up
                    raise
        except Unavailable:
            if not self.stop.is_set():
                raise
            return False  # what was not committed is read again by the next run

    def _loop(self, writer: Executor) -> bool:
        """Each batch is read, tokenised and conceptualized while the one before it is being committed."""
        conceptualizer = self._catch_up()
        while not self.stop.is_set() and (reading := self._try(self._read)) is not None:
            self.progress.share, self.progress.lag = reading.progress, reading.lag
            started = time.monotonic()
            prepared = (
                self.pipeline.prepare(reading.records, conceptualizer)
                if reading.records or reading.moves
                else None
            )
            self.progress.batch_seconds += time.monotonic() - started
            in_step = self._settle()
            self._expire()
            conceptualizer = self._catch_up(
                partial(self._launch, writer, reading, prepared if in_step else None)
            )
            self._wait_for_sink()
            self.progress.beat()
        if not self._settle() and not self.stop.is_set():
            return self._loop(writer)
        if not self.stop.is_set():
            self._finish()
        return not self.stop.is_set()

    def _read(self) -> Reading | None:
        try:
            return self.source.read(self.settings.batch_size, self.settings.wait_seconds)
        except Unavailable:
            # A source asks the store for positions in mid-reading, and may be ahead of what it handed out.
            self._settle()
            self.source.rewind()
            raise

    def _launch(self, writer: Executor, reading: Reading, prepared: Prepared | None) -> None:
        if prepared is not None and self._in_flight is None:  # catching up may be tried more than once
            self._in_flight = reading, writer.submit(self._commit, prepared, reading.moves)

    def _catch_up(self, meanwhile: Callable[[], None] = lambda: None) -> Conceptualizer:
        """From a snapshot between commits, so that what a batch is ranked with does not depend on timing."""
        self.pipeline.concepts.use_model(*self.schedule.model, wait=self.schedule.reproducible)
        self.progress.model_version = self.pipeline.concepts.model_version
        return self._try(partial(self.pipeline.concepts.current, meanwhile))

    def _commit(self, prepared: Prepared, moves: Sequence[Move], **options: Any) -> Outcome:
        store = self.pipeline.store
        outcome = self._try(partial(commit, store, prepared.batch, moves, prepared.announce, **options))
        self.progress.add(outcome)
        for gap in prepared.batch.events.gaps:
            self.progress.gaps += 1
            size = "" if gap.size is None else f" of {gap.size:,} messages"
            log.warning("a gap%s at %s: %s", size, gap.position, gap.reason)
        if self.delivery is not None:
            self.delivery.wake()
        return outcome

    def _settle(self) -> bool:
        """Wait for the commit in flight. If it lost its position, what was read since is void too."""
        if self._in_flight is None:
            return True
        (reading, committing), self._in_flight = self._in_flight, None
        started = time.monotonic()
        try:
            outcome = committing.result()
        except PositionConflict as conflict:
            log.info("%s: reading on from there", conflict)
            self._try(self.source.rewind)
            return False
        self._landed(reading, outcome, started)
        return True

    def _landed(self, reading: Reading, outcome: Outcome, waiting_since: float) -> None:
        self.progress.batch_seconds += time.monotonic() - waiting_since
        self.source.acknowledge(reading.moves)
        self.schedule.observe(outcome.added, behind=2 * len(reading.records) > self.settings.batch_size)

    def _wait_for_sink(self) -> None:
        if self.delivery is not None:
            self._try(partial(self.delivery.keep_up, self.stop, self.progress.beat))

    def _expire(self) -> None:
        """One batch a turn while there is a backlog, so that expiry and ingestion share the store."""
        retain = self.settings.retain_seconds
        if retain is None or time.monotonic() - self._expired_at < min(_EXPIRY_PAUSE_SECONDS, retain / 10):
            return
        before = self.pipeline.clock() - retain
        due = partial(is_due, self.pipeline.store, before)
        if self._try(due):
            self.progress.add(self._try(partial(self.pipeline.ingest, [], expire_before=before)))
        if not self._try(due):
            self._expired_at = time.monotonic()

    def _finish(self) -> None:
        self.progress.finishing = True
        self._try(partial(self.schedule.finish, self.stop))
        if self.delivery is not None:
            self._try(partial(self.delivery.finish, self.stop, self.progress.beat))

    def _try(self, action: Callable[[], Result]) -> Result:
        return patiently(action, self.stop, self.progress.beat) if self.patient else action()

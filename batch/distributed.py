"""Replay on Dask. Workers parse, tokenise, conceptualize and count; this process commits and trains.

The workers see neither the files nor the store.
"""

import pickle
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from ..model.tally import Footprints, Tally
from ..model.text.tokenizer import Tokenizer
from ..state.positions import PositionConflict
from ..state.store import Store
from ..stream.daemon import Daemon
from ..stream.formats.deferred import DeferringOptions, parse_deferred
from ..stream.formats.options import ReadOptions
from ..stream.pipeline import Prepared, prepare
from ..stream.service import Plan
from ..stream.sources.source import Reading
from .cluster import connected
from .replay import replaying

if TYPE_CHECKING:
    from distributed import Client, Future

_MOST_IN_FLIGHT = 16
_COUNT_WAIT_SECONDS = 5
_GROWTH = 1.5
"""The workers get the store's term pairs anew when it has grown so much, and with each new model."""

_kept = threading.local()


@dataclass(frozen=True, slots=True)
class _Knowledge:
    """A conceptualizer, as the workers were last sent it."""

    pickled: "Future"
    model_version: int
    posts: int


@contextmanager
def replaying_on(address: str, store: Store, plan: Plan) -> Iterator[Daemon]:
    """As `replaying`, and with the same counts."""
    deferring = replace(plan, reading=DeferringOptions(**asdict(plan.reading)))
    with connected(address) as client, replaying(store, deferring) as local:
        daemon = SpreadDaemon(**{f.name: getattr(local, f.name) for f in fields(Daemon) if f.init})
        daemon.client, daemon.options = client, plan.reading
        yield daemon


class SpreadDaemon(Daemon):
    client: "Client"
    options: ReadOptions
    _knowledge: _Knowledge | None = None

    def run(self) -> bool:
        while True:
            try:
                for reading, future in self._prepared():
                    if not self._wait_for(future):
                        return False
                    self._land(reading, pickle.loads(future.result()))
                break
            except PositionConflict:
                self.source.rewind()
        self._finish()
        return not self.stop.is_set()

    def _prepared(self) -> Iterator[tuple[Reading, "Future"]]:
        """Each reading with its preparation, in order, while those after it are being prepared."""
        ahead: deque[tuple[Reading, Future]] = deque()
        while not self.stop.is_set():
            reading = self.source.read(self.settings.batch_size, self.settings.wait_seconds)
            if reading is None:
                break
            if reading.records or reading.moves:
                ahead.append((reading, self._submit(reading)))
            threads: Any = self.client.nthreads()
            while len(ahead) > min(sum(threads.values()), _MOST_IN_FLIGHT):
                yield ahead.popleft()
        yield from ahead

    def _submit(self, reading: Reading) -> "Future":
        known = self._current_knowledge()
        with warnings.catch_warnings():
            # A task that holds its own input can be run again when its worker dies.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(
                _prepare_remotely,
                pickle.dumps((reading.records, self.options), pickle.HIGHEST_PROTOCOL),
                known.pickled,
                label=f"knowledge {known.pickled.key}",
                now=self.pipeline.clock(),
                model_version=known.model_version,
                announce=self.pipeline.announce,
                pure=False,
            )

    def _current_knowledge(self) -> _Knowledge:
        concepts, known, posts = self.pipeline.concepts, self._knowledge, self.progress.posts
        concepts.use_model(*self.schedule.model)
        if known is None or known.model_version != concepts.model_version or posts > _GROWTH * known.posts:
            pickled = pickle.dumps(concepts.current(), pickle.HIGHEST_PROTOCOL)
            sent: Any = self.client.scatter(pickled, broadcast=True, hash=False)
            known = self._knowledge = _Knowledge(sent, concepts.model_version, posts)
            self.progress.model_version = known.model_version
        return known

    def _wait_for(self, future: "Future") -> bool:
        while not self.stop.is_set():
            with suppress(TimeoutError):
                future.exception(0.5)
                return True
        return False

    def _land(self, reading: Reading, prepared: Prepared) -> None:
        started = time.monotonic()
        self._landed(reading, self._commit(prepared, reading.moves, count=self._count), started)
        self.progress.share = reading.progress
        self._wait_for_sink()

    def _count(self, posts: Footprints) -> Callable[[], Tally]:
        """A worker counts in the store's ids while this process inserts the posts."""
        future: Any = self.client.submit(Tally.of, posts, priority=1, pure=False)

        def finish() -> Tally:
            try:
                return future.result(_COUNT_WAIT_SECONDS)
            except TimeoutError:  # other writers are waiting for this transaction
                return Tally.of(posts)

        return finish


def _prepare_remotely(batch: bytes, knowledge: bytes, *, label: str, **particulars: Any) -> bytes:
    """Runs on a worker. Dask would walk through the objects of a batch one by one, so they travel pickled."""
    if getattr(_kept, "label", None) != label:
        _kept.tokenizer, _kept.conceptualizer, _kept.label = Tokenizer(), pickle.loads(knowledge), label
    items, options = pickle.loads(batch)
    prepared = prepare(parse_deferred(items, options), _kept.tokenizer, _kept.conceptualizer, **particulars)
    return pickle.dumps(prepared, pickle.HIGHEST_PROTOCOL)

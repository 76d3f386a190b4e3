"""Feeds a sink from any source, at least once, with the source's position kept in the store."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from ..model.errors import TagtideError, Unavailable
from ..model.records import Delete, DeleteAuthor, Gap, Move, Post, Record, Repost
from ..state.positions import PositionConflict, advance, stored_position
from ..state.store import Store, lock_head
from .addresses import scheme_of
from .background import patiently
from .formats.forwarded import encode_record
from .formats.options import ReadOptions
from .sinks import Sink, open_sink
from .sources.registry import open_source
from .sources.source import Source

log = logging.getLogger("tagtide")

Result = TypeVar("Result")

_BATCH_SIZE = 5000
_WAIT_SECONDS = 0.5
_PROGRESS_SECONDS = 10.0


def forward(
    store: Store,
    specs: Sequence[str],
    target: str,
    options: ReadOptions,
    stop: threading.Event,
    *,
    until_end: bool = False,
    token: str | None = None,
) -> int:
    """Until the source ends or `stop` is set. Gives the number of records that were sent."""
    check_target(target)
    with closing(open_sink(target)) as sink:
        # Each topic has positions of its own, apart from those of a daemon that uses the same store.
        prefix = f"forward {sink.name} "
        source = open_source(
            specs,
            lambda partition: stored_position(store, prefix + partition),
            options,
            until_end=until_end,
            token=token,
            store_id=f"{store.id}-forward",
            shared=False,
        )
        with closing(source):
            if source.name == sink.name:
                raise TagtideError(f"{sink.name} cannot be forwarded to itself")
            log.info("forwarding %s to %s", source.name, sink.name)
            return _Forwarder(store, prefix, source, sink, stop).run()


def check_target(target: str) -> None:
    if scheme_of(target) != "kafka":
        raise TagtideError("the last argument of forward is the topic: kafka://HOST:PORT/TOPIC")


def key_of(record: Record) -> str:
    """A post shares a partition with its edits, and with a delete that names it by the same id."""
    if isinstance(record, Post | Repost):
        return record.alias or record.id
    if isinstance(record, Delete):
        return record.id
    return record.author if isinstance(record, DeleteAuthor) else record.position


class _Forwarder:
    def __init__(self, store: Store, prefix: str, source: Source, sink: Sink, stop: threading.Event) -> None:
        self._store = store
        self._prefix = prefix
        self._source = source
        self._sink = sink
        self._stop = stop
        self._sent = 0

    def run(self) -> int:
        told_at = time.monotonic()
        try:
            while not self._stop.is_set() and self._try(self._pass_on):
                if time.monotonic() - told_at >= _PROGRESS_SECONDS:
                    told_at = time.monotonic()
                    log.info("%s records forwarded", f"{self._sent:,}")
        except Unavailable:
            if not self._stop.is_set():
                raise
        return self._sent

    def _pass_on(self) -> bool:
        """One reading. The position moves only after the sink has acknowledged it."""
        try:
            reading = self._source.read(_BATCH_SIZE, _WAIT_SECONDS)
        except Unavailable:
            self._source.rewind()
            raise
        if reading is None:
            return False
        if messages := [(key_of(record), encode_record(record)) for record in reading.records]:
            self._try(partial(self._sink.write, messages))
            self._sent += len(messages)
        for record in reading.records:
            if isinstance(record, Gap):
                log.warning("a gap at %s: %s", record.position, record.reason)
        try:
            self._try(partial(self._save, reading.moves))
            self._source.acknowledge(reading.moves)
        except PositionConflict:
            self._source.rewind()
        return True

    def _save(self, moves: Sequence[Move]) -> None:
        if moves:
            with self._store.write() as connection:
                lock_head(connection)
                own = [Move(self._prefix + move.partition, move.before, move.after) for move in moves]
                advance(connection, own, time.time())

    def _try(self, action: Callable[[], Result]) -> Result:
        return patiently(action, self._stop, name="forwarding")

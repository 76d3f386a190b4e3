"""A live service as a source: a thread keeps the connection up, and `read` takes what it has heard."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence

from ...model.errors import TagtideError
from ...model.records import Move, Record, Rejected
from ..formats.limits import KEPT_OF_OVERSIZED
from ..formats.parser import Parser
from .feed import MAX_EVENT_BYTES, Dropped, Event, Feed, Link, backoff, now
from .ledger import Ledger
from .source import Reading, StoredPosition

log = logging.getLogger("tagtide")

MAX_WAITING_EVENTS = 100_000
MAX_WAITING_BYTES = 64 << 20
_TOO_LARGE = f"the event is larger than the limit of {MAX_EVENT_BYTES >> 20} MiB"
_FIRST_ATTEMPTS = 3
_STEADY_SECONDS = 30.0
"""A connection that has lasted this long ends the run of failures that the back-off counts."""


class Listener:
    """Reconnects until it is stopped. With a full queue it stops reading, and the service has to wait."""

    def __init__(self, feed: Feed, heard_to: int | None) -> None:
        self._feed = feed
        self._heard_to = heard_to
        self._events: deque[Event] = deque()
        self._bytes = 0
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._link: Link | None = None
        self._has_connected = False
        self._fault: Exception | None = None
        self._thread = threading.Thread(target=self._run, name=f"tagtide {feed.name}", daemon=True)
        self._thread.start()

    def take(self, limit: int, wait: float) -> list[Event]:
        """Raises the fault that stopped the thread, once every event before it has been taken."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._events) >= limit or self._is_full() or self._fault, wait)
            if self._fault and not self._events:
                raise self._fault
            events = [self._events.popleft() for _ in range(min(limit, len(self._events)))]
            self._bytes -= sum(map(_size, events))
            self._changed.notify_all()
            return events

    def waiting(self) -> int:
        return len(self._events)

    def stop(self) -> None:
        self._stopped.set()
        with self._changed:
            self._changed.notify_all()
        if link := self._link:
            link.cut()
        self._thread.join(0.5)

    def _run(self) -> None:
        try:
            self._keep_listening()
        except Exception as error:
            with self._changed:
                self._fault = error
                self._changed.notify_all()

    def _keep_listening(self) -> None:
        attempt = 0
        while not self._stopped.is_set():
            failure, lasted = self._listen()
            if self._stopped.is_set():
                return
            attempt = 1 if lasted > _STEADY_SECONDS else attempt + 1
            busy = failure.status is not None and (failure.status == 429 or failure.status >= 500)
            if self._has_connected or busy:
                seconds = backoff(failure, attempt)
                log.warning("%s: %s; connecting again in %.3g s", self._feed.name, failure, seconds)
                self._stopped.wait(seconds)
            elif attempt < _FIRST_ATTEMPTS:
                self._stopped.wait(0.25)
            else:
                raise TagtideError(
                    f"cannot reach {self._feed.name} ({failure}): check the address and network"
                )

    def _listen(self) -> tuple[Dropped, float]:
        """One connection: why it ended, and how many seconds it was open."""
        opened_at = None
        failure = Dropped("the service closed the connection")
        try:
            with self._feed.connect(self._heard_to) as self._link:
                opened_at, self._has_connected = time.monotonic(), True
                if not self._stopped.is_set():
                    log.info("%s: connected", self._feed.name)
                    for event in self._link.events:
                        if not self._put(event):
                            break
        except Dropped as dropped:
            failure = dropped
        finally:
            self._link = None
        return failure, 0.0 if opened_at is None else time.monotonic() - opened_at

    def _put(self, event: Event) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_full() or self._stopped.is_set())
            self._events.append(event)
            self._bytes += _size(event)
            self._changed.notify_all()
        if event.heard_to:
            self._heard_to = max(event.heard_to, self._heard_to or 0)
        return not self._stopped.is_set()

    def _is_full(self) -> bool:
        return len(self._events) >= MAX_WAITING_EVENTS or self._bytes >= MAX_WAITING_BYTES


class LiveSource:
    """A position is the time up to which the stream was heard, and the number of the reading.

    Most services cannot repeat anything, so readings are kept until they are acknowledged, and a rewind
    hands them out again.
    """

    def __init__(self, feed: Feed, stored: StoredPosition, parser: Parser, *, until_end: bool) -> None:
        self.name = feed.name
        self._partition = feed.partition
        self._parser = parser
        self._ledger = Ledger(stored)
        self._end = now() if until_end else None
        self._heard_to = 0
        self._uncommitted: deque[tuple[str, list[Record], int]] = deque()
        self._again: deque[tuple[list[Record], int]] = deque()
        self._listener = Listener(feed, self._position()[0] or None)

    def read(self, limit: int, wait: float) -> Reading | None:
        before, number = self._position()
        if self._again:
            records, heard_to = self._again.popleft()
        elif self._end and self._heard_to >= self._end:
            return None
        elif events := self._listener.take(limit, wait):
            records, heard_to = self._parse(events), self._heard_to
        else:
            return Reading([], [])
        position = f"{max(before, heard_to)} {number + 1}"
        self._uncommitted.append((position, records, heard_to))
        self._ledger.advance(self._partition, position)
        return Reading(list(records), self._ledger.take_moves(), lag=self._listener.waiting())

    def acknowledge(self, moves: Sequence[Move]) -> None:
        self._ledger.acknowledge(moves)
        for move in moves:
            while any(position == move.after for position, _, _ in self._uncommitted):
                self._uncommitted.popleft()

    def rewind(self) -> None:
        self._ledger.forget()
        self._again.extendleft((records, heard_to) for _, records, heard_to in reversed(self._uncommitted))
        self._uncommitted.clear()

    def close(self) -> None:
        self._listener.stop()

    def _position(self) -> tuple[int, int]:
        heard_to, number = (self._ledger.position(self._partition) or "0 0").split()
        return int(heard_to), int(number)

    def _parse(self, events: list[Event]) -> list[Record]:
        records: list[Record] = []
        for content, heard_to in events:
            self._heard_to = max(self._heard_to, heard_to or 0)
            place = f"{self.name}@{heard_to or self._heard_to}"
            if isinstance(content, bytes) and len(content) > MAX_EVENT_BYTES:
                records.append(Rejected(place, _TOO_LARGE, content[:KEPT_OF_OVERSIZED]))
            elif isinstance(content, bytes):
                records += self._parser.parse(content, place)
            elif content is not None:
                records.append(content)
        return records


def _size(event: Event) -> int:
    return len(event.content) if isinstance(event.content, bytes) else 0

"""Drains the outbox into a sink: at least once, in the order of the batches."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ..model.errors import TagtideError, Unavailable
from ..state import outbox
from ..state.leases import Lease
from ..state.store import Store
from .background import Job
from .sinks import Sink

log = logging.getLogger("tagtide")

MAX_WAITING = 200_000
"""With this many messages in the outbox, ingestion waits for the sink."""

_LAST_WAIT_SECONDS = 15
_USUAL_WAIT_SECONDS = 5.0


class Delivery:
    """Works in the background. Any worker may deliver any batch; a lease has them take turns."""

    def __init__(self, store: Store, sink: Sink) -> None:
        self._store = store
        self._sink = sink
        self._lease = Lease(store, "outbox")
        self._refusal: TagtideError | None = None
        self._until = math.inf
        self._job = Job("delivery", self._drain, every=1.0)
        self._job.start()

    def waiting(self) -> int:
        with self._store.connect() as connection:
            return outbox.waiting(connection)

    def wake(self) -> None:
        """There are new messages."""
        self._job.wake()

    def keep_up(self, stop: threading.Event, note: Callable[[str], None]) -> None:
        """Have new messages delivered, and wait while too many are not. `note` hears of a long wait."""
        self._wait_for(MAX_WAITING, stop, note)

    def finish(self, stop: threading.Event, note: Callable[[str], None]) -> None:
        """Wait until all is delivered, or `stop` is set."""
        self._wait_for(0, stop, note)

    def close(self) -> None:
        """Make one last try. What the sink does not take stays in the outbox for the next run."""
        self._until = time.monotonic() + _LAST_WAIT_SECONDS
        if self._job.stop(_LAST_WAIT_SECONDS) and self._refusal is None:
            try:
                self._drain()
            except TagtideError as error:
                log.warning("%s; the output is kept for the next run", error)
        self._sink.close()

    def _wait_for(self, allowed: int, stop: threading.Event, note: Callable[[str], None]) -> None:
        self._job.wake()
        usual_until, told = time.monotonic() + _USUAL_WAIT_SECONDS, False
        while self._refusal is None and (waiting := self.waiting()) > allowed:
            if time.monotonic() > usual_until:
                cause = f"waiting for {self._sink.name} to take {waiting:,} records"
                note(cause)
                if not told:
                    log.warning("%s", cause)
                told = True
            if stop.wait(0.25 if told else 0.02):
                break
        if self._refusal is not None:
            raise self._refusal

    def _drain(self) -> None:
        if self._refusal is not None or not self.waiting():
            return
        try:
            while time.monotonic() < self._until and self._lease.hold():
                with self._store.connect() as connection:
                    entry = outbox.oldest(connection)
                if entry is None:
                    break
                self._sink.write(entry[1])
                with self._store.write() as connection:
                    outbox.clear(connection, entry[0])
        except Unavailable:
            raise
        except TagtideError as error:  # waiting will not cure it, so ingestion has to stop
            self._refusal = error
        finally:
            with suppress(Unavailable):
                self._lease.release()

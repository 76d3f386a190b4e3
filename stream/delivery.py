"""Drains the outbox into a sink: at least once, in the order of the batches."""

import logging
import threading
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


class Delivery:
    """Works in the background. Any worker may deliver any batch; a lease has them take turns."""

    def __init__(self, store: Store, sink: Sink) -> None:
        self._store = store
        self._sink = sink
        self._lease = Lease(store, "outbox")
        self._refusal: TagtideError | None = None
        self._job = Job("delivery", self._drain, every=1.0)
        self._job.start()

    def waiting(self) -> int:
        with self._store.connect() as connection:
            return outbox.waiting(connection)

    def keep_up(self, stop: threading.Event) -> None:
        """Have new messages delivered, and wait while too many are not."""
        self._wait_for(MAX_WAITING, stop)

    def finish(self, stop: threading.Event) -> None:
        """Wait until all is delivered, or `stop` is set."""
        self._wait_for(0, stop)

    def close(self) -> None:
        """Make one last try. What the sink does not take stays in the outbox for the next run."""
        if self._job.stop(_LAST_WAIT_SECONDS) and self._refusal is None:
            try:
                self._drain()
            except TagtideError as error:
                log.warning("%s; the output is kept for the next run", error)
        self._sink.close()

    def _wait_for(self, allowed: int, stop: threading.Event) -> None:
        self._job.wake()
        while self._refusal is None and self.waiting() > allowed and not stop.wait(0.02):
            pass
        if self._refusal is not None:
            raise self._refusal

    def _drain(self) -> None:
        if self._refusal is not None or not self.waiting():
            return
        try:
            while self._lease.hold():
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

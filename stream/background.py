"""Jobs that repeat beside ingestion, and waiting for what is out of reach."""

import logging
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from ..model.errors import TagtideError, Unavailable
from .sources.outage import Outage

log = logging.getLogger("tagtide")

Result = TypeVar("Result")

LONGEST_PAUSE_SECONDS = 5.0


def _pauses() -> Iterator[float]:
    pause = 0.1
    while True:
        yield pause
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def patiently(
    action: Callable[[], Result],
    stop: threading.Event,
    note: Callable[[str], None] = lambda cause: None,
    *,
    name: str = "ingestion",
) -> Result:
    """Try again for as long as something is unavailable, or until `stop` is set.

    `note` hears each cause, and the log calls the work that waits by its `name`.
    """
    pauses, outage = _pauses(), Outage(name)
    while True:
        try:
            result = action()
        except Unavailable as error:
            note(str(error))
            outage.lasts(str(error))
            if stop.wait(next(pauses)):
                raise
        else:
            outage.is_over()
            return result


class Job:
    """Runs `step` in a thread, every so many seconds and when woken. A failure is logged and retried."""

    def __init__(self, name: str, step: Callable[[], object], every: float) -> None:
        self._step = step
        self._every = every
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, wait: float | None = None) -> bool:
        """Start no further step, and wait for the one in progress. Says whether it has ended."""
        self._stopping.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(wait)
        return not self._thread.is_alive()

    def _repeat(self) -> None:
        pauses, outage = _pauses(), Outage(self._thread.name)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._step()
                pauses = _pauses()
                outage.is_over()
            except Exception as error:
                if self._stopping.is_set():
                    return  # whoever stopped the job may have cut its step short
                if isinstance(error, Unavailable):
                    outage.lasts(str(error))
                else:
                    unforeseen = not isinstance(error, TagtideError)
                    log.warning("%s failed: %s", self._thread.name, error, exc_info=unforeseen)
                self._stopping.wait(next(pauses))
            if not self._stopping.is_set():
                self._woken.wait(self._every)

"""Tells the log about an outage: once when it starts, now and then while it lasts, once when it ends."""

import logging
import time

log = logging.getLogger("tagtide")

_REMINDER_SECONDS = 30.0


class Outage:
    def __init__(self, name: str) -> None:
        self._name = name
        self._since: float | None = None
        self._told_at = 0.0

    def lasts(self, cause: str) -> None:
        now = time.monotonic()
        if self._since is None:
            self._since = self._told_at = now
            log.warning("%s is unavailable (%s); trying again", self._name, cause)
        elif now - self._told_at >= _REMINDER_SECONDS:
            self._told_at = now
            log.warning("%s is still unavailable after %.0f s (%s)", self._name, now - self._since, cause)

    def is_over(self) -> None:
        if self._since is not None:
            log.info("%s is back after %.0f s", self._name, time.monotonic() - self._since)
            self._since = None

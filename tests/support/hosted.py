"""An object for a child process to hold."""

import os
import time
from pathlib import Path

from tagtide.model.errors import Unavailable


class TwoPartError(Exception):
    """It cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


class Hosted:
    def __init__(self, needs="."):
        if not Path(needs).exists():
            raise Unavailable("not yet")
        self._calls = 0

    def count(self):
        self._calls += 1
        return self._calls

    def counting(self, times):
        return (self.count() for _ in range(times))

    def fail(self):
        raise TwoPartError("went", "wrong")

    def exit(self, status):
        os._exit(status)

    def priority(self, after=0):
        """Asleep, it gets no more of a core than if it starved."""
        time.sleep(after)
        return os.sched_getscheduler(0), os.nice(0)

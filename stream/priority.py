"""How far background work gives way to ingestion. Only on Linux does each thread have its own priority."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from typing import TypeVar

from .threads import started

Result = TypeVar("Result")

_NICENESS = 12


class Priority(IntEnum):
    IDLE = 0
    """Only a core that nothing else wants. Its thread may starve, so no other should need the GIL."""
    LOW = 1
    """A fifteenth of a core that another thread wants."""
    NORMAL = 2

    def run(self, action: Callable[[], Result]) -> Result:
        """Run it, and any threads that it starts, at this priority. It must hold no lock of the store."""
        if self is Priority.NORMAL:
            return action()

        def lowered() -> Result:  # in a new thread, since a priority cannot be raised again
            if sys.platform == "linux":
                with suppress(OSError):
                    os.nice(_NICENESS)
                    if self is Priority.IDLE:
                        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
            return action()

        return started(lowered, "low priority").result()

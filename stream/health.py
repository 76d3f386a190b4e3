"""Liveness and readiness, for a supervisor or a load balancer."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.errors import TagtideError
from ..state.store import Store, read_head

if TYPE_CHECKING:
    from .daemon import Daemon

STALL_SECONDS = 300.0


@dataclass(frozen=True, slots=True)
class Health:
    ok: bool
    reason: str
    """One line, which holds no credential."""

    @property
    def status_code(self) -> int:
        return 200 if self.ok else 503


def liveness(daemon: "Daemon | None" = None) -> Health:
    """Fails only when a restart could help. Waiting for a store, a broker or a sink counts as alive."""
    if daemon is not None and not daemon.progress.finishing:
        silent = time.monotonic() - daemon.progress.active_at
        if silent > STALL_SECONDS:
            return Health(False, f"ingestion has been stuck for {silent:.0f} s")
    return Health(True, "alive")


def readiness(store: Store, daemon: "Daemon | None" = None) -> Health:
    """Whether the store answers, and the daemon, if there is one, is taking posts in."""
    if daemon is not None and daemon.stop.is_set():
        return Health(False, "stopping")
    if daemon is not None and (cause := daemon.progress.held_up_by):
        return Health(False, cause)
    try:
        with store.connect() as connection:
            read_head(connection)
    except TagtideError as error:
        return Health(False, str(error))
    return Health(True, "ready")

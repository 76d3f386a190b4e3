"""Replay: the daemon's pipeline at full speed, reproducibly, ending on a refreshed model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ..state.store import Store
from ..stream.daemon import Daemon
from ..stream.schedule import CountedSchedule
from ..stream.service import Plan, assemble

BATCH_SIZE = 20_000


@contextmanager
def replaying(store: Store, plan: Plan) -> Iterator[Daemon]:
    """A daemon whose `run` reads the plan's sources to their end."""
    plan = replace(plan, until_end=True, daemon=replace(plan.daemon, batch_size=BATCH_SIZE))
    with assemble(store, plan, partial(CountedSchedule, store, plan.embedding)) as daemon:
        daemon.patient = False
        yield daemon

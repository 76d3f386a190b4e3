"""Puts a daemon together from what the user named, and takes it apart again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from ..model.concepts.settings import RankingSettings
from ..model.embedding.settings import EmbeddingSettings
from ..state.positions import stored_position
from ..state.store import Store
from .daemon import Daemon
from .delivery import Delivery
from .formats.options import ReadOptions
from .pipeline import Pipeline
from .schedule import Schedule, TimedSchedule
from .settings import DaemonSettings
from .sinks import open_sink
from .sources.intake import Intake
from .sources.registry import open_source


@dataclass(frozen=True)
class Plan:
    sources: Sequence[str]
    out: str | None = None
    until_end: bool = False
    token: str | None = field(default=None, repr=False)
    reading: ReadOptions = field(default_factory=ReadOptions)
    embedding: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    ranking: RankingSettings = field(default_factory=RankingSettings)
    daemon: DaemonSettings = field(default_factory=DaemonSettings)


@contextmanager
def assemble(store: Store, plan: Plan, schedule: Callable[[], Schedule] | None = None) -> Iterator[Daemon]:
    """A daemon that is ready to run, by default refreshing by the clock."""
    schedule = schedule or partial(TimedSchedule, store, plan.embedding, plan.daemon.refresh_seconds)
    with ExitStack() as parts:
        pipeline = Pipeline(store, plan.ranking, announce=plan.out is not None)
        source = open_source(
            plan.sources,
            partial(stored_position, store),
            plan.reading,
            until_end=plan.until_end,
            token=plan.token,
            store_id=store.id,
            shared=store.shared,
        )
        intake = parts.enter_context(closing(Intake(source, plan.until_end)))
        delivery = None
        if plan.out is not None:
            delivery = parts.enter_context(closing(Delivery(store, open_sink(plan.out))))
        yield Daemon(intake, pipeline, parts.enter_context(closing(schedule())), plan.daemon, delivery)
    if intake.fault:
        raise intake.fault

"""Prometheus metrics, worked out when they are asked for. docs/operations.md lists them.

Those named `tagtide_store_*` and `tagtide_model_*` describe the store, and are the same on every worker.
"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily
from prometheus_client.registry import Collector

from ..model.errors import TagtideError
from ..state.status import read_status
from ..state.store import Store

if TYPE_CHECKING:
    from .daemon import Daemon, Progress
    from .schedule import Refreshes, Schedule

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Metrics(Collector):
    """Of a store, and of the daemon or the bare schedule that this process runs on it. For any thread."""

    def __init__(
        self, store: Store, daemon: "Daemon | None" = None, schedule: "Schedule | None" = None
    ) -> None:
        self._store = store
        self._daemon = daemon
        self._schedule = daemon.schedule if daemon else schedule
        self.registry = CollectorRegistry()
        """Further metrics may be registered here."""
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        if self._schedule:
            refreshes = self._schedule.refreshes
            ProcessCollector("tagtide_training", lambda: refreshes.pid or 0, registry=self.registry)

    def render(self) -> bytes:
        return generate_latest(self.registry)

    def collect(self) -> Iterator[Metric]:
        if self._daemon:
            yield from _of_ingestion(self._daemon.progress)
        if self._schedule:
            yield from _of_refreshes(self._schedule.refreshes)
        yield from _of_store(self._store)


def _of_ingestion(done: "Progress") -> Iterator[Metric]:
    yield _counter("posts", "Posts that this process added.", done.posts)
    yield _counter("reposts", "Reposts that this process added.", done.reposts)
    yield _counter("duplicates", "Posts and reposts that changed nothing.", done.duplicates)
    yield _counter("removed", "Posts that this process removed: deleted, edited or expired.", done.removed)
    yield _counter("rejected", "Records that could not be read.", done.rejected)
    yield _counter("gaps", "Stretches of the stream that were missed.", done.gaps)
    yield _gauge("held_up", "1 while ingestion waits for the store or the sink.", bool(done.held_up_by))
    yield SummaryMetricFamily(
        "tagtide_batch_seconds", "From parsed records to their commit.", done.batches, done.batch_seconds
    )
    if done.lag is not None:
        yield _gauge("lag_messages", "Messages that wait in this worker's partitions.", done.lag)


def _of_refreshes(refreshes: "Refreshes") -> Iterator[Metric]:
    yield _gauge("refresh_leader", "1 while this process holds the lease to refresh.", refreshes.leading)
    yield _counter("refresh_failures", "Refreshes that failed in this process.", refreshes.failures)
    yield SummaryMetricFamily(
        "tagtide_refresh_seconds", "Refreshes that this process finished.", refreshes.done, refreshes.seconds
    )


def _of_store(store: Store) -> Iterator[Metric]:
    try:
        with store.read() as connection:
            status = read_status(connection)
    except TagtideError:
        status = None
    yield _gauge("store_up", "1 if the store answered.", status is not None)
    if status is None:
        return
    yield _gauge("store_posts", "Posts in the store.", status.posts)
    yield _gauge("store_hashtags", "Hashtags in the store.", status.hashtags)
    yield _gauge("store_rejected", "Rejected records in the store.", status.rejected)
    yield _gauge("store_gaps", "Gaps on record in the store.", status.gaps)
    yield _gauge("store_outbox_messages", "Enriched records that wait for the sink.", status.undelivered)
    yield _gauge("model_version", "0 before the first refresh.", status.model_version)
    yield _gauge(
        "model_batches_behind", "Batches that the model has yet to read.", status.model_batches_behind
    )
    for name, about, moment in (
        ("store_idle_seconds", "Time since any worker committed a batch.", status.last_batch_at),
        ("model_age_seconds", "Time since the model was published.", status.model_published_at),
    ):
        if moment is not None:
            yield _gauge(name, about, max(time.time() - moment.timestamp(), 0))
    if "seconds" in status.model:
        yield _gauge("model_refresh_seconds", "What the latest version took.", status.model["seconds"])


def _counter(name: str, about: str, value: float) -> Metric:
    return CounterMetricFamily(f"tagtide_{name}", about, value)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"tagtide_{name}", about, float(value))

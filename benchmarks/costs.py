"""What a post costs at each stage of a deployment on Kafka and PostgreSQL, for sizing one.

    TAGTIDE_DATA=... python benchmarks/costs.py [--posts N]

CPU microseconds a post, over the second half of the posts, in batches of the daemon's default size. The
stages run one after another, so that each one's time is its own.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.kafka import open_cluster
from support.postgres import Postgres
from support.recount import query
from support.workers import congress_file, post_lines
from tagtide.interpreter import tune
from tagtide.state import outbox
from tagtide.state.commit import commit
from tagtide.state.positions import stored_position
from tagtide.state.store import Store
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.pipeline import Pipeline
from tagtide.stream.refresh import Refresher
from tagtide.stream.schedule import merge_segments
from tagtide.stream.settings import DaemonSettings
from tagtide.stream.sinks import open_sink
from tagtide.stream.sources.registry import open_source

_SIZES = "SELECT pg_database_size(current_database()), pg_current_wal_lsn() - '0/0'"


class Meter:
    """CPU seconds by stage: of this process, with the mock broker's thread, and of its database sessions."""

    def __init__(self, store: Store) -> None:
        self.here: Counter[str] = Counter()
        self.server: Counter[str] = Counter()
        self._postmaster = psutil.Process(query(store, "SELECT pg_backend_pid()")[0][0]).parent()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        server, here = self._server_seconds(), time.process_time()
        yield
        self.here[name] += time.process_time() - here
        self.server[name] += self._server_seconds() - server

    def _server_seconds(self) -> float:
        seconds = 0.0
        for process in self._postmaster.children():
            try:
                seconds += sum(process.cpu_times()[:2]) if "127.0.0.1" in process.cmdline()[0] else 0
            except (psutil.NoSuchProcess, IndexError):
                continue
        return seconds


def measure(store: Store, lines: list[bytes]) -> None:
    size, meter = DaemonSettings.batch_size, Meter(store)
    half = len(lines) // size // 2 * size
    pipeline, refresher, output_bytes = Pipeline(store, announce=True), Refresher(store), 0
    with open_cluster() as kafka:
        topic, stored = kafka.create_topic(), partial(stored_position, store)
        source = open_source(
            [kafka.url(topic)], stored, ReadOptions(), until_end=False, token=None, store_id="", shared=False
        )
        with closing(source), closing(open_sink(kafka.url(kafka.create_topic()))) as sink:
            for at in range(0, 2 * half, size):
                if at == half:
                    pipeline.concepts.use_model(refresher.prepare()(), refresher.word_vectors())
                    meter, output_bytes, [before] = Meter(store), 0, query(store, _SIZES)
                kafka.produce(topic, lines[at : at + size])
                with meter.stage("consume and parse"):
                    reading = source.read(size, 30)
                with meter.stage("follow the term pairs"):
                    conceptualizer = pipeline.concepts.current()
                with meter.stage("tokenise and conceptualize"):
                    prepared = pipeline.prepare(reading.records, conceptualizer)
                with meter.stage("commit"):
                    commit(store, prepared.batch, reading.moves, prepared.announce)
                source.acknowledge(reading.moves)
                with meter.stage("deliver"), store.write() as connection:
                    batches, messages = outbox.oldest(connection)
                    sink.write(messages)
                    outbox.clear(connection, batches)
                output_bytes += sum(len(value) for _, value in messages)
                with meter.stage("merge segments"):
                    merge_segments(store)
    [after] = query(store, _SIZES)
    with meter.stage("refresh, once"):
        refresher.prepare()()

    print(f"{'microseconds a post':30}{'tagtide':>10}{'PostgreSQL':>12}")
    for name, seconds in meter.here.items():
        print(f"{name:30}{seconds / half * 1e6:10.1f}{meter.server[name] / half * 1e6:12.1f}")
    disk, log = ((late - early) / half for early, late in zip(before, after, strict=True))
    print(
        f"bytes a post: {disk:.0f} in the database, {log:.0f} of its log, {output_bytes / half:.0f} of output"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=351_510)
    lines = post_lines(max(parser.parse_args().posts, 2 * DaemonSettings.batch_size))
    print(f"{len(lines):,} {'real tweets' if congress_file() else 'synthetic posts'}")
    tune()
    with Postgres() as server, Store(server.new_database()) as store, threadpool_limits(1):
        measure(store, lines)


if __name__ == "__main__":
    main()

"""Posts go through Kafka and some workers, while faults strike at random moments."""

import json
import random
import threading
import time
from dataclasses import dataclass, field

from support.kafka import QUICK_GROUP, MockCluster
from support.workers import status_of, until
from tagtide.state.store import Store


@dataclass
class Aftermath:
    output: list = field(default_factory=list)
    """The id of each enriched record, repeats included."""
    mid_stream: int = 0
    """The faults that struck while posts were waiting."""
    model_version: int = 0
    gaps: int = 0


class Storm:
    """Each fault is `kill`, `freeze`, `database` or `broker`. All the workers refresh and deliver."""

    def __init__(self, fleet, kafka, location, *, workers, postgres=None, freezes=(1, 5), seed=0):
        self._fleet, self._kafka, self._location, self._postgres = fleet, kafka, location, postgres
        self._count, self._freezes = workers, freezes
        self._random = random.Random(seed)
        self._source, self._target = kafka.create_topic(partitions=6), kafka.create_topic(partitions=16)
        self._thaws = []
        self._seen = Aftermath()

    def run(self, lines, faults):
        """One share of the posts goes with each fault, so that a mock's short retention loses none."""
        with Store(self._location) as self._store, self._kafka.reader(self._target) as self._reader:
            self._workers = [self._start() for _ in range(self._count)]
            share = -(-len(lines) // len(faults))
            for number, fault in enumerate(faults):
                before, sent = number * share, min((number + 1) * share, len(lines))
                self._kafka.produce(self._source, lines[before:sent])
                # Most of a share is left for the worker that takes over.
                self._await_messages(before + 1 + self._random.randrange(share // 2))
                time.sleep(self._random.uniform(0, 0.05))
                self._seen.mid_stream += self._consumed() < sent
                getattr(self, f"_{fault}")(self._random.randrange(self._count))
            for timer in self._thaws:
                timer.join()
            self._await_messages(len(lines))
            status = until(self._settled, "the outbox and the model")
            for worker in self._workers:
                worker.logged("reading kafka")
                assert worker.stop() == 0, worker.log
            self._drain()
        self._seen.model_version, self._seen.gaps = status.model_version, status.gaps
        assert not [worker.log for worker in self._fleet.workers if "Traceback" in worker.log]
        return self._seen

    def _start(self):
        # The mock makes every rebalance last as long as a session, and allows shorter ones than Kafka does.
        group = QUICK_GROUP | ({"session_timeout_ms": 2500} if isinstance(self._kafka, MockCluster) else {})
        source, target = self._kafka.url(self._source, **group), self._kafka.url(self._target)
        return self._fleet.run(source, self._location, "--out", target, "--batch-size", 250, refresh="2s")

    def _kill(self, victim):
        self._workers[victim].kill()
        self._workers[victim] = self._start()

    def _freeze(self, victim):
        self._workers[victim].freeze()
        self._thaws.append(threading.Timer(self._random.uniform(*self._freezes), self._workers[victim].thaw))
        self._thaws[-1].start()

    def _database(self, _):
        self._outage(self._postgres)

    def _broker(self, _):
        if isinstance(self._kafka, MockCluster):
            self._outage(self._kafka)

    def _outage(self, server):
        server.stop()
        try:
            time.sleep(self._random.uniform(0.2, 1.5))
        finally:
            server.start()

    def _supervise(self):
        """A worker that cannot reach a server as it starts says so and ends. None may end otherwise."""
        for place, worker in enumerate(self._workers):
            if not worker.is_running():
                assert worker.wait() == 1 and "reading kafka" not in worker.log, worker.log
                self._workers[place] = self._start()

    def _drain(self):
        self._seen.output += [json.loads(value)["id"] for _, value in self._reader.drain()]

    def _consumed(self):
        status = status_of(self._store)
        return sum(int(position.split()[0]) for position in status.positions.values()) if status else 0

    def _await_messages(self, count):
        def reached():
            self._supervise()
            if self._consumed() >= count:
                return True
            self._drain()

        until(reached, f"message {count}")

    def _settled(self):
        self._supervise()
        self._drain()
        status = status_of(self._store)
        return status and not status.undelivered and not status.model_batches_behind and status

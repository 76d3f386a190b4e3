# Pyright's own stubs describe kafka-python 2.
# pyright: reportAttributeAccessIssue=false
"""Membership of a consumer group, kept up without blocking the thread that reads."""

import threading
import time
from collections import deque
from collections.abc import Iterable

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition
from kafka.future import Future

from .connection import Connection

_USUAL_JOIN_SECONDS = 30.0


class Membership(ConsumerRebalanceListener):
    """Newly assigned partitions are held still until the reader has looked up their offsets."""

    def __init__(self, consumer: KafkaConsumer, connection: Connection) -> None:
        self._consumer = consumer
        self._connection = connection
        self._join: Future | None = None
        self._joined = threading.Event()
        self._asked_at = 0.0
        self.arrivals: deque[set[TopicPartition]] = deque()

    def subscribe(self) -> None:
        self._consumer.subscribe([self._connection.address.topic], listener=self)
        # The client takes the first metadata after a subscription for a change, and would join twice.
        self._connection.refresh()

    def is_settled(self, wait: float) -> bool:
        """False while a rebalance goes on, during which the consumer is not to be touched.

        kafka-python drops a join that completes between two polls and begins another, so a busy worker
        could keep its whole group rebalancing. Here the join runs to its end on the IO thread.
        """
        coordinator = self._consumer._coordinator
        if self._join is None:
            if not coordinator.need_rejoin():
                return True
            self._asked_at = time.monotonic()
            self._joined = joined = threading.Event()
            self._join = self._connection.in_background(coordinator.ensure_active_group_async)
            self._join.add_both(lambda _: joined.set())
        if not self._joined.wait(wait):
            return False
        join, self._join = self._join, None
        if join.exception:
            raise join.exception
        return True

    def is_overdue(self) -> bool:
        return self._join is not None and time.monotonic() - self._asked_at > _USUAL_JOIN_SECONDS

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        """Runs on the IO thread, where nothing may block."""
        partitions = set(assigned)
        for partition in partitions:
            self._consumer.pause(partition)
            self._consumer.seek(partition, 0)  # or the client would look for the group's own offset
        self.arrivals.append(partitions)

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        """Nothing to hand over: the store refuses a move that another worker has overtaken."""

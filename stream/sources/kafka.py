# Pyright's own stubs describe kafka-python 2.
# pyright: reportAttributeAccessIssue=false, reportCallIssue=false, reportArgumentType=false
"""A Kafka topic. Offsets come from the store; Kafka only shares out the partitions among workers."""

import contextlib
import logging
import time
from collections.abc import Iterable, Sequence
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition, errors

from ...model.errors import TagtideError, Unavailable
from ...model.records import Gap, Move, Record
from ..formats.parser import Parser
from ..kafka.address import CONSUMER, Address
from ..kafka.connection import Connection
from ..kafka.group import Membership
from .ledger import Ledger
from .offsets import Offset, resume
from .outage import Outage
from .source import Reading, StoredPosition

log = logging.getLogger("tagtide")

_DEFAULTS = {
    "isolation_level": "read_committed",
    # Other requests queue behind a fetch that waits for messages.
    "fetch_max_wait_ms": 100,
    "fetch_max_bytes": 16 << 20,
    # How long the partitions of a killed worker lie idle.
    "session_timeout_ms": 15_000,
}
_LOOKUP_MS = 1500
_POLL_SECONDS = 0.2
_REPORT_SECONDS = 1.0
_PASSING = (
    errors.RetriableError,
    errors.CommitFailedError,
    errors.IllegalGenerationError,
    errors.RebalanceInProgressError,
    errors.UnknownMemberIdError,
)


class KafkaSource:
    def __init__(
        self,
        address: Address,
        stored: StoredPosition,
        parser: Parser,
        *,
        until_end: bool,
        store_id: str,
        shared: bool,
    ) -> None:
        self.name = str(address)
        self._topic = address.topic
        self._parser = parser
        self._ledger = Ledger(stored)
        self._outage = Outage(self.name)
        self._until_end = until_end
        settings = _DEFAULTS | address.settings_of(CONSUMER)
        self._in_group = shared or "group_id" in settings
        self._group = settings.setdefault("group_id", f"tagtide-{store_id}")
        self._from_latest = settings.get("auto_offset_reset") == "latest"
        self._connection = Connection(address, create_topic=False)
        self._consumer = self._connection.start(
            KafkaConsumer, settings | {"enable_auto_commit": False, "auto_offset_reset": "none"}
        )
        self._membership = Membership(self._consumer, self._connection)
        self._joined = False
        self._unplaced: set[TopicPartition] = set()
        self._offsets: dict[TopicPartition, int] = {}
        self._highs: dict[TopicPartition, int] = {}
        self._unreported: dict[TopicPartition, OffsetAndMetadata] = {}
        self._reported_at = 0.0
        self._fault: TagtideError | None = None
        self._log = self._current_log()
        try:
            timeout = self._connection.start_timeout_ms
            self._firsts, self._ends = self._extents(self._all_partitions(), timeout)
        except errors.KafkaError as error:
            self.close()
            raise Unavailable(f"cannot read {self.name}: {self._connection.describe(error)}") from None
        if self._in_group:
            self._membership.subscribe()

    def read(self, limit: int, wait: float) -> Reading | None:
        deadline = time.monotonic() + wait
        records: list[Record] = []
        finished = False
        while not self._fault:
            self._step(records, limit, deadline)
            finished = self._finished()
            if finished or len(records) >= limit or time.monotonic() >= deadline:
                break
        moves = self._ledger.take_moves()
        self._report_offsets()
        if records or moves or not (finished or self._fault):
            return Reading(records, moves, self._progress(), self._lag())
        if self._fault:
            raise self._fault
        return None

    def acknowledge(self, moves: Sequence[Move]) -> None:
        self._ledger.acknowledge(moves)
        for move in moves:
            partition = TopicPartition(self._topic, int(move.partition.rpartition("/")[2]))
            self._unreported[partition] = OffsetAndMetadata(Offset.parse(move.after).next, "", -1)

    def rewind(self) -> None:
        self._ledger.forget()
        self._hold(self._offsets)

    def close(self) -> None:
        with contextlib.suppress(errors.KafkaError):
            if offsets := self._take_unreported():
                self._consumer.commit(offsets, timeout_ms=_LOOKUP_MS)
        with contextlib.suppress(errors.KafkaError):
            self._consumer.close(autocommit=False, timeout_ms=_LOOKUP_MS)

    def _step(self, records: list[Record], limit: int, deadline: float) -> None:
        trouble = self._trouble()
        try:
            wait = min(max(deadline - time.monotonic(), 0.005), _POLL_SECONDS)
            if self._membership.is_settled(wait):
                self._follow_assignment()
                if not trouble:
                    self._place(records)
                if not self._finished():
                    self._take(self._consumer.poll(wait * 1000, max(limit - len(records), 1)), records)
        except errors.OffsetOutOfRangeError:
            self._hold(self._offsets)
        except errors.LogTruncationError as error:
            self._back_up(error.divergent_offsets, records)
        except errors.GroupAuthorizationFailedError:
            self._fault = TagtideError(
                f"this login may not use the consumer group {self._group}: grant it, or set ?group_id="
            )
        except errors.KafkaError as error:
            trouble = self._connection.describe(error)
            if not isinstance(error, _PASSING):
                self._fault = TagtideError(f"cannot read {self.name}: {trouble}")
                return
            time.sleep(0.05)
        if trouble:
            self._outage.lasts(trouble)
        else:
            self._outage.is_over()

    def _trouble(self) -> str | None:
        if silence := self._connection.silence():
            return silence
        if not self._connection.partitions():
            return "the topic is gone"
        return f"the group {self._group} is still rebalancing" if self._membership.is_overdue() else None

    def _follow_assignment(self) -> None:
        if not self._in_group and (new := self._all_partitions() - self._consumer.assignment()):
            self._consumer.assign(self._consumer.assignment() | new)
            self._membership.on_partitions_assigned(new)
        while self._membership.arrivals:
            self._unplaced |= self._membership.arrivals.popleft()
            self._joined = True
            if self._in_group:
                numbers = sorted(partition.partition for partition in self._consumer.assignment())
                log.info("%s: this worker has partitions %s in group %s", self.name, numbers, self._group)
        mine = self._consumer.assignment()
        self._unplaced &= mine
        self._offsets = {tp: at for tp, at in self._offsets.items() if tp in mine - self._unplaced}
        if not self._log.same_log(self._current_log()):
            self._hold(mine)
        self._consumer.pause(*self._unplaced)

    def _hold(self, partitions: Iterable[TopicPartition]) -> None:
        """Read no more of these until they have been placed again."""
        for partition in list(partitions):
            self._unplaced.add(partition)
            self._offsets.pop(partition, None)

    def _place(self, records: list[Record]) -> None:
        """Start each waiting partition from its position, or from what the log has left of it."""
        partitions = self._unplaced & self._all_partitions()
        if not partitions:
            return
        current = self._current_log()
        firsts, ends = self._extents(partitions, _LOOKUP_MS)
        if not current.same_log(self._log):
            self._ends = {tp: ends.get(tp, 0) for tp in self._ends}
        self._log = current
        self._highs |= ends
        for partition in sorted(partitions):
            position = self._ledger.position(_key(partition))
            offset, gap = firsts[partition], None
            if position is not None:
                first = current._replace(next=offset)
                offset, gap = resume(_label(partition), Offset.parse(position), first, ends[partition])
            elif self._from_latest:
                offset = max(offset, self._ends.get(partition, 0))
            if gap:
                records.append(gap)
            if partition in self._ends:
                self._ends[partition] = min(self._ends[partition], ends[partition])
            self._consumer.seek(partition, offset)
            self._consumer.resume(partition)
            self._unplaced.discard(partition)
            self._reach(partition, offset)

    def _take(self, polled: dict[TopicPartition, list[Any]], records: list[Record]) -> None:
        if not self._log.same_log(self._current_log()):
            return  # these offsets count in another log, and the next step starts on it afresh
        parse = self._parser.parse
        for partition, messages in polled.items():
            if self._until_end and messages[-1].offset >= (end := self._ends.get(partition, 0)):
                messages = [message for message in messages if message.offset < end]
                self._reach(partition, max(end, self._offsets[partition]))
            else:
                self._reach(partition, messages[-1].offset + 1)
            self._highs[partition] = self._consumer.highwater(partition) or 0
            label = _label(partition)
            for message in messages:
                records += parse(message.value, f"{label}@{message.offset}")
        if not polled and not self._membership.arrivals:
            self._pass_markers()

    def _pass_markers(self) -> None:
        """Transaction markers and aborted messages take up offsets that no message reports."""
        for partition in (self._offsets.keys() & self._consumer.assignment()) - self._consumer.paused():
            offset = self._offsets[partition]
            if offset < (self._consumer.highwater(partition) or 0):
                self._reach(partition, self._consumer.position(partition, timeout_ms=0) or offset)

    def _back_up(self, divergent: dict[TopicPartition, Any], records: list[Record]) -> None:
        """A new leader lacks messages that were read: go back to where the two logs part."""
        for partition in divergent.keys() & self._offsets.keys():
            offset = divergent[partition].offset if divergent[partition] else 0
            place = f"{_label(partition)}@{self._offsets[partition]}"
            records.append(Gap(place, f"the topic was recreated or cut back; reading on from {offset}"))
            self._reach(partition, offset)
            self._hold({partition})

    def _reach(self, partition: TopicPartition, offset: int) -> None:
        self._offsets[partition] = offset
        self._ledger.advance(_key(partition), str(self._log._replace(next=offset)))
        if self._until_end and offset >= self._ends.get(partition, 0):
            self._consumer.pause(partition)

    def _finished(self) -> bool:
        """Whether the topic is read to its ends, by this worker or by the others of its group."""
        if not (self._until_end and self._joined) or self._unplaced or self._membership.arrivals:
            return False
        if any(offset < self._ends.get(partition, 0) for partition, offset in self._offsets.items()):
            return False
        for partition in self._ends.keys() - self._offsets.keys():
            offset = Offset.parse(self._ledger.position(_key(partition)) or str(self._firsts[partition]))
            if offset.next < self._ends[partition] or not offset.same_log(self._log):
                return False
        return True

    def _progress(self) -> float | None:
        if not self._until_end or not self._offsets:
            return None
        mine = self._offsets.keys() & self._ends.keys()
        total = sum(self._ends[partition] - self._firsts[partition] for partition in mine)
        return max(0.0, 1 - (self._lag() or 0) / total) if total > 0 else 1.0

    def _lag(self) -> int | None:
        ends = self._ends if self._until_end else self._highs
        lag = sum(max(0, ends.get(partition, 0) - offset) for partition, offset in self._offsets.items())
        return lag if self._joined else None

    def _report_offsets(self) -> None:
        """For lag tools only, so a failure is of no account: the next commit makes up for it."""
        if time.monotonic() - self._reported_at >= _REPORT_SECONDS and (offsets := self._take_unreported()):
            self._reported_at = time.monotonic()
            with contextlib.suppress(errors.KafkaError):
                self._consumer.commit_async(offsets)

    def _take_unreported(self) -> dict[TopicPartition, OffsetAndMetadata]:
        offsets, self._unreported = self._unreported, {}
        return {partition: offsets[partition] for partition in offsets.keys() & self._consumer.assignment()}

    def _all_partitions(self) -> set[TopicPartition]:
        return {TopicPartition(self._topic, number) for number in self._connection.partitions()}

    def _extents(self, partitions: set[TopicPartition], timeout_ms: int) -> tuple[dict, dict]:
        firsts = self._consumer.beginning_offsets(partitions, timeout_ms)
        return firsts, self._consumer.end_offsets(partitions, timeout_ms)

    def _current_log(self) -> Offset:
        cluster = self._connection.cluster
        topic_id = cluster.topic_id(self._topic)
        return Offset(0, "".join((cluster.cluster_id or "").split()), topic_id.hex if topic_id else "")


def _label(partition: TopicPartition) -> str:
    return f"{partition.topic}/{partition.partition}"


def _key(partition: TopicPartition) -> str:
    """With no host in it, since the same cluster answers at many."""
    return f"kafka:{_label(partition)}"

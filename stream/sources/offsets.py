"""Positions in a Kafka partition, and where to go on when the log no longer holds one."""

from typing import NamedTuple

from ...model.records import Gap


class Offset(NamedTuple):
    """The next message to read, and which log that number counts in. Brokers before 2.8 give no topic id."""

    next: int
    cluster_id: str = ""
    topic_id: str = ""

    def __str__(self) -> str:
        return f"{self.next} {self.cluster_id} {self.topic_id}".rstrip()

    @classmethod
    def parse(cls, position: str) -> "Offset":
        number, *log = position.split(" ", 2)
        return cls(int(number), *log)

    def same_log(self, other: "Offset") -> bool:
        """True unless an id shows that the two count in different logs."""
        mine, theirs = self.topic_id, other.topic_id
        if not (mine and theirs):
            mine, theirs = self.cluster_id, other.cluster_id
        return not (mine and theirs) or mine == theirs


def resume(label: str, stored: Offset, first: Offset, end: int) -> tuple[int, Gap | None]:
    """Where to go on in a log that now runs from `first` to `end`, and what was lost on the way.

    After a change of log it is read from its start: a post that the store has is not counted again.
    """
    place = f"{label}@{stored.next}"
    if not stored.same_log(first):
        return first.next, Gap(place, "the topic was recreated; reading the new one from its start")
    if stored.next > end:
        reason = f"the topic was recreated or cut back, and now ends at {end}; reading it from its start"
        return first.next, Gap(place, reason)
    if stored.next < first.next:
        reason = f"retention removed messages before they were read; going on from {first.next}"
        return first.next, Gap(place, reason, first.next - stored.next)
    return stored.next, None

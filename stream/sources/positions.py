"""The stored positions of every kind of source, in words."""

from datetime import UTC, datetime

import msgspec

from .file_reader import FilePosition
from .offsets import Offset
from .pipe_reader import PipeReader


def in_words(partition: str, position: str) -> tuple[str, str]:
    """What was read, and how far.

    >>> in_words("kafka:posts/2", "551 cluster topic")
    ('kafka:posts/2', 'offset 551')
    """
    if partition.startswith("forward "):
        _, topic, partition = partition.split(" ", 2)
        source, reached = in_words(partition, position)
        return f"{source}, forwarded to {topic}", reached
    if partition.startswith("file:"):
        finished = msgspec.json.decode(position, type=FilePosition).finished
        return partition.removeprefix("file:"), "read to its end" if finished else "unfinished"
    if partition.startswith("kafka:"):
        return partition, f"offset {Offset.parse(position).next:,}"
    if partition == PipeReader.partition:
        return partition, f"{int(position.rpartition(':')[2]):,} records in the last run"
    if heard_to := int(position.split()[0]):
        return partition, f"heard to {datetime.fromtimestamp(heard_to / 1e6, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return partition, "nothing heard yet"

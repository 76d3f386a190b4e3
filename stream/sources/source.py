"""A source is two things: the next records, and the position after them."""

from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct

from ...model.records import Move, Record

StoredPosition = Callable[[str], str | None]
"""Gives the position that the store holds for a partition. The store is the authority on positions."""


class Reading(Struct, frozen=True):
    """The records of one micro-batch, and the moves that are committed with them. Either may be empty."""

    records: list[Record]
    moves: list[Move]
    progress: float | None = None
    """The share of a finite source that has been read, from 0 to 1."""
    lag: int | None = None
    """The number of messages that are still waiting, where the source knows it."""


class Source(Protocol):
    """For one thread at a time. The pipeline may read ahead of what it has acknowledged."""

    name: str
    """What to call the source in a log. Like partitions and positions, it holds no credential."""

    def read(self, limit: int, wait: float) -> Reading | None:
        """About `limit` records at most, within about `wait` seconds; None at the end of the source.

        A finite source fills the reading whatever `wait` is, so that a replay is reproducible. A fault
        that waiting cannot cure raises TagtideError, after the records before it have been returned.
        """
        ...

    def acknowledge(self, moves: Sequence[Move]) -> None:
        """These moves are committed."""
        ...

    def rewind(self) -> None:
        """Readings since the last acknowledged one were not committed: go back to the stored positions."""
        ...

    def close(self) -> None: ...

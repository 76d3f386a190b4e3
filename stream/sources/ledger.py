"""Keeps a source's moves in one chain a partition, while the pipeline reads ahead of its commits."""

from collections.abc import Sequence

from ...model.records import Move
from .source import StoredPosition


class Ledger:
    def __init__(self, stored: StoredPosition) -> None:
        self._stored = stored
        self._handed_out: dict[str, str | None] = {}
        self._committed: dict[str, str | None] = {}
        self._reached: dict[str, str] = {}

    def position(self, partition: str) -> str | None:
        """Where to read on from: past our own uncommitted records, or else where the store says."""
        if partition in self._reached:
            return self._reached[partition]
        if self._handed_out.get(partition) == self._committed.get(partition):
            self._handed_out[partition] = self._committed[partition] = self._stored(partition)
        return self._handed_out[partition]

    def advance(self, partition: str, position: str) -> None:
        """Note how far the reading under way has come, in a partition whose `position` was asked for."""
        self._reached[partition] = position

    def take_moves(self) -> list[Move]:
        reached, self._reached = self._reached, {}
        moves = [Move(name, self._handed_out[name], position) for name, position in reached.items()]
        self._handed_out.update(reached)
        return [move for move in moves if move.before != move.after]

    def acknowledge(self, moves: Sequence[Move]) -> None:
        for move in moves:
            if move.partition in self._committed:
                self._committed[move.partition] = move.after

    def forget(self) -> None:
        self._handed_out.clear()
        self._committed.clear()
        self._reached.clear()

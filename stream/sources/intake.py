"""What stands between any source and the pipeline."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from ...model.errors import TagtideError, Unavailable
from ...model.portions import portions
from ...model.records import Move
from .source import Reading, Source


class Intake:
    """Hands out a heavy reading in portions. Its moves go with the last, and a post read twice counts once.

    With `until_end`, a fault of the source ends it and is kept in `fault`, so that what came before it still
    reaches the model and the sink.
    """

    def __init__(self, source: Source, until_end: bool) -> None:
        self.name = source.name
        self.fault: TagtideError | None = None
        self._source = source
        self._until_end = until_end
        self._held: deque[Reading] = deque()

    def read(self, limit: int, wait: float) -> Reading | None:
        if not self._held and (reading := self._next(limit, wait)):
            *first, last = portions(reading.records)
            self._held += [replace(reading, records=records, moves=[]) for records in first]
            self._held.append(replace(reading, records=last))
        return self._held.popleft() if self._held else None

    def acknowledge(self, moves: Sequence[Move]) -> None:
        self._source.acknowledge(moves)

    def rewind(self) -> None:
        self._held.clear()
        self.fault = None
        self._source.rewind()

    def close(self) -> None:
        self._source.close()

    def _next(self, limit: int, wait: float) -> Reading | None:
        try:
            return self._source.read(limit, wait)
        except TagtideError as error:
            if isinstance(error, Unavailable) or not self._until_end:
                raise
            self.fault = error
            return None

"""What every file format does: cut whole records off the front of a buffer."""

from typing import Protocol

from msgspec import Struct

from ...model.errors import TagtideError
from ...model.records import Record


class CutShort(TagtideError):
    """The content ends too early, perhaps only because it is still being written."""


class Place(Struct, frozen=True, array_like=True):
    """All that a cutter needs to go on from the middle of a file."""

    number: int = 1
    """Of the next line or, in a JSON document, of the next record."""
    inside: bool = False
    """Within a JSON array, or within a line that is too long to keep."""


class Cut(Struct, frozen=True):
    records: list[Record]
    used: int
    """The number of bytes that they took."""
    place: Place
    broken: int = 0
    """The number of posts that were kept although some of their emoji are broken bytes."""
    fault: TagtideError | None = None
    """Why nothing can be read beyond these records."""


class Cutter(Protocol):
    def cut(self, data: bytes, place: Place, final: bool) -> Cut:
        """Leaves a record that may be incomplete, unless no more data will come."""
        ...

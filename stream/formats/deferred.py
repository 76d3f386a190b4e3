"""Hands out the lines of JSON Lines as they are, for another machine to parse."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from ...model.errors import TagtideError
from ...model.records import Record, Rejected, Unparsed
from .options import DateOrder, ReadOptions
from .parser import Parser

_TRIAL_LINES = 1000


@dataclass(frozen=True)
class DeferringOptions(ReadOptions):
    """A file read under these gives one item a line, so it does not share a position with other readings."""

    deferring: bool = True


class DeferringParser(Parser):
    """Also tries the first lines itself, so that a file is judged as a whole, just as on one machine."""

    def __init__(self, options: ReadOptions) -> None:
        super().__init__(options)
        self._trials = _TRIAL_LINES

    def parse(self, payload: bytes | None, position: str) -> list[Record]:
        if not payload or payload.isspace():
            return []
        times = self.times
        if self._trials > 0 or (times.order is None and (times.shown or times.doubt)):
            records = super().parse(payload, position)
            if len(records) == 1 and type(records[0]) is Rejected:
                return records
            self._trials -= 1
        return [cast(Record, Unparsed(payload, position, cast(DateOrder | None, times.order)))]


def parse_deferred(items: Iterable[Record | Unparsed], options: ReadOptions) -> Iterator[Record]:
    """The records that a plain reading of the file gives."""
    parser = Parser(replace(options, encoding=None, format=None))
    for item in items:
        if not isinstance(item, Unparsed):
            yield item
            continue
        parser.times.order = item.date_order
        yield from parser.parse(item.line, item.position)
        if parser.times.doubt:
            raise TagtideError(f"{item.position}: {parser.times.doubt}")

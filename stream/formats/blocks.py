"""Reads a file's content a block of records at a time, and can go back to any block."""

import logging
import zlib
from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from ...model.errors import TagtideError
from ...model.records import Record, Rejected
from .cutting import Cut, Cutter, Place
from .limits import MAX_RECORD_BYTES
from .options import DateOrder, ReadOptions
from .parser import Parser
from .sniff import choose_cutter, file_parser
from .unpack import PIECE_BYTES

log = logging.getLogger("tagtide")


class Bookmark(Struct, frozen=True, array_like=True):
    """A block: where it starts and ends, and the checksum of everything up to its end."""

    start: int = 0
    end: int = 0
    checksum: int = 0
    place: Place = Place()


class Blocks(Protocol):
    parser: Parser
    bookmark: Bookmark
    """Of the block that `next` gave last."""

    def seek(self, bookmark: Bookmark) -> bool:
        """Makes a new reader go on with that block. If the content differs: False, and it is spent."""
        ...

    def next(self) -> list[Record] | None:
        """None when no whole record is left for now."""
        ...

    def finish(self) -> list[Record]:
        """The last record, if nothing marks its end. No bookmark covers it, since it may yet grow."""
        ...

    def close(self) -> None:
        """Gives the warnings, and raises if the content ended badly."""
        ...


class TextBlocks:
    """`read` gives the next piece of UTF-8; `look_ahead` finds the order of dates in the rest of the file."""

    def __init__(
        self,
        read: Callable[[], bytes],
        name: str,
        options: ReadOptions,
        look_ahead: Callable[[], DateOrder | None] | None,
    ) -> None:
        self.parser = file_parser(options)
        self.bookmark = Bookmark()
        self.rest = b""
        """What has been read and not yet cut."""
        self._read, self._name, self._options, self._look_ahead = read, name, options, look_ahead
        self._cutter: Cutter | None = None
        self._offset, self._checksum, self._place = 0, 0, Place()
        self._broken = 0
        self.fault: TagtideError | None = None
        self._is_stuck = False

    def seek(self, bookmark: Bookmark) -> bool:
        self._fill()
        try:
            self._choose()
        except TagtideError:
            return False
        while self._offset + len(self.rest) < bookmark.end:
            self._use(min(len(self.rest), bookmark.start - self._offset))
            if not self._fill():
                return False
        self._use(bookmark.start - self._offset)
        self.bookmark, self._place = bookmark, bookmark.place
        return zlib.crc32(self.rest[: bookmark.end - bookmark.start], self._checksum) == bookmark.checksum

    def next(self) -> list[Record] | None:
        while self._fill() or not self._is_stuck:
            if self._cutter is None and not self._has_a_line():
                self._is_stuck = True
                continue
            cut = self._cut(final=False)
            self._is_stuck = not cut.used or cut.fault is not None
            if cut.used:
                start, place, self._place = self._offset, self._place, cut.place
                self._use(cut.used)
                self.bookmark = Bookmark(start, self._offset, self._checksum, place)
                return cut.records
        return None

    def finish(self) -> list[Record]:
        is_open = self._place.inside or self.rest.strip()
        return self._cut(final=True).records if is_open and self.fault is None else []

    def close(self) -> None:
        self.warn()
        if self.fault:
            raise self.fault

    def warn(self) -> None:
        if self._broken:
            log.warning(
                "%s: %d %s emoji that are not valid %s, and \ufffd stands for them. If the file has another"
                " encoding, such as cp1252, replay it into a new store with --encoding",
                self._name,
                self._broken,
                "post has" if self._broken == 1 else "posts have",
                self._options.encoding or "UTF-8",
            )
            self._broken = 0

    def _fill(self) -> bool:
        """Reads as much again as is held, so that a long record is not scanned once for every piece."""
        pieces, wanted = [self.rest], max(PIECE_BYTES, min(len(self.rest), MAX_RECORD_BYTES // 4))
        try:
            while wanted > 0 and self.fault is None and (piece := self._read()):
                pieces.append(piece)
                wanted -= len(piece)
        except TagtideError as error:
            self.fault = error
        self.rest = b"".join(pieces)
        return len(pieces) > 1

    def _use(self, size: int) -> None:
        self._checksum = zlib.crc32(memoryview(self.rest)[:size], self._checksum)
        self._offset += size
        self.rest = self.rest[size:]

    def _has_a_line(self) -> bool:
        return len(self.rest) >= PIECE_BYTES or b"\n" in self.rest.lstrip() or b"\r" in self.rest.strip()

    def _choose(self) -> Cutter:
        if self._cutter is None:
            self._cutter = choose_cutter(self.rest, self._name, self._options.format, self.parser)
        return self._cutter

    def _cut(self, final: bool) -> Cut:
        times = self.parser.times
        cut = self._choose().cut(self.rest, self._place, final)
        if times.doubt and times.order is None and self._look_ahead:
            times.order = times.shown or self._look_ahead()
            if times.order is None:
                doubts = (
                    one for one in cut.records if isinstance(one, Rejected) and one.reason == times.doubt
                )
                raise TagtideError(f"{next(doubts).position}: {times.doubt}")
            cut = self._choose().cut(self.rest, self._place, final)
        self._broken += cut.broken
        self.fault = self.fault or cut.fault
        return cut


def date_order(read: Callable[[], bytes], name: str, options: ReadOptions) -> DateOrder | None:
    """The order shown by the first dates that can be read in only one way."""
    blocks = TextBlocks(read, name, options, None)
    while blocks.parser.times.shown is None:
        if blocks.next() is None:
            blocks.finish()
            break
    return blocks.parser.times.shown

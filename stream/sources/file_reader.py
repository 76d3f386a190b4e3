"""Reads one path from its stored position, through growth, replacement and rotation."""

import logging
import os
import time
import zlib
from pathlib import Path

import msgspec

from ...model.errors import TagtideError
from ...model.records import Move, Record
from ..formats.blocks import Bookmark
from ..formats.cutting import CutShort
from ..formats.options import ReadOptions
from ..formats.values import storable
from .open_file import SETTLE_SECONDS, OpenFile, signature, unreadable
from .outcome import Outcome
from .source import StoredPosition

log = logging.getLogger("tagtide")


class FilePosition(msgspec.Struct, omit_defaults=True):
    options: int
    """A checksum of the options: under others, the file holds other records."""
    inode: int = 0
    block: Bookmark | None = None
    taken: int = 0
    """The number of the block's records that were handed out."""
    tail: tuple[str, int] | None = None
    """Beyond the last block: the file's signature, and the number of records that were handed out."""
    outcome: Outcome = msgspec.field(default_factory=Outcome)
    finished: str | None = None
    """The file's signature when its end was reached."""


class FileReader:
    def __init__(self, path: Path, stored: StoredPosition, options: ReadOptions, follow: bool) -> None:
        self.partition = storable(f"file:{path.resolve()}")
        self.fault: str | None = None
        """Why the file could not be read to its end. Whoever reports it clears it."""
        self.may_stay_open = True
        self._path, self._name = path, storable(str(path))
        self._options, self._follow = options, follow
        self._saved = stored(self.partition)
        self._position = self._restored()
        self.was_read = self._position.finished is not None and self._position.outcome.accepted
        """Whether an earlier run read the file to its end, and it has given no record since."""
        self._file: OpenFile | None = None
        self._pending: list[Record] = []
        self._to_skip = 0
        self._ending: os.stat_result | None = None
        self._left_at: str | None = None
        self._unreported: TagtideError | None = None

    def take(self, limit: int) -> list[Record]:
        """Fewer than `limit` records means that there are no more for now."""
        records: list[Record] = []
        while len(records) < limit and (self._pending or self._advance()):
            piece = self._pending[: limit - len(records)]
            del self._pending[: len(piece)]
            if self._ending and self._position.tail:
                self._position.tail = self._position.tail[0], self._position.tail[1] + len(piece)
            else:
                self._position.taken += len(piece)
            self._position.outcome.note(piece)
            self.was_read = False
            records += piece
        return records

    def move(self) -> Move | None:
        """The step since the last call."""
        before, after = self._saved, msgspec.json.encode(self._position).decode()
        if after == before or self._position.inode == 0:
            return None
        self._saved = after
        return Move(self.partition, before, after)

    def bytes_read(self) -> int:
        return self._file.bytes_read() if self._file else 0

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._ending = None, None

    def _fresh(self) -> FilePosition:
        chosen = {name: value for name, value in vars(self._options).items() if value not in (None, ())}
        return FilePosition(zlib.crc32(repr(chosen).encode()))

    def _restored(self) -> FilePosition:
        fresh = self._fresh()
        position = msgspec.json.decode(self._saved, type=FilePosition) if self._saved else fresh
        return position if position.options == fresh.options else fresh

    def _advance(self) -> bool:
        """Takes one step towards more pending records; False if there is none to take for now."""
        try:
            if self._file is None:
                return self._open()
            if self._ending:
                return self._end(self._file, self._ending)
            return self._read(self._file)
        except (TagtideError, OSError) as error:
            self.close()
            self._unreported = unreadable(self._name, error) if isinstance(error, OSError) else error
            return self._report()

    def _report(self) -> bool:
        """A followed file may be faulty only because it is still being written."""
        status = self._status()
        is_settled = status is None or time.time() - status.st_mtime >= SETTLE_SECONDS
        is_early = isinstance(self._unreported, CutShort) and self._follow and not is_settled
        if self._unreported and not is_early:
            self.fault, self._unreported = str(self._unreported), None
        return False

    def _status(self) -> os.stat_result | None:
        try:
            return self._path.stat()
        except FileNotFoundError:
            return None

    def _open(self) -> bool:
        status = self._status() if self._follow else self._path.stat()
        if status is None or signature(status) == self._left_at:
            return self._report()
        self._left_at, self._unreported = signature(status), None
        if self._left_at == self._position.finished:
            return self._check_outcome()
        rotated = self._rotated() if self._position.inode not in (0, status.st_ino) else None
        if not (rotated and self._resume(rotated)) and not self._resume(self._path):
            if self._position.block:
                log.info("%s has changed, and is read again from its start", self._name)
            self._position, self._to_skip = self._fresh(), 0
            self._file = OpenFile(self._path, self._name, self._options)
        if self._file:
            self._position.inode, self._position.finished = self._file.status().st_ino or -1, None
        return True

    def _rotated(self) -> Path | None:
        """The file that was read before, if it has been renamed and may have an unread end."""
        with os.scandir(self._path.parent) as entries:
            for entry in entries:
                if entry.inode() == self._position.inode and entry.name.startswith(self._path.stem):
                    return None if signature(entry.stat()) == self._position.finished else Path(entry)
        return None

    def _resume(self, path: Path) -> bool:
        block, tail = self._position.block, self._position.tail
        if block is None and (tail is None or tail[0] != signature(path.stat())):
            return False
        self._file = OpenFile(path, self._name, self._options)
        if block and not self._file.blocks.seek(block):
            self.close()
        self._to_skip = self._position.taken
        return self._file is not None

    def _read(self, file: OpenFile) -> bool:
        if file.was_rewritten():
            self.close()
            self._left_at = None
            return True
        # Both are looked at before reading, so that nothing written before a rotation is missed.
        current, status = self._status(), file.status()
        is_replaced = current is not None and current.st_ino != status.st_ino and current.st_size > 0
        records = file.blocks.next()
        if records is not None:
            skipped = min(self._to_skip, len(records))
            self._pending, self._to_skip = records[skipped:], self._to_skip - skipped
            if self._to_skip == 0:
                self._position.block, self._position.taken = file.blocks.bookmark, skipped
            return True
        is_idle = not self.may_stay_open and time.time() - status.st_mtime >= SETTLE_SECONDS
        if self._follow and not (is_replaced or is_idle or file.is_complete()):
            file.pause()
            return False
        if self._position.tail is None or self._position.tail[0] != signature(status):
            self._position.tail = signature(status), 0
        self._pending, self._ending = file.blocks.finish()[self._position.tail[1] :], status
        return True

    def _end(self, file: OpenFile, status: os.stat_result) -> bool:
        self._left_at = signature(status)
        file.blocks.close()
        self.close()
        self._position.finished, self._position.tail = self._left_at, None
        self._position.outcome.note_end(self._name, file.blocks.parser.filtered)
        current = self._status()
        if current is not None and current.st_ino != status.st_ino:
            self._position = self._fresh()
            return True
        return self._check_outcome()

    def _check_outcome(self) -> bool:
        fault = self._position.outcome.fault(self._name)
        if fault and self._follow:
            log.warning("%s", fault)
        elif fault:
            self.fault = fault
        return False

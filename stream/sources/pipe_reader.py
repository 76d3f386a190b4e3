"""Reads standard input or a named pipe, which can be read only once and may fall silent."""

import contextlib
import io
import os
import queue
import sys
import threading
import time
from collections import deque
from pathlib import Path
from uuid import uuid4

from ...model.errors import TagtideError
from ...model.records import Move, Record
from ..formats.blocks import TextBlocks
from ..formats.options import ReadOptions
from ..formats.unpack import Unpacked
from ..formats.values import storable
from .open_file import unreadable
from .outcome import Outcome
from .source import StoredPosition

STANDARD_INPUT = "-"
_PIECES_AHEAD = 32
_PATIENCE_SECONDS = 1.0
"""A replay that waits for input comes back this often, so that it can be stopped."""


class PipeReader:
    """Holds each reading until it is acknowledged, so that it can be handed out again."""

    partition = "pipe"

    def __init__(self, path: Path, stored: StoredPosition, options: ReadOptions, follow: bool) -> None:
        self.fault: str | None = None
        self.has_ended = False
        self._path, self._stored, self._options, self._follow = path, stored, options, follow
        self._name = "stdin" if str(path) == STANDARD_INPUT else storable(str(path))
        self._blocks = TextBlocks(self._next_piece, self._name, options, lambda: None)
        self._pieces: queue.Queue[bytes | TagtideError] = queue.Queue(_PIECES_AHEAD)
        self._pump = threading.Thread(target=self._run_pump, name="tagtide-pipe", daemon=True)
        self._is_drained = self._is_closed = False
        self._deadline = 0.0
        self._outcome = Outcome()
        self._pending: deque[Record] = deque()
        self._unmoved: list[Record] = []
        self._unacknowledged: deque[tuple[Move, list[Record]]] = deque()
        self._saved: str | None = None
        self._run, self._count = uuid4().hex[:8], 0

    def take(self, limit: int) -> list[Record]:
        """What there is now. A replay gets none until its batch is full, however the input is paced."""
        self._deadline = time.monotonic() + (0 if self._follow else _PATIENCE_SECONDS)
        if self._pump.ident is None:
            self._pump.start()
        while len(self._pending) < limit and not self.has_ended and self._advance():
            pass
        if len(self._pending) < limit and not (self._follow or self.has_ended):
            return []
        records = [self._pending.popleft() for _ in range(min(limit, len(self._pending)))]
        self._unmoved += records
        return records

    def move(self) -> Move | None:
        if not self._unmoved:
            return None
        self._count += len(self._unmoved)
        before = self._saved if self._unacknowledged else self._stored(self.partition)
        self._saved = f"{self._run}:{self._count}"
        move = Move(self.partition, before, self._saved)
        self._unacknowledged.append((move, self._unmoved))
        self._unmoved = []
        return move

    def acknowledge(self, position: str | None) -> None:
        if any(move.after == position for move, _ in self._unacknowledged):
            while self._unacknowledged.popleft()[0].after != position:
                pass

    def rewind(self) -> None:
        self.acknowledge(self._stored(self.partition))
        while self._unacknowledged:
            self._pending.extendleft(reversed(self._unacknowledged.pop()[1]))

    def bytes_read(self) -> int:
        return 0

    def close(self) -> None:
        self._is_closed = True

    def _advance(self) -> bool:
        try:
            records = self._blocks.next()
            if records is None and not (self._is_drained or self._blocks.fault):
                return False
            self.has_ended = records is None
            records = self._blocks.finish() if records is None else records
            self._outcome.note(records)
            self._pending += records
            if self.has_ended:
                self._blocks.close()
                self._outcome.note_end(self._name, self._blocks.parser.filtered)
                self.fault = self._outcome.fault(self._name)
        except TagtideError as error:
            self.has_ended, self.fault = True, str(error)
        return True

    def _next_piece(self) -> bytes:
        if self._is_drained:
            return b""
        try:
            piece = self._pieces.get(timeout=max(self._deadline - time.monotonic(), 0))
        except queue.Empty:
            return b""
        self._is_drained = not piece or isinstance(piece, TagtideError)
        if isinstance(piece, TagtideError):
            raise piece
        return piece

    def _run_pump(self) -> None:
        try:
            with self._open() as file:
                content = Unpacked(file, self._name, self._options.encoding)
                while not self._is_closed and (piece := content.read()):
                    self._put(piece)
        except (TagtideError, OSError) as error:
            self._put(unreadable(self._name, error) if isinstance(error, OSError) else error)
        finally:
            self._put(b"")

    def _put(self, piece: bytes | TagtideError) -> None:
        while not self._is_closed:
            with contextlib.suppress(queue.Full):
                return self._pieces.put(piece, timeout=0.5)

    def _open(self) -> io.BufferedReader:
        if str(self._path) != STANDARD_INPUT:
            return self._path.open("rb")
        try:
            # A copy, because Python cannot exit while a thread waits inside sys.stdin.
            return os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        except io.UnsupportedOperation:
            return io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))

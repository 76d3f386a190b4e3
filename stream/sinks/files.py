"""JSON Lines, appended to a file or written to a pipe."""

import contextlib
import errno
import fcntl
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec

from ...model.errors import TagtideError, Unavailable
from ..sources.folders import would_list

_NOT_JSON_LINES = {".gz", ".bz2", ".xz", ".zst", ".zip", ".csv", ".tsv", ".parquet", ".db", ".sqlite"}
_BLOCK = 1 << 16
_LONGEST_LINE = 64 << 20


def check_file_sink(path: Path, inputs: Sequence[Path]) -> None:
    _check_name(path)
    real = path.resolve()
    for source in inputs:
        is_same = source.is_file() and path.is_file() and source.samefile(path)
        if is_same or (source.is_dir() and would_list(source.resolve(), real)):
            raise TagtideError(f"--out {path} would be read back as input from {source}: write it elsewhere")
    if path.is_dir():
        raise TagtideError(f"cannot write to {path}: {os.strerror(errno.EISDIR)}")
    if not path.exists() and not real.parent.is_dir():
        raise TagtideError(f"cannot write to {path}: {os.strerror(errno.ENOENT)}")
    if not os.access(path if path.exists() else real.parent, os.W_OK):
        raise TagtideError(f"cannot write to {path}: {os.strerror(errno.EACCES)}")


def _check_name(path: Path) -> None:
    if path.suffix.lower() in _NOT_JSON_LINES:
        raise TagtideError(
            f"the output is plain JSON Lines, not {path.suffix}: give it a name like out.jsonl"
        )


def open_file_sink(path: Path) -> "FileSink | PipeSink":
    _check_name(path)
    try:
        if path.exists() and not path.is_file():
            return PipeSink(path.open("wb"), str(path), owned=True)
        path.open("a+b").close()
    except OSError as error:
        raise TagtideError(f"cannot write to {path}: {error.strerror}") from None
    return FileSink(path)


class FileSink:
    """Opens and locks the file for each write, so it can be rotated, and several workers can share it."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path.absolute()
        self._synced: int | None = None

    def write(self, messages: Sequence[tuple[str, bytes]]) -> None:
        try:
            with self._path.open("a+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                _end_last_line(file)
                file.write(_lines(messages))
                file.flush()
                os.fsync(file.fileno())
                self._sync_name(os.fstat(file.fileno()).st_ino)
        except OSError as error:
            raise Unavailable(f"cannot write to {self.name}: {error.strerror}") from None

    def close(self) -> None:
        """Nothing stays open between writes."""

    def _sync_name(self, inode: int) -> None:
        """A new file survives a power cut only once its folder is on the disk too."""
        if inode != self._synced and os.access(self._path.parent, os.R_OK):
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
            self._synced = inode


class PipeSink:
    def __init__(self, stream: BinaryIO, name: str, *, owned: bool) -> None:
        self.name = name
        self._stream = stream
        self._owned = owned

    @classmethod
    def standard_output(cls) -> "PipeSink":
        return cls(sys.stdout.buffer, "standard output", owned=False)

    def write(self, messages: Sequence[tuple[str, bytes]]) -> None:
        try:
            # Under PYTHONUNBUFFERED the stream is raw, and a signal can cut a write short.
            rest = memoryview(_lines(messages))
            while rest:
                rest = rest[self._stream.write(rest) or 0 :]
            self._stream.flush()
        except OSError as error:
            # Not Unavailable: a reader that has gone does not return, and half a line cannot be taken back.
            raise TagtideError(f"cannot write to {self.name}: {error.strerror}") from None

    def close(self) -> None:
        if self._owned:
            with contextlib.suppress(OSError):
                self._stream.close()


def _lines(messages: Sequence[tuple[str, bytes]]) -> bytes:
    return b"\n".join([value for _, value in messages] + [b""])


def _end_last_line(file: BinaryIO) -> None:
    """Remove half a record that a kill or a full disk left: it was never acknowledged, so it comes again.

    Any other last line that lacks its line break is somebody's data, and is given one.
    """
    start = file.seek(0, os.SEEK_END)
    tail = b""
    while start and len(tail) < _LONGEST_LINE:
        size = min(start, max(_BLOCK, len(tail)))
        file.seek(start - size)
        _, line_break, last = file.read(size).rpartition(b"\n")
        start, tail = start - len(last), last + tail
        if line_break:
            break
    if _is_half_a_record(tail):
        file.truncate(start)
    elif tail:
        file.write(b"\n")


def _is_half_a_record(line: bytes) -> bool:
    if not (line == b"{" or line.startswith(b'{"')):
        return False
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return True
    return False

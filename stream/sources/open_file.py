"""One opening of a file. It stays with the same content when the file is renamed."""

import os
import time
from pathlib import Path

from ...model.errors import TagtideError
from ..formats.blocks import Blocks, TextBlocks, date_order
from ..formats.options import DateOrder, ReadOptions
from ..formats.parquet import ParquetBlocks
from ..formats.sniff import PARQUET_MAGIC, extension
from ..formats.unpack import Unpacked

SETTLE_SECONDS = 30.0
"""A followed file that ends in the middle of a line is taken to be complete after so long a silence."""
_SETTLE_JSON_SECONDS = 1.0
_WITNESS_BYTES = 1024


def signature(status: os.stat_result) -> str:
    """Changes whenever the file does."""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"


def unreadable(name: str, error: OSError) -> TagtideError:
    return TagtideError(f"cannot read {name}: {(error.strerror or str(error)).lower()}")


class OpenFile:
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        self._path, self._name, self._options = path, name, options
        self._file = path.open("rb")
        self._content = Unpacked(self._file, name, options.encoding)
        self._witness: tuple[int, bytes] | None = None
        try:
            self.blocks = self._choose_blocks()
        except BaseException:
            self._file.close()
            raise

    def status(self) -> os.stat_result:
        return os.fstat(self._file.fileno())

    def bytes_read(self) -> int:
        if isinstance(self.blocks, ParquetBlocks):
            return int(self.blocks.share_read() * self.status().st_size)
        return self._file.tell()

    def is_complete(self) -> bool:
        """At the end of a followed file: whether to stop waiting for the rest of its last record."""
        if not isinstance(self.blocks, TextBlocks) or self._content.compression or self.blocks.fault:
            return True
        rest, silence = self.blocks.rest.strip(), time.time() - self.status().st_mtime
        looks_whole = rest[:1] + rest[-1:] in (b"{}", b"[]") and rest.count(b"{") == rest.count(b"}")
        return bool(rest) and silence >= (_SETTLE_JSON_SECONDS if looks_whole else SETTLE_SECONDS)

    def pause(self) -> None:
        """At the end of a followed file: remembers its last bytes, for `was_rewritten`."""
        if self._witness is None or self._witness[0] != self._file.tell():
            self._witness = self._file.tell(), self._bytes_before(self._file.tell())
        if isinstance(self.blocks, TextBlocks):
            self.blocks.warn()

    def was_rewritten(self) -> bool:
        """Whether the file was truncated since `pause`, even if it has grown past that size again."""
        if self._witness is None:
            return False
        end, last_bytes = self._witness
        return self.status().st_size < self._file.tell() or self._bytes_before(end) != last_bytes

    def close(self) -> None:
        self._file.close()

    def _bytes_before(self, end: int) -> bytes:
        raw, size = self._file.raw, min(end, _WITNESS_BYTES)
        resume = raw.tell()
        raw.seek(end - size, os.SEEK_SET)
        data = raw.read(size)
        raw.seek(resume, os.SEEK_SET)
        return data or b""

    def _choose_blocks(self) -> Blocks:
        chosen, magic = self._options.format, self._file.peek(8)
        is_parquet = magic.startswith(PARQUET_MAGIC) or (
            magic[:4] == b"PAR1" and extension(self._name) != ".txt"
        )
        if chosen == "parquet" or (chosen is None and is_parquet):
            return ParquetBlocks(self._file, self._name, self._options)
        return TextBlocks(self._content.read, self._name, self._options, self._date_order)

    def _date_order(self) -> DateOrder | None:
        with self._path.open("rb") as file:
            return date_order(
                Unpacked(file, self._name, self._options.encoding).read, self._name, self._options
            )

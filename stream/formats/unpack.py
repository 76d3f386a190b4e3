"""Undoes compression and encoding, so that every reader sees UTF-8."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable
from typing import Any

import zstandard

from ...model.errors import TagtideError
from .cutting import CutShort

PIECE_BYTES = 128 * 1024

_KEEP_BROKEN = "tagtide-keep-broken"


def _keep_broken(error: Any) -> tuple[str, int]:
    """What is wrong in its own encoding stays wrong in UTF-8, where each reader knows what to do with it.

    In UTF-16 that is half an emoji, and it becomes half of one.
    """
    return "\udcf0\udc9f" if error.encoding.startswith("utf-16") else "\udcff", error.end


codecs.register_error(_KEEP_BROKEN, _keep_broken)


class _Zstandard:
    """zstandard's own reader takes a file that was cut short for a whole one."""

    _STEP = 1024  # a step can expand 30,000 times

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._frame, self._unused = file, None, b""

    def read1(self, size: int) -> bytes:
        while data := self._unused or self._file.read1(self._STEP):
            frame = self._frame or zstandard.ZstdDecompressor().decompressobj()
            piece = frame.decompress(data)
            self._frame, self._unused = (None, frame.unused_data) if frame.eof else (frame, b"")
            if piece:
                return piece
        if self._frame is not None:
            raise EOFError
        return b""


_COMPRESSIONS = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY|\x17rE)", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _Zstandard),
}


class Unpacked:
    """The content of a file or pipe. The first bytes tell the compression, and which Unicode it is."""

    def __init__(self, file: io.BufferedReader, name: str, encoding: str | None) -> None:
        self.compression: str | None = None
        self._file, self._name, self._encoding = file, name, encoding
        self._read: Callable[[int], bytes] | None = None
        self._decoder: codecs.IncrementalDecoder | None = None

    def read(self) -> bytes:
        """The next piece; empty if there is none for now."""
        try:
            piece = self._first() if self._read is None else self._read(PIECE_BYTES)
            while piece and self._decoder and self._read:
                if text := self._decoder.decode(piece):
                    return text.encode(errors="surrogateescape")
                piece = self._read(PIECE_BYTES)
            return piece
        except EOFError:
            raise CutShort(f"{self._name} is cut short: its {self.compression} data ends early") from None
        except UnicodeError as error:
            raise TagtideError(f"{self._name} is not {self._encoding} ({error}): check --encoding") from None
        except (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            problem = f"has damaged {self.compression} data" if self.compression else "cannot be read"
            raise TagtideError(f"{self._name} {problem}: {error}") from None

    def _first(self) -> bytes:
        magic = self._file.peek(8)
        if not magic:
            return b""
        read: Callable[[int], bytes] = self._file.read1
        for compression, (pattern, opener) in _COMPRESSIONS.items():
            if re.match(pattern, magic):
                self.compression, read = compression, opener(self._file).read1
        self._read, piece = read, read(PIECE_BYTES)
        encoding = codecs.lookup(self._encoding or json.detect_encoding(piece)).name
        if encoding.startswith("utf-8"):
            return piece.removeprefix(codecs.BOM_UTF8) or read(PIECE_BYTES)
        self._encoding, self._decoder = encoding, codecs.getincrementaldecoder(encoding)(_KEEP_BROKEN)
        return piece

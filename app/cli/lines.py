"""Texts from standard input, one a line."""

import os
import sys
from collections.abc import Iterator

from ...model.errors import TagtideError

MAX_LINE_BYTES = 1 << 20


def arriving_lines() -> Iterator[list[str]]:
    """Whatever whole lines have arrived: big batches from a file, yet an answer at once to a single line."""
    rest, encoding = b"", "utf-8-sig"
    while data := os.read(sys.stdin.fileno(), 1 << 16):
        lines, newline, rest = (rest + data).rpartition(b"\n")
        if newline:
            yield _decode(lines, encoding)
            encoding = "utf-8"
        if len(rest) > MAX_LINE_BYTES:
            raise TagtideError(
                f"a line of standard input is over {MAX_LINE_BYTES:,} bytes: give one text a line"
            )
    if rest:
        yield _decode(rest, encoding)


def _decode(lines: bytes, encoding: str) -> list[str]:
    try:
        return [line.removesuffix("\r") for line in lines.decode(encoding).split("\n")]
    except UnicodeDecodeError:
        raise TagtideError("standard input is not UTF-8: convert it first, for example with iconv") from None

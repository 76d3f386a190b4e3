"""Results on standard output: tables for people, JSON for programs."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import msgspec

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def harmless(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers are aligned to the right. With an empty header, there is no header line."""
    rows = list(rows)
    lines = ([list(header)] if header else []) + [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [all(isinstance(row[at], int | float) for row in rows) for at in range(len(widths))]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        print("  ".join(c.rjust(width) if right else c.ljust(width) for c, width, right in cells).rstrip())


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    """UTF-8 with plain line ends, to the file or to standard output."""
    if path is not None:
        from ..queries.files import text_to

        with text_to(path) as stream:
            yield stream
        return
    sys.stdout.flush()
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
        yield stream


def say_written(path: Path | None, what: str) -> None:
    if path is not None:
        print(f"wrote {what} to {path}", file=sys.stderr)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else harmless(str(value))

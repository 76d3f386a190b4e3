"""Writes files that do no harm: to an earlier export, or to whoever opens them in a spreadsheet."""

import csv
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from ...model.errors import TagtideError

Target = str | Path | TextIO
"""A file's path, or a text stream that was opened with `newline=""`."""

# Where the separator is not the comma, a spreadsheet also begins a cell after a semicolon, tab or line break.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """An apostrophe goes before what would be run as a formula. The byte order mark tells Excel of UTF-8."""
    stream.write("\ufeff")
    writer = csv.writer(stream)
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` only if the block ends well."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device
        return
    if not path.parent.is_dir():
        raise TagtideError(f"there is no folder {path.parent} to write {path.name} in")
    path = path.resolve()
    partial = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def text_to(target: Target) -> Iterator[TextIO]:
    if isinstance(target, str | Path):
        with replacing(Path(target)) as path, path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        yield target

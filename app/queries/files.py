"""Writes files that do no harm: to an earlier export, or to whoever opens them in a spreadsheet."""

import bz2
import csv
import gzip
import io
import lzma
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import zstandard

from ...model.errors import TagtideError

Target = str | Path | TextIO
"""A file's path, or a text stream that was opened with `newline=""`."""

_COMPRESSIONS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
    ".zst": lambda file: zstandard.open(file, "wb"),
}
_OTHER_COMPRESSIONS = (".zip", ".7z", ".lz4", ".tgz")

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


def format_ending(path: Path) -> str:
    """The ending that names the format, such as `.csv` of posts.csv.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


@contextmanager
def text_to(target: Target) -> Iterator[TextIO]:
    """A file is compressed as its name says."""
    if not isinstance(target, str | Path):
        yield target
        return
    ending = Path(target).suffix.lower()
    if ending in _OTHER_COMPRESSIONS:
        raise TagtideError(f"cannot write {ending}: to compress, end the name in {', '.join(_COMPRESSIONS)}")
    compressed = _COMPRESSIONS.get(ending, lambda file: file)
    with (
        replacing(Path(target)) as path,
        path.open("wb") as file,
        io.TextIOWrapper(compressed(file), encoding="utf-8", newline="") as stream,
    ):
        yield stream

"""Parquet files, a batch of rows at a time. pyarrow is optional, so it is imported on first use."""

import io
import zlib
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from ...model.errors import TagtideError
from ...model.records import Record
from .blocks import Bookmark
from .cutting import CutShort
from .layout import find_field, find_layout, text_candidates
from .limits import Unreadable
from .options import ReadOptions
from .shapes import is_plain
from .sniff import file_parser
from .values import storable

_BATCH_ROWS = 2048


class ParquetBlocks:
    """A bookmark counts rows, and its checksum is of the footer, which describes all of the content."""

    def __init__(self, file: io.BufferedReader, name: str, options: ReadOptions) -> None:
        try:
            import pyarrow.parquet
        except ImportError:
            raise TagtideError(f"{name} is Parquet: install the [parquet] extra to read it") from None
        self.parser, self._name = file_parser(options), name
        self._errors = (pyarrow.ArrowException, OSError, ValueError, OverflowError)
        try:
            self._table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except self._errors as error:
            raise self._damaged(error) from None
        self.bookmark = Bookmark(checksum=_footer_checksum(file))
        self._columns: list[str] = self._table.schema_arrow.names
        self._read_row = None
        if self._is_table(options):
            try:
                self._columns = _needed(self._columns, options)
                self._read_row = self.parser.row_reader(self._columns)
            except Unreadable as error:
                raise TagtideError(f"{name}: {error}") from None
        self._row = 0
        self._batches = self._batches_from(0)

    def seek(self, bookmark: Bookmark) -> bool:
        is_same = bookmark.checksum == self.bookmark.checksum
        self.bookmark, self._row, self._batches = bookmark, bookmark.start, self._batches_from(bookmark.start)
        return is_same

    def next(self) -> list[Record] | None:
        try:
            batch = next(self._batches, None)
            if batch is None:
                return None
            rows = zip(*map(_values, batch.columns), strict=True)
        except self._errors as error:
            raise self._damaged(error) from None
        read, name = self._read_row or self._read_nested, self._name
        records: list[Record] = []
        for number, row in enumerate(rows, self._row + 1):
            records += read(row, f"{name}#{number}")
        self.bookmark = Bookmark(self._row, self._row + len(batch), self.bookmark.checksum)
        self._row += len(batch)
        return records

    def finish(self) -> list[Record]:
        return []

    def close(self) -> None:
        self._table.close()

    def share_read(self) -> float:
        return self._row / max(self._table.metadata.num_rows, 1)

    def _is_table(self, options: ReadOptions) -> bool:
        """Otherwise each row is read as the JSON record that it was made from."""
        paths = (options.text_field, options.id_field, options.time_field, options.author_field)
        paths += (options.language_field, options.tags_field)
        if any(path and "." in path and path not in self._columns for path in paths):
            return False
        is_nested = any(field.type.num_fields for field in self._table.schema_arrow)
        has_text = bool(text_candidates(self._columns, options))
        return is_plain(set(self._columns), is_nested) or (has_text and bool(options.text_field))

    def _read_nested(self, row: Any, position: str) -> list[Record]:
        record = {name: value for name, value in zip(self._columns, row, strict=True) if value is not None}
        return self.parser.parse_storable(record, position)

    def _batches_from(self, row: int) -> Iterator[Any]:
        metadata = self._table.metadata
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        for group, (size, end) in enumerate(zip(sizes, accumulate(sizes), strict=True)):
            if end <= row:
                continue
            start = end - size
            for batch in self._table.iter_batches(_BATCH_ROWS, [group], self._columns, use_threads=False):
                if start + len(batch) > row:
                    yield batch.slice(max(row - start, 0))
                start += len(batch)

    def _damaged(self, error: Exception) -> TagtideError:
        cause = " ".join(str(error).split())
        return CutShort(f"{self._name} is cut short or damaged, or is not Parquet: {cause}")


def _footer_checksum(file: io.BufferedReader) -> int:
    file.seek(-8, io.SEEK_END)
    size = int.from_bytes(file.read(4), "little")
    file.seek(-8 - size, io.SEEK_END)
    return zlib.crc32(file.read(size))


def _needed(columns: list[str], options: ReadOptions) -> list[str]:
    """The other columns are never decoded."""
    used = find_layout(columns, options, "column").fields()
    used |= {find_field(columns, name) or "" for name in options.pass_through}
    used |= {name.partition(".")[0] for name in used}
    return [column for column in columns if column in used]


def _values(column: Any) -> list[Any]:
    """A column as JSON values that are fit to store."""
    import pyarrow

    kind, types = column.type, pyarrow.types
    if types.is_timestamp(kind) and kind.tz is not None:
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return [None if tick is None else tick / per_second for tick in column.cast("int64").to_pylist()]
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast("string").to_pylist()
    values = column.to_pylist()
    if types.is_integer(kind):
        return values
    if (types.is_string(kind) or types.is_large_string(kind)) and "\0" not in "".join(filter(None, values)):
        return values
    return storable(values)

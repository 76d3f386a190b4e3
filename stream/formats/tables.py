"""CSV and TSV. A row with a stray quote costs that row at most, never the rows below it."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from ...model.records import Record, Rejected
from .header import Header
from .layout import text_candidates
from .limits import MAX_COLUMNS, MAX_RECORD_BYTES, Unreadable
from .lines import BLANK, Lines, decode_lines, has_broken_text, misencoded, verbatim
from .parser import Parser
from .values import MISSING

_R_ESCAPE = re.compile(r"<U\+(00(?:0[0-9A-F]|10)[0-9A-F]{4}|(?!0000|D[89A-F])[0-9A-F]{4})>")
_NOT_A_POST = re.compile(r"(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt|[(\[]\D*[)\]]", re.IGNORECASE)
"""How a row of totals or of units begins."""
_LENIENT: tuple[dict[str, Any], ...] = (
    {"strict": True},
    {"strict": True, "escapechar": "\\"},  # Spark and MySQL
    {"quoting": csv.QUOTE_NONE},  # most TSV
    {},
)


class Table(Lines):
    def __init__(self, parser: Parser, name: str, end: bytes, header: Header) -> None:
        super().__init__(parser, name, end)
        self._header = header
        self._columns = ["row"] * header.has_row_names + header.columns
        if len(self._columns) > MAX_COLUMNS:
            raise Unreadable(f"the table has more columns than the limit of {MAX_COLUMNS:,}")
        self._read_row = parser.row_reader(self._columns)
        self._text = self._columns.index(text_candidates(self._columns, parser.options)[0])

    def _read(self, lines: list[bytes], first: int, final: bool) -> tuple[list[Record], int, int]:
        texts, broken = decode_lines(lines)
        read, name, width, text = self._read_row, self._name, len(self._columns), self._text
        title = self._columns[text]
        records: list[Record] = []
        taken = min(max(self._header.last_line + 1 - first, 0), len(lines))
        damaged = 0
        for start, taken, row in self._rows(texts, taken, final):  # noqa: B020
            position = f"{name}:{first + start}"
            if len(row) != width or not row[text] or title in row[text] or "<U+" in row[text]:
                found = self._read_unusual(row, position, texts[start])
            else:
                found = read(row, position)
            if broken and found and not broken.isdisjoint(range(start, taken)):
                if any(map(has_broken_text, lines[start:taken])):
                    found = [self._misencoded(lines[start:taken], position, found[0])]
                else:
                    damaged += 1
            records += found
        return records, taken, damaged

    def _misencoded(self, lines: list[bytes], position: str, misread: Record) -> Record:
        _, _, row = next(self._rows(list(map(verbatim, lines)), 0, final=True))
        if isinstance(misread, Rejected) and len(row) != len(self._columns):
            return misread
        return misencoded(position, dict(zip(self._columns, row, strict=False)), getattr(misread, "id", None))

    def _rows(self, lines: list[str], start: int, final: bool) -> Iterator[tuple[int, int, list[str]]]:
        """Each row, with the index of its first line and of the line after it."""
        width, remaining = len(self._columns), iter(lines[start:])
        carried: list[str] = []
        while start < len(lines):
            base = start
            reader = self._reader(chain(carried, remaining), strict=True)
            try:
                for row in reader:
                    end = base + reader.line_num
                    if len(row) <= width if end == start + 1 else not self._are_rows(lines[start:end]):
                        yield start, end, row
                    else:
                        yield from self._each_alone(lines, start, end)
                    start = end
            except csv.Error as error:
                is_open = "end of data" in str(error) and not final
                if is_open and sum(map(len, lines[start:])) < MAX_RECORD_BYTES // 4:
                    return
                # The line on which the quoting went wrong may well begin a good row.
                failed = base + reader.line_num - 1
                carried = [lines[failed]] if failed > start else []
                yield from self._each_alone(lines, start, max(failed, start + 1))
                start = max(failed, start + 1)

    def _are_rows(self, lines: list[str]) -> bool:
        """In TSV without quoting, a text that opens with a quote can pair up with a later one's last."""
        tabs = len(self._columns) - 1
        return self._header.delimiter == "\t" and all(
            line.count("\t") == tabs and (tabs > 1 or line[0].isdigit()) for line in lines
        )

    def _each_alone(self, lines: list[str], start: int, end: int) -> Iterator[tuple[int, int, list[str]]]:
        return ((index, index + 1, self._alone(lines[index])) for index in range(start, end))

    def _reader(self, lines: Any, **dialect: Any) -> Any:
        return csv.reader(lines, delimiter=self._header.delimiter, skipinitialspace=True, **dialect)

    def _alone(self, line: str) -> list[str]:
        """One line as a row, under the first rules of quoting that give it the table's width."""
        row = [""] * (len(self._columns) + 1) + [line]
        # Aligned columns have spaces after a closing quote.
        unpadded = re.sub(rf'" ++(?={re.escape(self._header.delimiter)}|$)', '"', line.rstrip("\r\n"))
        for dialect in _LENIENT:
            try:
                row = next(self._reader([unpadded.replace("\r", " ")], **dialect), [])
            except csv.Error:
                continue
            if len(row) == len(self._columns) or (
                dialect is _LENIENT[0] and not any(row[len(self._columns) :])
            ):
                break
        return row

    def _read_unusual(self, row: list[str], position: str, line: str) -> list[Record]:
        cells, width = [cell.strip(BLANK) for cell in row], len(self._columns)
        if MISSING.issuperset(cells) or [cell.strip('"') for cell in cells] == self._header.columns:
            return []
        if any(cells[width:]) or len(row) <= self._text:
            reason = f"the row has {len(row)} cells and the header {width}: check its quotes and delimiters"
            if len(line) > csv.field_size_limit():
                reason = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
            payload = {"columns": self._columns[: len(row)], "cells": row}
            return [Rejected(position, reason, msgspec.json.encode(payload))]
        if not cells[self._text] and _NOT_A_POST.fullmatch(next(filter(None, cells))):
            return []
        row = [*row[:width], *[""] * (width - len(row))]
        row[self._text] = _R_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), row[self._text])
        return self._read_row(row, position)

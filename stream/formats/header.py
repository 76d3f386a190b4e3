"""Finds a table's delimiter and header in its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from .layout import names_a_part, text_candidates
from .lines import BLANK
from .options import ReadOptions

NO_DELIMITER = "\x1f"
"""Stands in for the delimiter of a table with one column, whose commas are text."""
SAMPLE_LINES = 100

_DELIMITERS = ",\t;|"
_LABEL = re.compile(r"(?:[^\W\d][\w.:/()-]*(?: [\w.:/()-]+){0,3})?")


@dataclass(frozen=True)
class Header:
    columns: list[str]
    delimiter: str
    last_line: int
    """The number of the line on which it ends."""
    has_text: bool
    known: int
    """The number of columns whose names tagtide knows."""
    agreement: float
    """The share of the rows below that are as wide."""
    rows_below: int
    has_row_names: bool = False
    """R's write.table starts each row with a cell that the header lacks."""

    def is_evident(self, first_line: str) -> bool:
        """Whether these lines are a table even if nothing else says so, rather than one text a line."""
        named = [column for column in self.columns if column]
        if self.has_text and (self.known > 1 or (len(named) == 1 and self.last_line == 1)):
            return True
        if len(named) < 2 or self.last_line > 1 or self.agreement < 1:
            return False
        if self.has_text:
            return all(map(_LABEL.fullmatch, named))
        has_names = " " not in first_line and all(map(str.isidentifier, named))
        return self.rows_below > 1 and (self.delimiter == "\t" or has_names)


def find_header(lines: list[str], options: ReadOptions) -> Header | None:
    """The likeliest header, under any delimiter; None if there is no row at all."""
    delimiters = chosen_delimiter(options) or _DELIMITERS + NO_DELIMITER
    headers = [header for delimiter in delimiters for header in _candidates(lines, delimiter, options)]
    return max(headers, key=_likelihood, default=None)


def chosen_delimiter(options: ReadOptions) -> str | None:
    return "\t" if options.delimiter in ("tab", "\\t") else options.delimiter


def _likelihood(header: Header) -> tuple[float, ...]:
    is_wide = sum(map(bool, header.columns)) > 1
    is_plausible = is_wide or header.delimiter == NO_DELIMITER
    names_text = "text" in map(str.lower, header.columns)
    return is_plausible, header.known, is_wide and header.agreement > 0.5, header.agreement, names_text


def _candidates(lines: list[str], delimiter: str, options: ReadOptions) -> list[Header]:
    """Titles and notes may stand above the header, but no row that fills the table's width."""
    rows = _rows(lines, delimiter)
    if not rows:
        return []
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    if options.columns:
        return [_header(list(options.columns), delimiter, 0, [row for _, row in rows], options)]
    headers = []
    for index, (line, row) in enumerate(rows[: 30 if width > 1 else 3]):
        headers.append(_header(row, delimiter, line, [row for _, row in rows[index + 1 :]], options))
        if len(row) == width and sum(map(bool, row)) >= max(3, width - 1):
            break
    return headers


def _header(
    columns: list[str], delimiter: str, line: int, below: list[list[str]], options: ReadOptions
) -> Header:
    if line == 1 and columns[0].startswith("# "):  # as NumPy writes a header
        columns = [columns[0][2:], *columns[1:]]
    widths = [len(row) - len(columns) for row in below]
    has_row_names = (
        len(columns) > 1
        and set(widths) == {1}
        and all(row[0].isdigit() for row in below)
        and any(row[-1] for row in below)
        and not options.columns
    )
    agreement = 1.0 if has_row_names or not below else widths.count(0) / len(below)
    has_text = bool(text_candidates(columns, options))
    known = has_text + sum(map(names_a_part, columns))
    return Header(columns, delimiter, line, has_text, known, agreement, len(below), has_row_names)


def _rows(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    while True:
        try:
            row = [cell.strip(BLANK) for cell in next(reader)]
        except csv.Error:
            continue
        except StopIteration:
            return rows
        if any(row):
            rows.append((reader.line_num, row))

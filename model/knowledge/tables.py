"""Reads isA facts from Probase's layout, from ConceptNet's assertions or from a user's own table."""

import csv
import json
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal

import numpy as np

from ..errors import TagtideError
from .base import KnowledgeBase

Layout = Literal["auto", "probase", "conceptnet", "table"]
"""`probase` has the concept first, and `table` the term."""

MAX_NAME_LENGTH = 200
MAX_LINE_LENGTH = 65_536
MAX_FACTS = 100_000_000
MAX_COUNT = 1e15

_SAMPLE_LINES = 1000
_HEADINGS = (
    {"term", "instance", "name", "word", "entity", "phrase", "keyword", "hyponym"},
    {"concept", "category", "class", "type", "hypernym", "isa", "is a", "is_a"},
    {"count", "weight", "frequency", "freq", "score", "relations"},
)
_UNDECODED = re.compile("[\ud800-\udfff\0]")
_WRONG_ENCODING = "it is not text in the expected encoding; name the file's with --encoding"

Fact = tuple[str, str, float]
Reader = Callable[[list[str]], Fact | None]


@dataclass
class FactTable:
    """Fact `i` says that `term_ids[i]` is a `concept_ids[i]`. The dictionaries number the names."""

    terms: dict[str, int] = field(default_factory=dict)
    concepts: dict[str, int] = field(default_factory=dict)
    term_ids: array = field(default_factory=lambda: array("i"))
    concept_ids: array = field(default_factory=lambda: array("i"))
    counts: array = field(default_factory=lambda: array("f"))
    passed_over: int = 0
    """Well-formed lines with no fact to use: another relation or language, a count of 0, a name too long."""
    malformed: int = 0
    first_fault: str = ""


def read_facts(lines: Iterable[str], layout: Layout = "auto", skip_malformed: bool = False) -> FactTable:
    """Raises TagtideError at the first malformed line, unless told to skip those."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and _UNDECODED.search(sample[0]):
        raise TagtideError(f"line 1: {_WRONG_ENCODING}")
    delimiter, quoted, start, reader = _recognise(sample, layout)
    table = FactTable()
    terms, concepts = table.terms, table.concepts
    for number, line in enumerate(chain(sample[start:], lines), start + 1):
        try:
            if len(line) >= MAX_LINE_LENGTH:
                raise ValueError(f"it is longer than {MAX_LINE_LENGTH:,} characters")
            if (not line.isascii() or "\0" in line) and _UNDECODED.search(line):
                raise ValueError(_WRONG_ENCODING)
            cells = _cells(line, delimiter) if quoted and '"' in line else line.split(delimiter)
            fact = reader(cells)
        except (ValueError, csv.Error) as error:
            if not line.strip(f"{delimiter} \r\n") or (line.startswith("#") and delimiter not in line):
                continue
            if not skip_malformed:
                raise TagtideError(f"line {number:,}: {error}") from None
            table.malformed += 1
            table.first_fault = table.first_fault or f"line {number:,}: {error}"
            continue
        if fact is None or not fact[2] or len(fact[0]) > MAX_NAME_LENGTH or len(fact[1]) > MAX_NAME_LENGTH:
            table.passed_over += 1
            continue
        if len(table.counts) == MAX_FACTS:
            raise TagtideError(f"it has more than {MAX_FACTS:,} facts: import its most frequent ones")
        table.term_ids.append(terms.setdefault(fact[0], len(terms)))
        table.concept_ids.append(concepts.setdefault(fact[1], len(concepts)))
        table.counts.append(fact[2])
    if not table.counts:
        raise TagtideError(table.first_fault or "it has no isA facts in English")
    return table


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _recognise(sample: list[str], layout: Layout) -> tuple[str, bool, int, Reader]:
    """The delimiter, whether cells may be quoted, the first line of facts, and what reads a line's cells."""
    filled = [line for line in sample if line.strip() and len(line) < MAX_LINE_LENGTH]
    if layout == "conceptnet" or (layout == "auto" and filled and filled[0].startswith("/a/[")):
        return "\t", False, 0, _assertion
    delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in filled))
    rows = [[cell.strip().lower() for cell in _cells(line[:MAX_LINE_LENGTH], delimiter)] for line in sample]
    for start, row in enumerate(rows[:5]):  # a title may stand above the header
        term, concept, count = (
            next((at for at, cell in enumerate(row) if cell in names), None) for names in _HEADINGS
        )
        if term is not None and concept is not None and not row[-1].isdigit():
            return delimiter, True, start + 1, _columns(term, concept, count, len(row))
    rows = [row for row in rows if len(row) in (2, 3)]
    like_probase = delimiter == "\t" and bool(rows) and all(len(row) == 3 for row in rows)
    concept_first = layout == "probase" or (layout == "auto" and _has_concept_first(rows, like_probase))
    return (
        delimiter,
        not (delimiter == "\t" and concept_first),
        0,
        _columns(int(concept_first), int(not concept_first), 2, 3),
    )


def _has_concept_first(rows: list[list[str]], like_probase: bool) -> bool:
    """Concepts repeat more than terms do, and more of them are concepts of the built-in base."""
    if not rows:
        return True
    known = set(KnowledgeBase.builtin().concepts.in_order())
    first, second = ([row[at] for row in rows] for at in (0, 1))
    votes = np.sign(len(set(second)) - len(set(first)))
    votes += np.sign(sum(cell in known for cell in first) - sum(cell in known for cell in second))
    if like_probase:
        return bool(votes > -2)
    if not votes:
        raise TagtideError(
            "it is not clear which column holds the concepts: add the header line `term,concept`,"
            " or give --layout table (term first) or --layout probase (concept first)"
        )
    return bool(votes > 0)


def _columns(term: int, concept: int, count: int | None, width: int) -> Reader:
    def read(cells: list[str]) -> Fact:
        if not max(term, concept) < len(cells) <= width:
            raise ValueError(
                f"expected a term, a concept and perhaps a count, but found {len(cells)} column(s)"
            )
        name, kind = cells[term].strip(), cells[concept].strip()
        if not (name and kind):
            raise ValueError("the term or the concept is empty")
        return name, kind, _count(cells[count]) if count is not None and count < len(cells) else 1.0

    return read


def _count(cell: str) -> float:
    try:
        count = float(cell)
    except ValueError:
        count = -1.0 if cell.strip() else 1.0
    if not (count == 0 or 1 / MAX_COUNT <= count <= MAX_COUNT):
        raise ValueError(f"the count must be a number from 0 to {MAX_COUNT:.0e}, not {cell.strip()[:40]!r}")
    return count


def _assertion(cells: list[str]) -> Fact | None:
    if len(cells) != 5:
        raise ValueError(f"a ConceptNet assertion has 5 columns, but found {len(cells)}")
    _, relation, start, end, details = cells
    if relation not in ("/r/IsA", "/r/InstanceOf") or not (
        start.startswith("/c/en/") and end.startswith("/c/en/")
    ):
        return None
    try:
        weight = json.loads(details).get("weight", 1)
    except (ValueError, AttributeError, RecursionError):
        raise ValueError("its last column is not a JSON object") from None
    term, concept = (uri.split("/")[3].replace("_", " ").strip() for uri in (start, end))
    return (term, concept, _count(str(weight))) if term and concept else None


def lines_of(read_line: Callable[[int], str]) -> Iterator[str]:
    """A file's lines, each cut at the length that `read_facts` refuses, so that none fills the memory."""
    while line := read_line(MAX_LINE_LENGTH):
        yield line
        while len(line) == MAX_LINE_LENGTH and not line.endswith("\n"):
            line = read_line(MAX_LINE_LENGTH)

"""Tells a file's format from its first lines and, where they leave it open, from its name."""

import re
from dataclasses import replace
from pathlib import PurePath

from ...model.errors import TagtideError
from .cutting import Cutter
from .deferred import DeferringOptions, DeferringParser
from .documents import ASSIGNMENT, Documents
from .header import SAMPLE_LINES, chosen_delimiter, find_header
from .limits import Unreadable
from .lines import JsonLines, TextLines, decode_lines, line_end, split_lines
from .options import Format, ReadOptions
from .parser import Parser
from .tables import Table

EXTENSIONS: dict[str, Format] = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".json", ".js"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    ".txt": "text",
    ".parquet": "parquet",
}
PARQUET_MAGIC = b"PAR1\x15"

_SAMPLE_BYTES = 256 * 1024
_OBJECT = re.compile(rb'\s*(?:data: ?)?\{\s*["\']')
_ARRAY = re.compile(rb'\s*(?:%b)?\[\s*(?:\{|"(?:[^"\\]|\\.)*+"\s*[,\]]|\]|\Z)' % ASSIGNMENT)
_INDENTED = re.compile(rb'\s*\{[ \t]*[\r\n]|\s*\{[^\r\n]*[,\[{] *[\r\n]+[ \t]+["{]')
_EVENTS = re.compile(rb"(?:\s*+:[^\n]*+)*+\s*+event: ?[\w.]+\s+data:")
_OTHER_FILES = {
    rb"PK\x03\x04": "is a zip archive or an Excel workbook: unzip it, or save it as CSV",
    rb"\xd0\xcf\x11\xe0": "is an Excel workbook: save it as CSV",
    rb"PAR1[\x15\x19]": "is Parquet, which is read only from a file, and without outer compression",
    rb"(?s).{257}ustar": "is a tar archive: unpack it",
    rb"%PDF-|SQLite format 3\0|\s*<\?xml|(?i:\s*<!doctype html)": "is in no format that holds posts",
}


def extension(name: str) -> str:
    """Without the suffixes of compression and rotation: `.csv` for `a.CSV.2.gz`."""
    return PurePath(re.sub(r"(?:\.(?:gz|bz2|xz|zstd?)|[.-][\d_-]+)+$", "", name.lower())).suffix


def file_parser(options: ReadOptions) -> Parser:
    """The parser for one file. What it is handed is already UTF-8, and cut into records."""
    if len(chosen_delimiter(options) or ",") != 1 or options.delimiter in ('"', "\r", "\n"):
        raise TagtideError(f"--delimiter {options.delimiter!r} must be one character, or the word tab")
    kind = DeferringParser if isinstance(options, DeferringOptions) else Parser
    return kind(replace(options, encoding=None, format=None))


def choose_cutter(head: bytes, name: str, chosen: Format | None, parser: Parser) -> Cutter:
    head, options, end = head[:_SAMPLE_BYTES], parser.options, line_end(head)
    lines = split_lines(head, end)[:SAMPLE_LINES]
    if chosen is None:
        _refuse_other_files(head, name)
    named = EXTENSIONS.get(extension(name))
    kind = chosen or _json_format(head, lines, named)
    if kind == "jsonl":
        return JsonLines(parser, name, end)
    if kind == "json":
        return Documents(parser, name)
    is_table = "csv" in (kind, named) or options.delimiter or options.columns
    texts = decode_lines(lines)[0]
    header = None if kind == "text" else find_header(texts, options)
    if not header or not (
        is_table or header.is_evident(texts[0]) or (options.text_field and header.has_text)
    ):
        return TextLines(parser, name, end, only_text=kind == "text")
    try:
        return Table(parser, name, end, header)
    except Unreadable as error:
        hint = "" if header.known else ". With no header, give --columns; for one text a line, --format text"
        raise TagtideError(f"{name}: {error}{hint}") from None


def _json_format(head: bytes, lines: list[bytes], named: Format | None) -> Format | None:
    filled = [line.strip() for line in lines if line.strip()]
    if _ARRAY.match(head):
        is_whole = len(filled) > 1 and filled[0].endswith(b"]")
        return "jsonl" if is_whole and (named == "jsonl" or filled[1].startswith(b"{")) else "json"
    if _EVENTS.match(head):
        return "jsonl"
    if _INDENTED.match(head):
        return "json"
    if _OBJECT.match(head):
        return "json" if re.search(rb'\} *\{"', filled[0]) and len(filled) == 1 else "jsonl"
    objects = sum(bool(_OBJECT.match(line)) for line in filled)
    return "jsonl" if named in ("json", "jsonl") or 4 * objects > len(filled) else None


def _refuse_other_files(head: bytes, name: str) -> None:
    for pattern, problem in _OTHER_FILES.items():
        if re.match(pattern, head):
            raise TagtideError(f"{name} {problem}")
    controls = len(head) - len(head.translate(None, bytes(range(9)) + bytes(range(14, 26))))
    if controls > 4 + len(head) // 50:
        raise TagtideError(f"{name} is not text; if it is in an unusual encoding, name that with --encoding")

"""JSON that is not one record a line: an array, indented objects, or an archive's tweets.js."""

import re

from ...model.errors import TagtideError
from ...model.records import Record
from .brackets import outline
from .cutting import Cut, CutShort, Place
from .limits import MAX_RECORD_BYTES, TOO_LARGE
from .parser import Parser

ASSIGNMENT = rb"(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*"
"""What an archive puts before its array."""

_FILLER = re.compile(rb"(?:[\s,;\x1a]|\xef\xbb\xbf|%b)*+" % ASSIGNMENT)
_COMMA, _ARRAY = b",["


class Documents:
    """Finds the records by their brackets, so that a huge array takes no more memory than its records."""

    def __init__(self, parser: Parser, name: str) -> None:
        self._parser, self._name = parser, name

    def cut(self, data: bytes, place: Place, final: bool) -> Cut:
        pieces, used, inside, unbalanced = _split(data, place.inside)
        near, fault = f"{self._name}, near record {place.number + len(pieces)}", None
        if unbalanced:
            fault = TagtideError(f"{near}: a bracket is closed that was never opened")
        elif not inside and _FILLER.fullmatch(data, used):
            used = len(data)
        elif final:
            pieces += [data[used:]] if data[used:].strip() else []
            used, fault = len(data), CutShort(f"{near}: the JSON is cut short, or a quote is never closed")
        elif len(data) - used > MAX_RECORD_BYTES:
            advice = "if it holds a list of posts, take that out, as with jq -c '.posts[]'"
            fault = TagtideError(f"{near}: {TOO_LARGE}; {advice}")
        parse, name = self._parser.parse, self._name
        records: list[Record] = []
        for number, piece in enumerate(pieces, place.number):
            records += parse(piece, f"{name}#{number}")
        return Cut(records, used, Place(place.number + len(pieces), inside), fault=fault)


def _split(data: bytes, inside: bool) -> tuple[list[bytes], int, bool, bool]:
    """The whole records, the bytes used, whether an array is still open, and whether brackets went wrong."""
    offsets, marks, depths = outline(data)
    depths += inside
    # At the top: whatever ends a value there. One level down: commas, and the bracket that leads there.
    shallow = (depths < 1) | ((depths == 1) & (marks != ord("}")) & (marks != ord("]")))
    pieces: list[bytes] = []
    start = 0
    for offset, mark, depth in zip(*(row[shallow].tolist() for row in (offsets, marks, depths)), strict=True):
        if depth < 0:
            return pieces, start, inside, True
        if inside:
            piece = data[start:offset].lstrip()
            if piece:
                pieces.append(b'{"text":%b}' % piece if piece[0] == ord('"') else piece)
            start, inside = offset + 1, depth == 1
        elif mark != _COMMA and depth == 0:
            pieces.append(data[start : offset + 1])
            start = offset + 1
        elif mark != _COMMA:
            if not _FILLER.fullmatch(data, start, offset):
                pieces.append(data[start:offset])
            inside = mark == _ARRAY
            start = offset + inside
    return pieces, start, inside, False

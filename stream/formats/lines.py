"""The formats that have one record a line: JSON Lines and plain text."""

import io
import json
import re
from abc import ABC, abstractmethod

from ...model.records import Record, Rejected
from .cutting import Cut, Place
from .limits import KEPT_OF_OVERSIZED, MAX_RECORD_BYTES, TOO_LARGE
from .parser import Parser

BLANK = " \t\r\n\xa0\ufeff\x1a"
"""With the byte-order marks and end-of-file marks that joining files leaves inside one."""

# Bytes that are not UTF-8, as `surrogateescape` shows them: the stump of an emoji, or its UTF-16 halves.
_BROKEN_EMOJI = re.compile(
    "\udcf0\udc9f[\udc80-\udcbf]?|\udce2[\udc98-\udc9e]|\udcef\udcb8"
    "|\udced(?:\udca0[\udcbc-\udcbe]|[\udcb0-\udcbf][\udc80-\udcbf])"
)
_BROKEN_BYTE = re.compile("[\udc80-\udcff]")


def line_end(head: bytes) -> bytes:
    """The first line says how lines end. In a file of line feeds, a lone carriage return is content."""
    first = re.search(rb"\r*+\n|\r(?=.)", head)
    return b"\r" if first and first[0] == b"\r" else b"\n"


def split_lines(data: bytes, end: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines() if end == b"\n" else data.splitlines(keepends=True)


def decode_lines(lines: list[bytes]) -> tuple[list[str], set[int]]:
    """The lines as text that is fit to store, and the indices of those that had broken bytes."""
    try:
        texts, broken = list(map(bytes.decode, lines)), set()
    except UnicodeDecodeError:
        texts = [line.decode(errors="replace") for line in lines]
        broken = {index for index, text in enumerate(texts) if text.encode() != lines[index]}
    if b"\0" in b"".join(lines):
        texts = [text.replace("\0", "\ufffd") for text in texts]
    return texts, broken


def verbatim(line: bytes) -> str:
    return line.decode(errors="surrogateescape")


def has_broken_text(line: bytes) -> bool:
    """Whether more than emoji are broken. No encoding would bring an emoji back, so its post is kept."""
    return _BROKEN_BYTE.search(_BROKEN_EMOJI.sub("", verbatim(line))) is not None


def misencoded(position: str, fields: dict[str, str], post_id: str | None = None) -> Rejected:
    """Keeps the bytes of `verbatim` fields, so that a retry can read them in their own encoding."""
    payload = json.dumps(fields, ensure_ascii=False).encode(errors="surrogateescape")
    reason = (
        "not valid in the encoding that it was read in: name the right one, such as cp1252, with --encoding"
    )
    return Rejected(position, reason, payload, post_id)


class Lines(ABC):
    """Hands whole lines to a format, and passes over a line that is too long without holding it."""

    def __init__(self, parser: Parser, name: str, end: bytes) -> None:
        self._parser, self._name, self._end = parser, name, end

    def cut(self, data: bytes, place: Place, final: bool) -> Cut:
        if place.inside:
            used = data.find(self._end) + 1
            return Cut([], used, Place(place.number + 1)) if used else Cut([], len(data), place)
        used = len(data) if final else max(data.rfind(b"\n"), data.rfind(self._end, 0, -1)) + 1
        if used == 0 and len(data) > MAX_RECORD_BYTES:
            rejected = Rejected(f"{self._name}:{place.number}", TOO_LARGE, data[:KEPT_OF_OVERSIZED])
            return Cut([rejected], len(data) - 1, Place(place.number, inside=True))
        lines = split_lines(data[:used], self._end)
        records, taken, broken = self._read(lines, place.number, final)
        return Cut(records, used - sum(map(len, lines[taken:])), Place(place.number + taken), broken)

    @abstractmethod
    def _read(self, lines: list[bytes], first: int, final: bool) -> tuple[list[Record], int, int]:
        """The records, the number of lines that they took, and the number of posts with broken emoji."""


class JsonLines(Lines):
    def _read(self, lines: list[bytes], first: int, final: bool) -> tuple[list[Record], int, int]:
        parse, name = self._parser.parse, self._name
        records: list[Record] = []
        for number, line in enumerate(lines, first):
            records += parse(line, f"{name}:{number}")
        return records, len(lines), 0


class TextLines(Lines):
    """Unless the user chose this format, a JSON object is still a record: a stream may open with noise."""

    def __init__(self, parser: Parser, name: str, end: bytes, only_text: bool) -> None:
        super().__init__(parser, name, end)
        self._only_text = only_text

    def _read(self, lines: list[bytes], first: int, final: bool) -> tuple[list[Record], int, int]:
        parse, name = self._parser.parse_text, self._name
        texts, broken = decode_lines(lines)
        records: list[Record] = []
        for number, line in enumerate(texts, first):
            text = line.strip(BLANK)
            if text[:2] == '{"' and not self._only_text:
                records += self._parser.parse(lines[number - first], f"{name}:{number}")
                broken.discard(number - first)
            elif number - first in broken and has_broken_text(lines[number - first]):
                records.append(
                    misencoded(f"{name}:{number}", {"text": verbatim(lines[number - first]).strip(BLANK)})
                )
                broken.discard(number - first)
            elif text:
                records += parse(text, f"{name}:{number}")
        return records, len(lines), len(broken)

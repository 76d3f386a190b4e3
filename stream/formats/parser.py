"""Turns one message, from any source, into records."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from ...model.errors import TagtideError
from ...model.records import Post, Record, Rejected, Repost
from . import plain, shapes
from .decoding import NOTHING, decode, decode_as_told
from .layout import absent_fields, find_field, find_layout, listed, value_at
from .limits import KEPT_OF_OVERSIZED, MAX_RECORD_BYTES, Unreadable
from .options import ReadOptions
from .plain import PlainReaders, Reader
from .times import Times
from .values import Object, as_id, storable

log = logging.getLogger("tagtide")

_MAX_REMEMBERED = 1_000_000
"""Past this many characters in the keys that it has seen, the parser forgets its readers."""
_ID_FIELDS = ("uri", "id_str", "tweet_id", "status_id", "post_id", "id", "data.id")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)


class Parser:
    """Never raises on bad input: it gives `Rejected`, whose payload can be parsed again.

    >>> Parser().parse(b'{"id": 7, "text": "R&amp;D"}', "example:1")[0].text
    'R&D'
    """

    def __init__(self, options: ReadOptions | None = None) -> None:
        self.options = options = options or ReadOptions()
        try:
            "".encode(options.encoding or "utf-8")
        except LookupError:
            raise TagtideError(
                f"--encoding {options.encoding!r} is unknown: name one such as cp1252"
            ) from None
        self.times = Times(options.date_order, options.timezone)
        self.filtered = 0
        """The number of posts left out for their language."""
        self._languages = {_primary(name) for names in options.languages for name in names.split(",")}
        self._is_utf8_json = options.encoding is None and options.format != "text"
        self._plain = PlainReaders(self.times)
        self._readers: dict[tuple[str, ...], Reader] = {}
        self._remembered = 0
        self._absent: set[str] = set()

    def parse(self, payload: bytes | None, position: str) -> list[Record]:
        """The records of a message: none for a notice or a keep-alive, many for a page."""
        if payload is None:
            return [Rejected(position, "the message is a tombstone: it has no value", b"")]
        value = None
        try:
            value = decode(payload) if self._is_utf8_json else decode_as_told(payload, self.options)
            if type(value) is dict:
                return (self._readers.get(tuple(value)) or self._reader(value))(value, position)
            return self._read_other(value, position)
        except (Unreadable, *_MALFORMED) as error:
            kept = payload[:KEPT_OF_OVERSIZED] if len(payload) > MAX_RECORD_BYTES else payload
            return [Rejected(position, _reason(error), kept.rstrip(b"\r\n"), self._id_in(value))]

    def parse_value(self, value: Any, position: str) -> list[Record]:
        """The records of a message that is already decoded. A string is a post's text."""
        try:
            return self.parse_storable(
                storable({"text": value} if isinstance(value, str) else value), position
            )
        except (Unreadable, ValueError) as error:
            return [Rejected(position, _reason(error), b"")]

    def parse_storable(self, value: Any, position: str) -> list[Record]:
        """As `parse_value`, for JSON values whose strings are known to be fit to store."""
        try:
            if type(value) is dict:
                return (self._readers.get(tuple(value)) or self._reader(value))(value, position)
            return self._read_other(value, position)
        except (Unreadable, *_MALFORMED) as error:
            payload = json.dumps(value, ensure_ascii=False).encode()
            return [Rejected(position, _reason(error), payload, self._id_in(value))]

    def parse_text(self, text: str, position: str) -> list[Record]:
        """A post that is nothing but a text that is fit to store."""
        try:
            return self._in_languages(plain.read_text(text, position))
        except Unreadable as error:
            return [Rejected(position, str(error), msgspec.json.encode({"text": text}))]

    def row_reader(self, columns: Sequence[str]) -> Reader:
        """Parses the rows of a table. Raises Unreadable if the columns do not tell how."""
        layout = find_layout(columns, self.options, "column")
        if absent := absent_fields(columns, self.options):
            raise Unreadable(f"{absent[0]} names no column; the columns are {listed(columns)}")
        read = self._plain.reader(layout, columns, by_index=True)
        is_finished = not self._languages and not self.options.pass_through

        def read_row(row: Sequence[Any], position: str) -> list[Record]:
            try:
                records = read(row, position)
                return (
                    records if is_finished else self._finish(records, dict(zip(columns, row, strict=False)))
                )
            except (Unreadable, *_MALFORMED) as error:
                cells = dict(zip(columns, row, strict=False))
                return [Rejected(position, _reason(error), msgspec.json.encode(cells), self._id_in(cells))]

        return read_row

    def _id_in(self, value: Any) -> str | None:
        """The likeliest id of a record that could not be read."""
        if type(value) is dict:
            for name in filter(None, (self.options.id_field, *_ID_FIELDS)):
                if (field := find_field(list(value), name)) is not None:
                    with suppress(Unreadable, *_MALFORMED):
                        return as_id(value_at(value, field))
        return None

    def _read_other(self, value: Any, position: str) -> list[Record]:
        if value is NOTHING:
            return []
        if type(value) is list and any(type(item) is dict for item in value):
            return self._read_each(value, position)
        raise Unreadable(f"the record is {json.dumps(value)[:40]}, not a JSON object")

    def _read_each(self, values: list[Any], position: str) -> list[Record]:
        """One bad record in a page is rejected alone."""
        if len(values) == 1:
            return self.parse_storable(values[0], position)
        return [
            record
            for number, value in enumerate(values, 1)
            for record in self.parse_storable(value, f"{position}/{number}")
        ]

    def _reader(self, record: Object) -> Reader:
        """Works out how records with these keys are read, once for all of them."""
        names = tuple(record)
        self._remembered += sum(map(len, names))
        if self._remembered > _MAX_REMEMBERED:
            self._readers, self._remembered = {}, 0
        keys = set(names)
        is_chosen = bool(self.options.text_field and find_field(names, self.options.text_field))
        service = None if is_chosen else shapes.reader_by_keys(keys)
        reader = self._finishing(service or self._plain_reader(names))
        if service is None and (keys & shapes.DELETE_FLAGS or (not is_chosen and shapes.may_hold_more(keys))):
            reader = self._by_values(reader, is_chosen)
        self._readers[names] = reader
        return reader

    def _plain_reader(self, names: tuple[str, ...]) -> Reader:
        try:
            layout = find_layout(names, self.options)
        except Unreadable as error:
            return _refusing(str(error))
        for option in set(absent_fields(names, self.options)) - self._absent:
            self._absent.add(option)
            log.warning("%s names no field of a record whose fields are %s", option, listed(names))
        return self._plain.reader(layout, names)

    def _by_values(self, read_plain: Reader, is_chosen: bool) -> Reader:
        def read(record: Object, position: str) -> list[Record]:
            if plain.is_delete(record):
                return plain.read_delete(record, position, self.options.id_field or "id")
            if is_chosen:
                return read_plain(record, position)
            if service := shapes.reader_by_values(record):
                return self._finish(service(record, position), record)
            inner = shapes.contents(record)
            return read_plain(record, position) if inner is None else self._read_each(inner, position)

        return read

    def _finishing(self, read: Reader) -> Reader:
        if not self._languages and not self.options.pass_through:
            return read
        return lambda record, position: self._finish(read(record, position), record)

    def _finish(self, records: list[Record], source: Object) -> list[Record]:
        """Applies the options that hold for every format."""
        fields = {name: find_field(list(source), name) for name in self.options.pass_through}
        extra = {name: value_at(source, field) for name, field in fields.items() if field is not None}
        return self._in_languages([_with_extra(record, extra) for record in records] if extra else records)

    def _in_languages(self, records: list[Record]) -> list[Record]:
        if not self._languages:
            return records
        kept = [record for record in records if self._is_wanted(record)]
        self.filtered += len(records) - len(kept)
        return kept

    def _is_wanted(self, record: Record) -> bool:
        post = record.original if isinstance(record, Repost) else record
        return not isinstance(post, Post) or _primary(post.language or "und") in self._languages


def _primary(language: str) -> str:
    return language.strip().replace("_", "-").partition("-")[0].lower()


def _with_extra(record: Record, extra: Object) -> Record:
    if isinstance(record, Repost):
        return replace(record, original=replace(record.original, extra=extra))
    return replace(record, extra=extra) if isinstance(record, Post) else record


def _refusing(reason: str) -> Reader:
    def refuse(record: Any, position: str) -> list[Record]:
        raise Unreadable(reason)

    return refuse


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, KeyError):
        return f"the record lacks {str(error)[:60]}"
    return f"a field has the wrong type: {storable(str(error)[:120])}"

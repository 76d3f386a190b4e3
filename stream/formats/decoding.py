"""From the bytes of one message to a JSON value whose strings are fit to store."""

import json
import re
from typing import Any

import msgspec

from .brackets import nests_deeper
from .limits import MAX_NESTING, MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE, Unreadable
from .options import ReadOptions
from .values import storable

NOTHING = object()
"""The value of a keep-alive."""

_BETWEEN_EVENTS = re.compile(r"event: ?[\w.]+|:thump|:\)|")
_decode_json = msgspec.json.Decoder().decode


def decode(payload: bytes) -> Any:
    if len(payload) > 2 * MAX_NESTING:
        if len(payload) > MAX_RECORD_BYTES:
            raise Unreadable(TOO_LARGE)
        if nests_deeper(payload, MAX_NESTING):
            raise Unreadable(TOO_DEEP)
    try:
        value = _decode_json(payload)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return _decode_leniently(payload)
    return value if payload.find(b"\\u0000") < 0 else storable(value)


def decode_as_told(payload: bytes, options: ReadOptions) -> Any:
    """For a message in another encoding, or one that is a bare text."""
    encoding = options.encoding or "utf-8"
    try:
        text = payload.decode(encoding)
    except UnicodeError:
        raise Unreadable(f"not {encoding}: name the encoding with --encoding") from None
    if options.format != "text":
        return decode(text.encode())
    return {"text": storable(text.strip())} if text.strip() else NOTHING


def _decode_leniently(payload: bytes) -> Any:
    """Lone surrogates, NaN, a byte-order mark and the lines of a saved event stream are not bad JSON."""
    try:
        text = payload.decode("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise Unreadable(f"not UTF-8 at byte {error.start}: name the encoding with --encoding") from None
    if _BETWEEN_EVENTS.fullmatch(text):
        return NOTHING
    if re.fullmatch(r"data: ?\d+", text):
        return {"event": "delete", "payload": text[5:].strip()}
    try:
        return storable(json.loads(text.removeprefix("data:").removesuffix(","), strict=False))
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"not valid JSON: {error.msg.removesuffix(' at')} at character {error.pos}"
        ) from None
    except (ValueError, RecursionError):
        raise Unreadable("not valid JSON: a number is too long, or the nesting too deep") from None

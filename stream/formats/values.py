"""Turns the values of any format into the checked fields of a post."""

import html
import math
import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from html.entities import html5
from typing import Any

from ...model.text.names import fold
from ...model.text.scanner import extract_hashtags
from .limits import MAX_HASHTAGS, MAX_NAME_LENGTH, MAX_NESTING, MAX_TEXT_LENGTH, TOO_DEEP, Unreadable

Object = dict[str, Any]

MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N", "-"))
"""How R, pandas, databases and spreadsheets write an empty cell."""

_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def part(record: Object, key: str) -> Object:
    """The object under a key; an empty one if anything else is there."""
    value = record.get(key)
    return value if type(value) is dict else {}


def items(record: Object, key: str) -> list[Any]:
    """The list under a key; an empty one if anything else is there."""
    value = record.get(key)
    return value if type(value) is list else []


def storable(value: Any, depth: int = 0) -> Any:
    """A copy as plain JSON values, in whose strings U+FFFD stands for each NUL and lone surrogate."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", str(value))
    if isinstance(value, Mapping | list | tuple):
        if depth >= MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        if isinstance(value, Mapping):
            return {storable(str(key)): storable(item, depth + 1) for key, item in value.items()}
        return [storable(item, depth + 1) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return storable(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def decode_entities(text: str) -> str:
    """Decodes once, and only whole entities: HTML's own rules would find `&not` in `&notable`.

    >>> decode_entities("R&amp;D it&#39;s &notable &amp;lt;")
    "R&D it's &notable &lt;"
    """
    if "&" not in text:
        return text
    if text.count("&") == text.count("&amp;"):
        return text.replace("&amp;", "&")
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def as_text(value: Any) -> str:
    if type(value) is dict and "0" in value:
        raise Unreadable("the text is a whole column: from pandas, save with orient='records'")
    if type(value) is not str:
        raise Unreadable("the record has no text" if value is None else "the text is not a string")
    if len(value) > MAX_TEXT_LENGTH:
        raise Unreadable(f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return value


def check_hashtags(text: str, tags: tuple[str, ...] = ()) -> None:
    """Pairs of hashtags grow with the square of their number, so that number has a limit."""
    marks = len(tags) + text.count("#") + text.count("＃")
    if marks > MAX_HASHTAGS and len(set(map(fold, [*extract_hashtags(text), *tags]))) > MAX_HASHTAGS:
        raise Unreadable(f"the post has more hashtags than the limit of {MAX_HASHTAGS}")


def as_name(value: Any, what: str) -> str | None:
    """An id, an author or a language as a string, or None if there is none."""
    if type(value) is not str:
        if value is None:
            return None
        if type(value) not in (int, float):
            raise Unreadable(f"the {what} is neither a string nor a number")
        value = str(int(value) if type(value) is float and abs(value) < 2**53 and value % 1 == 0 else value)
    if len(value) > MAX_NAME_LENGTH:
        raise Unreadable(f"the {what} is longer than the limit of {MAX_NAME_LENGTH} characters")
    return value or None


def as_id(value: Any) -> str:
    name = as_name(value, "id")
    if name is None:
        raise Unreadable("the record has no id")
    return name


def as_tags(names: Iterable[Any]) -> tuple[str, ...]:
    """Declared hashtags, each once and without `#`. As in a text, a hashtag has a letter and no space."""
    tags = ("_".join(name.strip().lstrip("#＃").split()) for name in names if type(name) is str)
    return tuple(dict.fromkeys(tag for tag in tags if any(map(str.isalpha, tag))))


def content_id(text: str, created_at: float | None, author: str | None) -> str:
    """The id of a post that came without one."""
    content = text if created_at is None and author is None else f"{text}\0{created_at}\0{author}"
    return blake2b(content.encode(), digest_size=12).hexdigest()

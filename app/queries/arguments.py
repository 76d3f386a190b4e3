"""Checks of what users pass to a query. Importing this does not import numpy."""

import re
from collections.abc import Iterable

from ...model.errors import TagtideError
from ...model.text.names import hashtag_name

MAX_RESULTS = 1000
MAX_TEXT = 10_000
MAX_HASHTAGS = 1000

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NO_HASHTAG = re.compile(r"[\s,#]")


def checked_count(value: int, name: str = "k", most: int = MAX_RESULTS) -> int:
    if not 1 <= value <= most:
        raise TagtideError(f"{name} must be between 1 and {most:,}, not {value}")
    return value


def checked_text(text: str) -> str:
    """What no store can hold is replaced, and so matches nothing."""
    if len(text) > MAX_TEXT:
        raise TagtideError(f"a query may have {MAX_TEXT:,} characters, and this one has {len(text):,}")
    return _UNSTORABLE.sub("\ufffd", text)


def typed_name(typed: str) -> str:
    return hashtag_name(checked_text(typed))


def separated(typed: Iterable[str]) -> list[str]:
    """The names in arguments that may each hold several, with commas or spaces between them."""
    return [name for one in typed for name in one.replace(",", " ").split()]


def typed_names(typed: Iterable[str] | str) -> list[str]:
    """Distinct names, in order. Each has to look like one hashtag."""
    names = {}
    for one in [typed] if isinstance(typed, str) else typed:
        name = typed_name(one)
        if not 0 < len(name) <= 300 or _NO_HASHTAG.search(one.strip().lstrip("#")):
            raise TagtideError(f"{one[:40]!r} is not a hashtag: give each one by itself")
        names[name] = None
    if len(names) > MAX_HASHTAGS:
        raise TagtideError(f"give at most {MAX_HASHTAGS:,} hashtags at a time, not {len(names):,}")
    return list(names)

"""Plain records and the rows of tables: anything that has a text in one field."""

import logging
import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from ...model.records import PLAIN, Delete, Post, Record
from .bluesky import BLUESKY
from .layout import Layout, value_at
from .limits import MAX_HASHTAGS, MAX_NAME_LENGTH
from .mastodon import MASTODON
from .times import Times
from .twitter import TWITTER, retweet_of, tweet_text, with_summer_time
from .values import MISSING, Object, as_id, as_name, as_tags, as_text, check_hashtags, content_id

log = logging.getLogger("tagtide")

Getter = Callable[[Any], Any]
Reader = Callable[[Any, str], list[Record]]

_PLATFORMS = {"twitter": TWITTER, "x": TWITTER, "bluesky": BLUESKY, "mastodon": MASTODON}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d")
# Ways to keep a spreadsheet from rounding an id (="1", '1), and what pandas and locales do to a number.
_DRESSED = re.compile(r"""="(\d+)"|'(\d+)|(\d+)[.,]0+|(\d{1,3}(?:[,.'’ \xa0\u202f]\d{3}){3,})""")
_SHORT = 2 * MAX_HASHTAGS
"""A text of this length cannot pass any limit."""


class PlainReaders:
    """Makes a reader for each layout. They share the warning about rounded ids, which is given once."""

    def __init__(self, times: Times) -> None:
        self._times = times
        self._warned = False

    def reader(self, layout: Layout, names: Sequence[str], by_index: bool = False) -> Reader:
        """Reads objects with these keys or, `by_index`, rows with these columns."""

        def getter(field: str | None) -> Getter | None:
            if field is None:
                return None
            if field in names:
                return itemgetter(names.index(field) if by_index else field)
            return None if by_index else lambda record: value_at(record, field)

        get_text = _text_getter([getter(field) or _nothing for field in (*layout.longer_texts, layout.text)])
        get_id = getter(layout.id) or _nothing
        get_time = _time_getter(getter(layout.time), getter(layout.clock), getter(layout.zone))
        get_author, get_language = getter(layout.author), getter(layout.language)
        get_platform, get_tags = getter(layout.platform), getter(layout.tags)
        get_original, get_edited = getter(layout.original_id), getter(layout.edited_at)
        usual_platform = TWITTER if layout.is_twitter else PLAIN
        read_time, read_id, escaped = self._times.read, self._id, layout.escapes_newlines

        # Most posts pass through here, so the usual case of each step is tested in line.
        def read(record: Any, position: str) -> list[Record]:
            platform = _platform(get_platform(record), usual_platform) if get_platform else usual_platform
            text = get_text(record)
            if escaped:
                text = as_text(text).replace("\\n", "\n")
            if type(text) is not str or "&" in text or len(text) > _SHORT or text[:4] == "RT @":
                text = _text(text, platform)
            time = read_time(get_time(record)) if get_time else None
            author = _author(get_author(record)) if get_author else None
            language = _language(get_language(record)) if get_language else None
            id_ = get_id(record)
            if type(id_) is not str or not id_.isdigit() or len(id_) > MAX_NAME_LENGTH:
                id_ = read_id(id_, platform, position) or content_id(text, time, author)
            if layout.zone:
                time = with_summer_time(id_, time)
            tags = _tags(get_tags(record), text) if get_tags else ()
            edited_at = read_time(get_edited(record)) if get_edited else None
            post = Post(id_, text, time, position, platform, author, language, tags, edited_at)
            original = read_id(get_original(record), platform, position) if get_original else None
            if original and original[0] in "123456789":  # 0, -1 and False say that there is none
                return [retweet_of(original, post)]
            return [post]

        return read

    def _id(self, value: Any, platform: str, position: str) -> str | None:
        if type(value) is dict:
            value = value.get("$oid") or value.get("$numberLong") or value
        name = _cell(value, "id")
        if name is None or name.isdigit():
            return name
        if platform == TWITTER and name[0] == "x" and name[1:].isdigit():  # as rtweet saves it
            return name[1:]
        if dressed := _DRESSED.fullmatch(name):
            return re.sub(r"\D", "", dressed[dressed.lastindex or 0])
        if not self._warned and _ROUNDED.fullmatch(name):
            self._warned = True
            log.warning(
                "%s: the id %s was rounded, probably by a spreadsheet. Such posts are told apart by their"
                " text, and deletes cannot find them; export ids as text to keep them",
                position,
                name,
            )
        return name


def read_text(text: str, position: str) -> list[Record]:
    """A post that is nothing but its text."""
    if "&" in text or len(text) > _SHORT or text[:4] == "RT @":
        text = tweet_text(text)
    return [Post(content_id(text, None, None), text, None, position)]


def is_delete(record: Object) -> bool:
    return record.get("deleted") is True or "delete" in (record.get("op"), record.get("action"))


def read_delete(record: Object, position: str, id_field: str) -> list[Record]:
    """`{"op": "delete", "id": ...}`, or a line of the result of one of X's compliance jobs."""
    platform = _platform(record.get("platform"), TWITTER if "redacted_at" in record else PLAIN)
    return [Delete(as_id(value_at(record, id_field)), platform, position)]


def _nothing(record: Any) -> None:
    return None


def _text_getter(getters: list[Getter]) -> Getter:
    *longer, get_short = getters

    def get(record: Any) -> Any:
        for get_longer in longer:
            if type(text := get_longer(record)) is str and text not in MISSING:
                return text
        return get_short(record)

    return get if longer else get_short


def _time_getter(get_date: Getter | None, get_clock: Getter | None, get_zone: Getter | None) -> Getter | None:
    if get_date is None or get_clock is None:
        return get_date

    def get(record: Any) -> Any:
        date, clock = get_date(record), get_clock(record)
        if type(date) is not str or type(clock) is not str or ":" in date or ":" not in clock:
            return date
        zone = str(get_zone(record) or "").strip() if get_zone else ""
        if zone.lstrip("+-").isdigit() and len(zone.lstrip("+-")) != 2:  # a spreadsheet makes -0500 -500
            zone = f"{int(zone):+05}"
        return f"{date} {clock} {zone}".rstrip() if date.strip() not in MISSING else None

    return get


def _platform(value: Any, usual: str) -> str:
    return _PLATFORMS.get(value.strip().lower(), usual) if type(value) is str else usual


def _text(value: Any, platform: str) -> str:
    if platform in (PLAIN, TWITTER):
        return tweet_text(value)
    check_hashtags(as_text(value))
    return value


def _cell(value: Any, what: str) -> str | None:
    name = as_name(value.strip() if type(value) is str else value, what)
    return None if name in MISSING else name


def _language(value: Any) -> str | None:
    value = value[0] if type(value) is list and value else value
    return _cell(value, "language") if type(value) is str else None


def _author(value: Any) -> str | None:
    if type(value) is dict:
        keys = ("id_str", "id", "did", "screen_name", "username", "handle", "name")
        value = next((value[key] for key in keys if value.get(key)), None)
    elif type(value) is str and value.startswith("{'"):  # a whole profile, as pandas saves one in a cell
        value = (re.findall(r"'id': '?(\d+)", value) or [None])[0]
    return None if type(value) in (list, bool) else _cell(value, "author")


def _tags(value: Any, text: str) -> tuple[str, ...]:
    if type(value) is str:
        value = [] if value in MISSING else re.findall(r"""[^\s,;|#\[\]'"]+""", value)
    tags = as_tags(value or ())
    check_hashtags(text, tags)
    return tags

"""Finds which fields of a plain record, or columns of a table, hold the parts of a post."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from .limits import Unreadable
from .options import ReadOptions

# Names are compared without letter case, spaces and punctuation. The earlier name wins; but two text
# fields of one rank are a question for the user.
_TEXT_RANKS = (
    "text",
    "fulltext",
    "tweettext tweet rawcontent originaltweet tweetcontent posttext statustext",
    "content body message post caption comment sentence tweets texts textcontent postcontent",
)
_LONGER_TEXTS = "notetweettext noteposttext extendedtweetfulltext fulltext"
_ORIGINAL_TEXTS = (
    "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext"
)
_TWEET_IDS = "idstr tweetid statusid"
_IDS = f"{_TWEET_IDS} id postid messageid textid uri"
_TIMES = (
    "createdat tweetcreatedat tweetcreated created createdutc createdtime datetime timestamp timestampms"
    " postedat publishedat published tweetat tweetdate tweettime postdate date time"
)
_AUTHORS = "authorid useridstr userid author screenname userscreenname username user handle"
_ORIGINALS = (
    "retweetstatusid retweetedstatusidstr retweetedstatusid referencedtweetsretweetedid retweetedtweetid"
    " retweetedid"
)


@dataclass(frozen=True, slots=True)
class Layout:
    """Each part's field, under its name in the input; None where there is none."""

    text: str
    longer_texts: tuple[str, ...]
    """In flattened tweets, where `text` may be cut. The first that is filled takes its place."""
    id: str | None
    time: str | None
    clock: str | None
    """The time of day, where `time` holds only the date."""
    zone: str | None
    author: str | None
    language: str | None
    tags: str | None
    original_id: str | None
    """Set in a row that is a retweet."""
    edited_at: str | None
    platform: str | None
    is_twitter: bool
    escapes_newlines: bool
    """twarc-csv writes a line break as a backslash and an n."""

    def fields(self) -> set[str]:
        return {name for name in astuple(self) if isinstance(name, str)} | set(self.longer_texts)


def simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def find_field(names: Sequence[str], wanted: str) -> str | None:
    """The field that a user means: as typed, in another letter case, or a path into a nested object."""
    if wanted in names:
        return wanted
    simple = simplified(wanted)
    path = wanted if wanted.partition(".")[0] in names else None
    return next((name for name in names if simplified(name) == simple), path)


def value_at(record: Any, path: str) -> Any:
    if path in record:
        return record[path]
    for key in path.split("."):
        record = record.get(key) if type(record) is dict else None
    return record


def text_candidates(names: Sequence[str], options: ReadOptions) -> list[str]:
    if options.text_field:
        field = find_field(names, options.text_field)
        return [] if field is None else [field]
    simple = [simplified(name) for name in names]
    for rank in map(str.split, _TEXT_RANKS):
        if found := [name for name, short in zip(names, simple, strict=True) if short in rank]:
            return found
    return []


def names_a_part(name: str) -> bool:
    """Whether a column of this name would be taken for an id, a time or an author."""
    return simplified(name) in f"{_IDS} {_TIMES} {_AUTHORS}".split()


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:60])
    return f"{shown} and {len(names) - 60} more" if len(names) > 60 else shown or "none"


def find_layout(names: Sequence[str], options: ReadOptions, noun: str = "field") -> Layout:
    texts = text_candidates(names, options)
    if len(texts) != 1:
        problem = f"is named {options.text_field!r}" if options.text_field else "is clearly the text"
        raise Unreadable(
            f"no {noun} {problem}: choose one with --text-field; the {noun}s are {listed(names)}"
        )
    known = {simplified(name): name for name in reversed(names) if name != texts[0]}

    def find(usual: str, chosen: str | None = None) -> str | None:
        if chosen is not None:
            return find_field(names, chosen) if chosen else None
        return next((known[name] for name in usual.split() if name in known), None)

    is_twint = {"conversationid", "date", "time", "timezone"} <= known.keys()
    time = find("date" if is_twint else _TIMES, options.time_field)
    is_date = time is not None and simplified(time) == "date"
    is_twarc = "twarcurl" in known
    longer = f"{_ORIGINAL_TEXTS} {_LONGER_TEXTS}" if find(_ORIGINALS) else _LONGER_TEXTS
    return Layout(
        text=texts[0],
        longer_texts=()
        if options.text_field
        else tuple(known[name] for name in longer.split() if name in known),
        id=find(_IDS, options.id_field),
        time=time,
        clock=find("time") if is_date else None,
        zone=find("timezone") if is_twint and is_date else None,
        author=find(_AUTHORS, options.author_field),
        language=find("lang language tweetlanguage", options.language_field),
        tags=find("", options.tags_field),
        original_id=find(_ORIGINALS),
        edited_at=find("editedat"),
        platform=find("platform"),
        is_twitter=is_twint or is_twarc or find(f"{_TWEET_IDS} replytosn {_ORIGINALS}") is not None,
        escapes_newlines=is_twarc,
    )


def absent_fields(names: Sequence[str], options: ReadOptions) -> list[str]:
    """The options that name a field which is not there, as the user gave them."""
    chosen = {
        "id": options.id_field,
        "time": options.time_field,
        "author": options.author_field,
        "language": options.language_field,
        "tags": options.tags_field,
    }
    return [f"--{part}-field {name}" for part, name in chosen.items() if name and not find_field(names, name)]

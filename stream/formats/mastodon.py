"""Mastodon statuses. `uri` identifies a status on every server; a delete names the id on one server."""

import re
import unicodedata
from typing import Any

from ...model.records import Delete, Post, Record, Repost
from .times import Times
from .values import Object, as_id, as_name, as_tags, as_text, check_hashtags, decode_entities, items, part

MASTODON = "mastodon"

_BLOCK_END = re.compile(r"</(?:p|div|li|blockquote|pre|h[1-6])>")
_LINE_BREAK = re.compile(r"<br\s*+/?>")
_MARKUP = re.compile(r"<[^<>]*+>")
_read_time = Times().read


def read_status(status: Object, position: str) -> list[Record]:
    boosted = part(status, "reblog")
    if not boosted:
        return [_post(status, position)]
    time = _read_time(status.get("created_at"))
    return [Repost(_id(status), _post(boosted, position), time, position, as_name(status.get("id"), "id"))]


def read_delete(event: Object, position: str) -> list[Record]:
    return [Delete(as_id(event["payload"]), MASTODON, position)]


def html_to_text(content: str) -> str:
    """Servers send sanitised HTML, in which spans split hashtags and URLs and mean nothing."""
    text = _MARKUP.sub("", _LINE_BREAK.sub("\n", _BLOCK_END.sub("\n\n", content)))
    return decode_entities(text).strip()


def _post(status: Object, position: str) -> Post:
    text = html_to_text(status["content"])
    if warning := status.get("spoiler_text"):
        text = f"{warning}\n\n{text}".strip()
    tags = _tags_beside(as_text(text), items(status, "tags"))
    check_hashtags(text, tags)
    account = part(status, "account")
    return Post(
        _id(status),
        text,
        _read_time(status.get("created_at")),
        position,
        MASTODON,
        as_name(account.get("url") or account.get("acct"), "author"),
        as_name(status.get("language"), "language"),
        tags,
        _read_time(status.get("edited_at")),
        as_name(status.get("id"), "id"),
    )


def _id(status: Object) -> str:
    return as_id(status.get("uri") or status.get("id"))


def _tags_beside(text: str, declared: list[Any]) -> tuple[str, ...]:
    """The declared tags that the text lacks. A server lists `#Café` as `cafe`, which is no second tag."""
    if not declared:
        return ()
    typed = {_unaccented(tag) for tag in re.findall(r"#([^\s#!-/:-@]+)", text)}
    return as_tags(tag["name"] for tag in declared if _unaccented(tag["name"]) not in typed)


def _unaccented(tag: str) -> str:
    if tag.isascii() and tag.isalnum():
        return tag.lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", tag).casefold()))

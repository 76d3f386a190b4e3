"""Bluesky posts, from Jetstream and from the API. A post's id is its at:// URI and its author is a DID."""

from typing import Any

from ...model.records import Delete, DeleteAuthor, Post, Record, Repost
from .limits import Unreadable
from .times import Times
from .values import Object, as_id, as_name, as_tags, as_text, check_hashtags, items, part

BLUESKY = "bluesky"

_POSTS = "app.bsky.feed.post"
_REPOSTS = "app.bsky.feed.repost"
_TAG_FACET = "app.bsky.richtext.facet#tag"
_TIMES = Times()


def read_event(event: Object, position: str) -> list[Record]:
    """An event of either Jetstream version. A repost event holds no text, so it is passed over."""
    did = as_id(event["did"])
    account = part(event, "account") or event
    if account.get("status") == "deleted" and not account.get("active"):
        return [DeleteAuthor(did, BLUESKY, position)]
    commit = part(event, "commit") or event
    collection, operation = commit.get("collection"), commit.get("operation")
    if collection != _POSTS and (collection, operation) != (_REPOSTS, "delete"):
        return []
    uri = as_id(f"at://{did}/{collection}/{commit['rkey']}")
    if operation == "delete":
        return [Delete(uri, BLUESKY, position)]
    seen_at = _read_time(event.get("time_us") or event.get("time"))
    return [_post(uri, commit["record"], seen_at, position, seen_at if operation == "update" else None)]


def read_view(view: Object, position: str) -> list[Record]:
    """A post as the API shows it, or as a repository lists it."""
    return [_viewed(view, position)]


def read_feed_item(item: Object, position: str) -> list[Record]:
    post, reason = _viewed(item["post"], position), part(item, "reason")
    if not reason.get("$type", "").endswith("#reasonRepost"):
        return [post]
    repost_id = as_id(reason.get("uri") or f"{reason['by']['did']} {post.id}")
    return [Repost(repost_id, post, _read_time(reason.get("indexedAt")), position)]


def _viewed(view: Object, position: str) -> Post:
    record = view.get("record") or view["value"]
    return _post(as_id(view["uri"]), record, _read_time(view.get("indexedAt")), position)


def _post(
    uri: str, record: Object, seen_at: float | None, position: str, edited_at: float | None = None
) -> Post:
    text, tags = as_text(record.get("text")), _tags(record)
    check_hashtags(text, tags)
    created_at = _read_time(record.get("createdAt")) or seen_at
    author = uri.removeprefix("at://").partition("/")[0]
    languages = items(record, "langs")
    language = as_name(languages[0], "language") if languages else None
    return Post(uri, text, created_at, position, BLUESKY, author, language, tags, edited_at)


def _read_time(value: Any) -> float | None:
    """A time is whatever the client said, the year 0 included, so a bad one is no reason to lose a post."""
    try:
        return _TIMES.read(value)
    except Unreadable:
        return None


def _tags(record: Object) -> tuple[str, ...]:
    names: list[Any] = [
        feature.get("tag")
        for facet in items(record, "facets")
        if type(facet) is dict
        for feature in items(facet, "features")
        if type(feature) is dict and feature.get("$type") == _TAG_FACET
    ]
    names += items(record, "tags")
    return as_tags(names) if names else ()

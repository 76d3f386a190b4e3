"""Recognises a record's format by its keys."""

from typing import Any

from ...model.records import Record
from . import bluesky, forwarded, mastodon, twitter
from .decoding import decode
from .plain import Reader
from .values import Object, part

DELETE_FLAGS = {"op", "action", "deleted"}

_TEXTS = {"text", "full_text"}
_ONLY_IN_TWEETS = {
    *("id_str", "extended_tweet", "retweeted_status", "note_tweet", "note_post", "edit_history"),
    *("referenced_tweets", "referenced_posts", "edit_history_tweet_ids", "edit_history_post_ids"),
    *("public_metrics", "possibly_sensitive", "reply_settings", "__twarc", "in_reply_to_status_id"),
}
_ONLY_IN_SNSCRAPE = {"renderedContent", "retweetedTweet", "tcooutlinks", "conversationId"}
_LISTS = ("statuses", "tweets", "posts", "feed", "records", "results", "items")
_EMPTY_RESPONSE = {"meta", "errors", "__twarc", "includes"}
_STATUS_EVENTS = ("update", "status.update")


def reader_by_keys(keys: set[str]) -> Reader | None:
    """The reader of a service's own records, if every record with these keys is one."""
    if forwarded.MARKER in keys:
        return forwarded.read_forwarded
    if keys & _TEXTS:
        is_v2 = {"author_id", "conversation_id"} <= keys
        is_tweet = (keys & _ONLY_IN_TWEETS or is_v2) and keys & {"id", "id_str"}
        return twitter.read_tweet if is_tweet else None
    if keys & _ONLY_IN_SNSCRAPE and keys & {"content", "rawContent"} and {"id", "date"} <= keys:
        return twitter.read_tweet
    if "content" in keys and ({"uri", "account"} <= keys or keys & {"reblog", "spoiler_text"}):
        return mastodon.read_status
    if "did" in keys and keys & {"kind", "commit", "operation", "account", "identity", "seq"}:
        return bluesky.read_event
    if "uri" in keys and ("record" in keys or {"cid", "value"} <= keys):
        return bluesky.read_view
    return None


def may_hold_more(keys: set[str]) -> bool:
    """Whether a record with these keys needs a look at its values: see `reader_by_values` and `contents`."""
    telling = {"data", "tweet", "post", "payload", "user", "$type", *_LISTS}
    return bool(keys & telling or keys & twitter.NOTICES or keys <= _EMPTY_RESPONSE)


def is_plain(keys: set[str], is_nested: bool) -> bool:
    """Whether every record with these keys is a plain post."""
    return (
        reader_by_keys(keys) is None and not keys & DELETE_FLAGS and not (is_nested and may_hold_more(keys))
    )


def reader_by_values(record: Object) -> Reader | None:
    if "record" in part(record, "post"):
        return bluesky.read_feed_item
    if record.get("event") == "delete" and "payload" in record:
        return mastodon.read_delete
    if record.keys() & _TEXTS:
        return twitter.read_tweet if "id" in record and "screen_name" in part(record, "user") else None
    if len(record) <= 2 and any(type(record[key]) in (dict, list) for key in record.keys() & twitter.NOTICES):
        return twitter.read_notice
    if record and record.keys() <= _EMPTY_RESPONSE:
        return _pass_over
    if str(record.get("$type")).startswith("network.bsky.jetstream.") and "payload" not in record:
        return _pass_over
    return None


def contents(record: Object) -> list[Any] | None:
    """The records inside a page, an archive entry or a stream's envelope; None if this is no such thing."""
    if record.keys() & _TEXTS:
        return None
    if type(record.get("data")) in (dict, list):
        return twitter.tweets_of_response(record)
    if "event" in record and "payload" in record and type(record["payload"]) is str:
        return [decode(record["payload"].encode())] if record["event"] in _STATUS_EVENTS else []
    for key in ("tweet", "payload"):
        if type(record.get(key)) is dict:
            return [record[key]]
    return next((record[key] for key in _LISTS if type(record.get(key)) is list), None)


def _pass_over(record: Object, position: str) -> list[Record]:
    return []

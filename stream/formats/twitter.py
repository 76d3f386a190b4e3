"""Tweets from API v1.1, API v2, account archives and snscrape. A tweet is the same post from each."""

import re
from typing import Any

from ...model.records import STAND_IN, Delete, DeleteAuthor, Post, Record, Repost
from .limits import MAX_PAGE, Unreadable
from .times import Times
from .values import Object, as_id, as_name, as_text, check_hashtags, decode_entities, items, part

TWITTER = "twitter"

NOTICES = frozenset(
    {"delete", "user_delete", "tweet_edit", "limit", "scrub_geo", "disconnect", "warning", "friends"}
    | {"status_withheld", "user_withheld", "withheld", "user_withhold", "drop", "undrop", "user_undelete"}
    | {"user_protect", "user_unprotect", "user_suspend", "user_unsuspend", "user_profile_modification"}
)
"""The keys of the messages that a stream sends between tweets."""

_RETWEET_PREFIX = re.compile(r"RT @\w{1,20}: ")
_STUMP = re.compile(r"[#＃][^\s#＃.,:;!?…]*+(…| ?\.\.\.)\s*+\Z")
_CUT_LENGTH = 138
_ID_EPOCH_MS = 1_288_834_974_657
_read_time = Times().read


def tweet_text(value: Any) -> str:
    """The text as it was typed. A retweet that was cut in a hashtag loses the stump of that hashtag."""
    text = decode_entities(as_text(value))
    check_hashtags(text)
    stump = _STUMP.search(text) if text.startswith("RT @") else None
    # Until 2013 the cut was marked with three dots, which people also type: only the length tells.
    if stump and (stump[1] == "…" or len(value) >= _CUT_LENGTH):
        return text[: stump.start()] + stump[1].lstrip()
    return text


def retweet_of(original_id: str, retweet: Post) -> Repost:
    """A retweet that names its original without holding it. The retweet's text stands in."""
    prefix = _RETWEET_PREFIX.match(retweet.text)
    original = Post(
        original_id,
        retweet.text[prefix.end() if prefix else 0 :],
        retweet.created_at,
        retweet.position,
        retweet.platform,
        language=retweet.language,
        edited_at=STAND_IN if original_id.isdecimal() else None,  # a rounded id is shared by many tweets
    )
    return Repost(retweet.id, original, retweet.created_at, retweet.position)


def with_summer_time(tweet_id: str, time: float | None) -> float | None:
    """twint gives every row the offset of the day on which it ran. A tweet's id holds its true time."""
    if time is None or not tweet_id.isdecimal():
        return time
    exact = ((int(tweet_id) >> 22) + _ID_EPOCH_MS) // 1000
    return float(exact) if abs(abs(exact - time) - 3600) < 2 else time


def read_tweet(tweet: Object, position: str) -> list[Record]:
    if tweet.get("deleted_at"):  # an archive's deleted-tweets.js
        return [Delete(_id(tweet), TWITTER, position)]
    original = _original(tweet)
    if not original:
        return [*_superseded(tweet, position), _post(tweet, position)]
    if _full_text(original) is None:
        return [retweet_of(_id(original), _post(tweet, position))]
    repost = Repost(_id(tweet), _post(original, position), _time(tweet), position)
    return [*_superseded(original, position), repost]


def read_notice(notice: Object, position: str) -> list[Record]:
    """Deletes and edits from the streams of either API. The other notices change no post."""
    if notice.get("delete") is not None:
        deleted = notice["delete"]
        if "favorite" in deleted or "direct_message" in deleted:
            return []
        return [Delete(_id(part(deleted, "status") or part(deleted, "tweet") or deleted), TWITTER, position)]
    if deleted := part(notice, "user_delete"):
        return [DeleteAuthor(_id(part(deleted, "user") or deleted), TWITTER, position)]
    if edit := part(notice, "tweet_edit"):
        return [Delete(as_id(old), TWITTER, position) for old in items(edit, "edit_tweet_ids")[:-1]]
    return []


def tweets_of_response(response: Object) -> list[Any]:
    """The tweets of an API v2 stream line or page, each retweet with its original filled in."""
    includes = part(response, "includes")
    included = {
        tweet.get("id"): tweet
        for tweet in items(includes, "tweets") or items(includes, "posts")
        if type(tweet) is dict
    }
    data = response["data"]
    if included and len(data) > MAX_PAGE:
        raise Unreadable(f"the page has more tweets than the limit of {MAX_PAGE:,}")
    return [_flattened(tweet, included, response) for tweet in (data if type(data) is list else [data])]


def _flattened(tweet: Any, included: dict[Any, Object], response: Object) -> Any:
    if type(tweet) is not dict or "text" not in tweet or "id" not in tweet:
        return tweet
    original = _original(tweet)
    whole = {**included.get(original.get("id"), {}), **original}
    references = [whole if to is original else to for to in _references(tweet)]
    return {**tweet, "referenced_tweets": references, "matching_rules": response.get("matching_rules")}


def _references(tweet: Object) -> list[Object]:
    return items(tweet, "referenced_tweets") or items(tweet, "referenced_posts")


def _original(tweet: Object) -> Object:
    for reference in _references(tweet):
        if reference.get("type") in ("retweeted", "reposted"):
            return reference
    return part(tweet, "retweeted_status") or part(tweet, "retweetedTweet")


def _post(tweet: Object, position: str) -> Post:
    user = part(tweet, "user")
    author = tweet.get("author_id") or user.get("id_str") or user.get("id")
    name = user.get("screen_name") or user.get("username") or tweet.get("username")
    return Post(
        _id(tweet),
        tweet_text(_full_text(tweet)),
        _time(tweet),
        position,
        TWITTER,
        as_name(author or name, "author"),
        as_name(tweet.get("lang"), "language"),
    )


def _id(item: Object) -> str:
    return as_id(item.get("id_str") or item.get("id"))


def _time(tweet: Object) -> float | None:
    return _read_time(tweet.get("created_at") or tweet.get("date") or tweet.get("timestamp_ms"))


def _full_text(tweet: Object) -> Any:
    return (
        part(tweet, "note_tweet").get("text")
        or part(tweet, "note_post").get("text")
        or part(tweet, "extended_tweet").get("full_text")
        or tweet.get("full_text")
        or tweet.get("rawContent")
        or tweet.get("text", tweet.get("content"))
    )


def _superseded(tweet: Object, position: str) -> list[Record]:
    """An edit has a new id, and lists the ids of all versions, oldest first."""
    archived = part(tweet, "edit_info")
    versions = (
        items(tweet, "edit_history_tweet_ids")
        or items(tweet, "edit_history_post_ids")
        or items(part(tweet, "edit_history"), "edit_tweet_ids")
        or items(part(part(archived, "edit"), "editControlInitial"), "editTweetIds")
    )
    if len(versions) < 2:
        return []
    ids, own = [as_id(version) for version in versions], _id(tweet)
    return [Delete(old, TWITTER, position) for old in ids[: ids.index(own) if own in ids else 0]]

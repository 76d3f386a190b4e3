import json

import pytest

from support.reading import hashtags, ids, only, parse, replay, saved, texts
from tagtide.model.records import Delete, DeleteAuthor, Post, Repost

FULL, CUT = "Act on R&amp;D and #climate", "Act on R&amp;D and… https://t.co/x"
V1_TIME, ISO_TIME, TIME = "Thu Jan 04 10:00:00 +0000 2024", "2024-01-04T10:00:00.000Z", 1_704_362_400.0
V1 = {"id": 20, "id_str": "20", "created_at": V1_TIME, "user": {"id_str": "5"}, "lang": "en"}
V2 = {"id": "20", "created_at": ISO_TIME, "author_id": "5", "lang": "en", "edit_history_tweet_ids": ["20"]}
SNSCRAPE = {"id": 20, "date": ISO_TIME, "user": {"id": 5}, "lang": "en", "renderedContent": "shortened"}
TWEET = Post("20", "Act on R&D and #climate", TIME, "here", "twitter", "5", "en")
STUMP = "RT @ana: Act on R&amp;D and #clim…"
RETWEETED = [{"type": "retweeted", "id": "20"}]


@pytest.mark.parametrize(
    "message",
    [
        {**V1, "text": FULL},
        {**V1, "full_text": FULL},
        {**V1, "text": CUT, "extended_tweet": {"full_text": FULL}},
        {**V1, "text": FULL, "quoted_status": {**V1, "id_str": "9", "text": "#other"}},
        {"statuses": [{**V1, "text": FULL}], "search_metadata": {}},
        {"tweet": {**V1, "full_text": FULL}},
        {**V2, "text": CUT, "note_tweet": {"text": FULL}},
        {"data": {**V2, "text": CUT, "note_post": {"text": FULL}}, "matching_rules": []},
        {"data": [{**V2, "text": FULL}], "meta": {}},
        {**SNSCRAPE, "content": FULL},
        {**SNSCRAPE, "rawContent": FULL},
    ],
)
def test_a_tweet_is_the_same_post_in_every_format(message):
    assert parse(message) == [TWEET]


@pytest.mark.parametrize(
    "table",
    [
        f"id,conversation_id,date,time,timezone,user_id,tweet,language\n20,20,2024-01-04,05:00:00,-500,5,{FULL},en",
        f'"user_id","status_id","created_at","text","lang"\n"5","x20",2024-01-04 10:00:00,"{FULL}","en"',
        f"id,author_id,created_at,text,lang,__twarc.url\n20,5,{ISO_TIME},{FULL},en,x",
    ],
)
def test_a_tweet_is_the_same_post_in_tables(tmp_path, table):
    post = only(replay(saved(tmp_path, "a.csv", table)))
    assert post == Post("20", TWEET.text, TIME, post.position, "twitter", "5", "en")


def test_twint_rows_from_another_season_keep_their_time(tmp_path):
    table = "id,conversation_id,date,time,timezone,tweet\n1278115358860173312,1,2020-06-30,19:57:02,-0500,a"
    assert only(replay(saved(tmp_path, "a.csv", table))).created_at == 1_593_561_422


def test_flattened_tweets_give_their_longest_text(tmp_path):
    header = "id_str,text,extended_tweet.full_text,retweeted_status.id_str,retweeted_status.text\n"
    rows = "1,short,,0,\n2,cut…,whole #a,,\n3,RT @a: sho…,NA,1,short\n"
    short, whole, repost = replay(saved(tmp_path, "a.csv", header + rows))
    assert texts([short, whole, repost.original]) == ["short", "whole #a", "short"]


def test_twarc_tables_escape_line_breaks_and_name_the_original(tmp_path):
    table = "id,referenced_tweets.retweeted.id,text,__twarc.url\n21,20,a\\n#b,x\n"
    repost = only(replay(saved(tmp_path, "a.csv", table)))
    assert (repost.id, repost.original.id, repost.original.text) == ("21", "20", "a\n#b")


@pytest.mark.parametrize(
    "message",
    [
        {**V1, "id_str": "21", "text": STUMP, "retweeted_status": {**V1, "text": FULL}},
        {**V2, "id": "21", "text": STUMP, "referenced_tweets": [{"type": "retweeted", **V2, "text": FULL}]},
        {
            "data": {**V2, "id": "21", "text": STUMP, "referenced_tweets": RETWEETED},
            "includes": {"tweets": [{**V2, "text": FULL}]},
        },
        {**SNSCRAPE, "id": 21, "content": STUMP, "retweetedTweet": {**SNSCRAPE, "content": FULL}},
    ],
)
def test_a_retweet_brings_its_whole_original(message):
    assert parse(message) == [Repost("21", TWEET, TIME, "here")]


def test_a_stump_is_no_tag():
    assert hashtags(parse({"id": "21", "text": STUMP}) + parse({**V1, "text": STUMP})) == [[], []]
    repost = only(parse({"data": {"id": "21", "text": STUMP, "referenced_tweets": RETWEETED}}))
    assert (repost.original.id, repost.original.text) == ("20", "Act on R&D and …")
    assert hashtags(parse({"text": "RT @ana: #whole ".ljust(131, "x") + " #clim..."})) == [["whole"]]


@pytest.mark.parametrize("text", ["I wonder #why…", "RT @ana: #why …", "RT @ana: I wonder #why..."])
def test_a_whole_tag_before_dots_is_kept(text):
    assert hashtags(parse({"text": text})) == [["why"]]


@pytest.mark.parametrize(
    "history",
    [
        {"edit_history_tweet_ids": ["18", "19", "20", "22"]},
        {"edit_history": {"edit_tweet_ids": [18, 19, 20]}},
        {"edit_info": {"edit": {"editControlInitial": {"editTweetIds": ["18", "19", "20"]}}}},
    ],
)
def test_an_edit_deletes_the_earlier_versions(history):
    deletes = [Delete(old, "twitter", "here") for old in ("18", "19")]
    assert parse({**V1, "text": FULL, **history}) == [*deletes, TWEET]


@pytest.mark.parametrize(
    "notice",
    [
        {"delete": {"status": {"id": 2e1, "id_str": "20"}, "timestamp_ms": "1"}},
        {"data": {"delete": {"tweet": {"id": "20", "author_id": "5"}}}},
        {"data": {"tweet_edit": {"tweet": {"id": "22"}, "edit_tweet_ids": ["20", "22"]}}},
        {"id": "20", "action": "delete", "redacted_at": ISO_TIME, "reason": "deleted"},
        {"tweet": {**V1, "full_text": FULL, "deleted_at": V1_TIME}},
    ],
)
def test_a_deleted_tweet(notice):
    assert parse(notice) == [Delete("20", "twitter", "here")]


def test_a_deleted_twitter_account():
    assert parse({"data": {"user_delete": {"user": {"id": "5"}}}}) == [DeleteAuthor("5", "twitter", "here")]


@pytest.mark.parametrize(
    "notice",
    [
        b"",
        b"\r\n",
        b":thump\n",
        {"limit": {"track": 1}},
        {"scrub_geo": {"user_id": 1}},
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"event": "notification", "payload": "{}"},
        {"did": "did:plc:a", "kind": "identity", "identity": {}},
        {"did": "did:plc:a", "kind": "account", "account": {"active": False, "status": "deactivated"}},
        {"did": "did:plc:a", "commit": {"collection": "app.bsky.feed.like", "operation": "delete"}},
    ],
)
def test_notices_and_keep_alives_are_passed_over(notice):
    assert parse(notice) == []


STATUS = {
    "id": "11",
    "uri": "https://a.example/1",
    "created_at": ISO_TIME,
    "language": "fr",
    "account": {"url": "https://a.example/@ana"},
    "content": '<p>Un <a href="/tags/cafe">#<span>Café</span></a><br />&lt;b&gt; &amp;amp;</p><p><a href="x">'
    '<span class="invisible">https://</span><span>b.example/#</span><span>top</span></a></p>',
    "tags": [{"name": "cafe"}, {"name": "beside"}],
}
TOOT_TEXT = "Un #Café\n<b> &amp;\n\nhttps://b.example/#top"
TOOT = Post(
    STATUS["uri"],
    TOOT_TEXT,
    TIME,
    "here",
    "mastodon",
    "https://a.example/@ana",
    "fr",
    ("beside",),
    None,
    "11",
)


def test_a_mastodon_status():
    assert parse(STATUS) == parse({"event": "update", "payload": json.dumps(STATUS)}) == [TOOT]
    assert hashtags([TOOT]) == [["café", "beside"]]
    assert texts(parse({**STATUS, "spoiler_text": "Food"})) == [f"Food\n\n{TOOT_TEXT}"]


def test_mastodon_boosts_edits_and_deletes():
    boost = {**STATUS, "id": "12", "uri": "https://c.example/2", "content": "", "reblog": STATUS}
    assert parse(boost) == [Repost("https://c.example/2", TOOT, TIME, "here", "12")]
    edit = {"event": "status.update", "payload": json.dumps({**STATUS, "edited_at": ISO_TIME})}
    assert only(parse(edit)).edited_at == TIME
    assert parse({"event": "delete", "payload": "11"}) == [Delete("11", "mastodon", "here")]


def test_a_saved_event_stream(tmp_path):
    events = f":)\nevent: update\ndata: {json.dumps(STATUS)}\n\n:thump\nevent: delete\ndata: 11\n\n"
    assert ids(replay(saved(tmp_path, "saved", events))) == [TOOT.id, "11"]


URI = "at://did:plc:a/app.bsky.feed.post/k"
RECORD = {
    "text": "R&amp;D #one",
    "createdAt": ISO_TIME,
    "langs": ["en"],
    "facets": [{"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": "one"}]}],
    "tags": ["two"],
}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "k", "record": RECORD}
EVENT = {"did": "did:plc:a", "time_us": 1_800_000_000_000_000, "kind": "commit", "commit": COMMIT}
VIEW = {"uri": URI, "cid": "c", "author": {"handle": "ana.example"}, "record": RECORD}
SKEET = Post(URI, "R&amp;D #one", TIME, "here", "bluesky", "did:plc:a", "en", ("one", "two"))


@pytest.mark.parametrize(
    "message",
    [
        EVENT,
        {"$type": "message", "payload": EVENT},
        {"$type": "message", "payload": {"did": "did:plc:a", "seq": 1, **COMMIT}},
        VIEW,
        {"feed": [{"post": VIEW}], "cursor": "1"},
        {"records": [{"uri": URI, "cid": "c", "value": RECORD}]},
    ],
)
def test_a_bluesky_post_is_the_same_in_every_form_and_never_decoded(message):
    assert parse(message) == [SKEET]


def test_bluesky_reposts_edits_and_deletes():
    reason = {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"did": "did:plc:b"}, "indexedAt": ISO_TIME}
    assert parse({"post": VIEW, "reason": reason}) == [Repost(f"did:plc:b {URI}", SKEET, TIME, "here")]
    assert only(parse({**EVENT, "commit": {**COMMIT, "operation": "update"}})).edited_at == 1.8e9
    delete = {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "k"}
    assert parse({**EVENT, "commit": delete}) == [Delete(URI, "bluesky", "here")]
    account = {"did": "did:plc:a", "kind": "account", "account": {"active": False, "status": "deleted"}}
    assert parse(account) == [DeleteAuthor("did:plc:a", "bluesky", "here")]


def test_a_bluesky_client_with_a_bad_clock_gets_the_time_of_the_event():
    commit = {**COMMIT, "record": {**RECORD, "createdAt": "0000-00-00"}}
    assert only(parse({**EVENT, "commit": commit})).created_at == 1.8e9

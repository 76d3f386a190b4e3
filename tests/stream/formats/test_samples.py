"""Files as the tools wrote them. The services' own lists of hashtags are the reference."""

import csv
import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from support.reading import hashtags, posts, replay
from tagtide.model.text.names import fold

EDITED = "twitter_v1_stream_with_limit.jsonl"
"""Its times and lists of hashtags disagree with its ids and texts, so they are no reference."""
SAMPLES = {
    "bluesky_appview_posts.json": ("bluesky", {"Post": 121, "Repost": 2}),
    "bluesky_jetstream_events.json": ("bluesky", {"Post": 9}),
    "crisislex_t26.csv": ("twitter", {"Post": 200}),
    "mastodon_stream.jsonl": ("mastodon", {"Post": 48}),
    "mastodon_timeline_public.json": ("mastodon", {"Post": 20}),
    "snscrape.jsonl": ("twitter", {"Post": 100}),
    "twint.csv": ("twitter", {"Post": 200}),
    "twitter_archive_tweets.js": ("twitter", {"Post": 150}),
    "twitter_v1_sample_with_deletes.jsonl": ("twitter", {"Post": 9, "Repost": 8, "Delete": 3}),
    "twitter_v1_stream_2017.jsonl": ("twitter", {"Post": 38, "Repost": 82}),
    "twitter_v1_stream_with_limit.jsonl": ("twitter", {"Post": 10}),
    "twitter_v2_stream_with_error.jsonl": ("twitter", {"Post": 7, "Rejected": 1}),
    "twitter_v2_twarc2_flattened.jsonl": ("twitter", {"Post": 25, "Repost": 25}),
    "twitter_v2_twarc2_page.jsonl": ("twitter", {"Post": 33, "Repost": 67}),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_needs_no_option(data, caplog, name):
    platform, counts = SAMPLES[name]
    records = replay(data / "formats" / name)
    assert Counter(type(record).__name__ for record in records) == counts
    assert caplog.messages == []
    for post in posts(records):
        assert post.platform == platform
        assert platform == "bluesky" or not any(markup in post.text for markup in ("&amp;", "&gt;", "<span"))
        if platform == "twitter" and int(post.id) > 2**40 and name not in ("crisislex_t26.csv", EDITED):
            in_the_id = ((int(post.id) >> 22) + 1_288_834_974_657) / 1000
            assert post.created_at == pytest.approx(in_the_id, abs=2)
        elif platform == "mastodon":
            assert datetime.fromtimestamp(post.created_at, UTC).year == 2022


def test_the_folder_gives_every_sample(data):
    assert len(replay(data / "formats")) == sum(sum(counts.values()) for _, counts in SAMPLES.values())


def objects(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(inner)


def listed_hashtags(path):
    """By id, for every post anywhere in the file."""
    content = path.read_text("utf-8")
    if path.suffix == ".csv":
        rows = csv.DictReader(content.splitlines())
        return {row["id"]: json.loads(row["hashtags"].replace("'", '"')) for row in rows}
    lines = content.split("\n") if path.suffix == ".jsonl" else [content[content.index("[") :]]
    listed = {}
    for item in objects([json.loads(line) for line in lines if line.rstrip().endswith(("}", "]"))]):
        if "spoiler_text" in item:
            listed[item["uri"]] = [tag["name"] for tag in item["tags"]]
        elif "lang" in item and item.keys() & {"text", "full_text"}:
            tags = item.get("extended_tweet", item).get("entities", {}).get("hashtags", [])
            listed[item.get("id_str") or item["id"]] = [tag.get("text") or tag["tag"] for tag in tags]
    return listed


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if name.startswith(("twi", "mastodon")) and name != EDITED]
)
def test_hashtags_are_those_that_the_service_lists(data, name):
    listed = listed_hashtags(data / "formats" / name)
    found = posts(replay(data / "formats" / name))
    assert {post.id: set(tags) for post, tags in zip(found, hashtags(found), strict=True)} == {
        post.id: set(map(fold, listed[post.id])) for post in found
    }

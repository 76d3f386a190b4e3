"""Trends, change of meaning and tracking lists."""

import random
from datetime import UTC, datetime, timedelta

import pytest

import tagtide
from support.storyline import count
from tagtide import TagtideError, UnknownHashtag


def stories(found):
    return [{burst.name for burst in story.hashtags} for story in found.stories]


def test_two_events_of_one_week_are_two_stories(tide, records):
    found = tide.trends(at="2020-03-14", window="7d")
    assert found == tide.trends(since="2020-03-08", until="2020-03-14")
    assert (found.since, found.until) == (datetime(2020, 3, 8, tzinfo=UTC), datetime(2020, 3, 15, tzinfo=UTC))
    outbreak, yearly = found.stories
    assert stories(found)[0] == {"covid19", "covid_19", "coronavirus"}
    assert {burst.name: burst.posts for burst in outbreak.hashtags}["covid19"] == count(records, "covid19")
    assert (outbreak.yearly, yearly.yearly, yearly.hashtags[0].name) == (False, True, "womensday")
    assert outbreak.concepts and set(outbreak.concepts) <= set(
        tide.trends(100, at="2020-03-14", window="7d").concepts
    )
    assert found.volume_jump and found.volume_ratio > 5


def test_an_ordinary_month_has_no_story(tide):
    found = tide.trends(at="2019-10")
    assert (found.stories, found.concepts, found.volume_jump) == ([], [], False)


def test_a_weekly_habit_bursts_only_when_it_begins(tide):
    assert stories(tide.trends(at="2021-05-06", window="1d")) == [{"tbt"}]
    later = tide.trends(at="2021-06-17", window="1d")
    assert (later.stories, later.volume_jump) == ([], False)


def test_more_of_everything_is_a_jump_and_no_story(fresh):
    fresh.learn(
        {"id": f"{day}-{n}", "text": f"word{n} #tag{n % 3}", "created_at": f"2024-01-0{day}T12:00:00Z"}
        for day in range(1, 6)
        for n in range(600 if day == 5 else 60)
    )
    found = fresh.trends(window="1d")
    assert (found.stories, found.volume_jump) == ([], True)


def test_reposts_of_an_old_post_make_a_trend(fresh):
    def tweet(number, day, text, **more):
        return {
            "id_str": str(number),
            "text": text,
            "created_at": f"2024-01-0{day}T12:00:00Z",
            "user": {},
            **more,
        }

    original = tweet(1, 1, "otters hold hands #otters #otter")
    fresh.learn([original, *(tweet(10 + n, 1 + n % 5, f"word{n} #usual") for n in range(200))])
    fresh.learn(tweet(1000 + n, 5, "RT", retweeted_status=original) for n in range(30))
    fresh.merge("otters", "otter")
    (story,) = fresh.trends(window="1d").stories
    assert [(burst.name, burst.posts) for burst in story.hashtags] == [("otters", 30)]
    assert (fresh.overview("otter").posts, fresh.overview("otter").reposts) == (1, 30)


def test_a_window_is_named_once(on_sqlite):
    for twice in ({"at": "2020", "until": "2020"}, {"window": "7d", "since": "2020"}):
        with pytest.raises(TagtideError, match="give one of them"):
            on_sqlite.trends(**twice)


def test_only_the_hashtag_that_moved_is_found(tide, records):
    found = tide.movers(2019, "2021")
    assert found.tested > 20
    assert found.moved[0].hashtag == "mercury" and found.found == len(found.moved) < 5
    assert found.moved[0].posts_after == count(records, "mercury", since="2021")
    assert {one.hashtag for one in found.new} == {"airfryer", "tbt"}


def test_nothing_moves_once_the_dates_are_shuffled(tmp_path, records):
    times = [record["created_at"] for record in records]
    random.Random(0).shuffle(times)
    with tagtide.open(tmp_path / "shuffled.db") as tide:
        tide.learn({**record, "created_at": time} for record, time in zip(records, times, strict=True))
        found = tide.movers("2019", "2021")
    assert found.tested > 20 and found.moved == []


def test_a_comparison_shows_each_period_by_itself(tide):
    found = tide.compare("#Mercury", "2019..2020", "2021", k=9)
    assert "comet" in found.before.words and "comet" not in found.after.words
    assert {one.hashtag for one in found.after.neighbors[:3]} == {"rock", "vinyl", "concert"}
    assert found.change.moved and found.change.change > 0.7
    assert set(found.change.words_gained) <= set(found.after.words)
    assert not tide.compare("sourdough", "2019", "2020").change.moved
    assert tide.compare("airfryer", "2019", "2021").change is None
    halves = tide.compare("mercury")
    assert abs(halves.before.posts - halves.after.posts) <= 2 and halves.change.moved
    with pytest.raises(TagtideError, match="overlap"):
        tide.compare("mercury", "2019..2020", "2020-06")


def test_a_tracking_list_keeps_clear_of_spam(tide, records):
    assert "tothemoon" in [one.hashtag for one in tide.expand("tesla").hashtags]
    found = tide.expand(["#Tesla"], unwanted=["crypto"])
    seed, *others = found.hashtags
    assert {one.hashtag for one in others} == {"model3", "ev", "autopilot", "charging"}
    # Few spam posts carry #crypto: the others are known by their words.
    assert seed.seed and seed.unwanted_share == pytest.approx(
        count(records, "tothemoon") / seed.posts, abs=0.01
    )
    assert (found.posts, found.unwanted_share) == (count(records, "model3 ev autopilot charging"), 0)
    so_far = ""
    for one in found.hashtags:
        assert one.posts == count(records, one.hashtag)
        assert one.extra_posts == count(records, f"{so_far} {one.hashtag}") - count(records, so_far)
        so_far += f" {one.hashtag}"
    assert found.rule == f"({' OR '.join('#' + name for name in so_far.split())}) -#crypto"


def test_related_seeds_explain_each_other_and_unrelated_ones_do_not(on_sqlite):
    def found(*seeds):
        return {one.hashtag for one in on_sqlite.expand(seeds).hashtags if not one.seed}

    assert found("mercury") >= {"nasa", "vinyl"}
    assert "nasa" in found("mercury", "orbit") and "vinyl" not in found("mercury", "orbit")
    assert found("baking", "orbit") >= {"nasa", "recipe"}


def test_a_word_may_be_unwanted_and_a_slip_is_refused(on_sqlite, records):
    found = on_sqlite.expand("tesla", unwanted="wallets", since=datetime(2021, 1, 1) - timedelta(days=366))
    assert "tothemoon" not in [one.hashtag for one in found.hashtags]
    assert found.hashtags[0].posts == count(records, "tesla", since="2020")
    with pytest.raises(UnknownHashtag, match="#crypto"):
        on_sqlite.expand("tesla", unwanted="cryptoo")
    with pytest.raises(TagtideError, match="both a seed and unwanted"):
        on_sqlite.expand("tesla", unwanted="tesla")


def test_a_word_that_is_as_common_as_before_is_neither_lost_nor_gained(tmp_path):
    chance, common = random.Random(0), [f"word{letter}x" for letter in "abcdefghijklmnopqrst"]
    own = {
        "2020": "mask ventilator ward nurse lockdown curfew",
        "2021": "vaccine dose clinic booster shot jab",
    }
    records = [
        {
            "text": " ".join(
                [*chance.sample(common, 8), *[chance.choice(words.split())] * (n % 3 == 0), "#flu"]
            ),
            "created_at": f"{year}-06-01T12:00:00Z",
        }
        for year, words in own.items()
        for n in range(1900)
    ]
    with tagtide.open(tmp_path / "tagtide.db") as tide:
        tide.learn(records)
        change = tide.compare("flu", 2020, 2021).change
    assert [set(change.words_lost), set(change.words_gained)] == [
        set(words.split()) for words in own.values()
    ]

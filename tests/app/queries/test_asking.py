from datetime import UTC, datetime

import pytest

from support.recount import query
from support.storyline import SUBJECTS, count
from tagtide import TagtideError, UnknownHashtag
from tagtide.state.queries import posts


def names(found):
    return [one.hashtag for one in found]


def test_reasons_go_with_the_same_neighbours(tide, records):
    explained = tide.explain_neighbors("#Baking", 2)
    assert [(n.hashtag, n.score) for n in explained] == [
        (n.hashtag, n.score) for n in tide.neighbors("baking", 2)
    ]
    for neighbor in explained:
        assert neighbor.posts == count(records, neighbor.hashtag)
        assert neighbor.posts_together == sum(
            {"baking", neighbor.hashtag} <= set(r["planted"]) for r in records
        )
        assert len(neighbor.shared_words) == 6
        assert set(neighbor.shared_words) <= set(SUBJECTS["food"][1].split())


@pytest.mark.parametrize("since", [None, "2020"])
def test_apart_finds_the_synonym_and_not_the_companions(tide, since):
    assert {"matchday", "derby"} <= set(names(tide.neighbors("soccer", 3, since=since)))
    apart = names(tide.neighbors("soccer", apart=True, since=since))
    assert apart[0] == "football"
    assert not {"soccer", "matchday", "derby"} & set(apart)


def test_neighbours_of_a_period_come_from_its_posts(tide):
    assert set(names(tide.neighbors("mercury", 3, until="2019"))) == {"nasa", "orbit", "telescope"}
    assert set(names(tide.neighbors("mercury", 3, since="2021"))) == {"rock", "vinyl", "concert"}
    assert tide.explain_neighbors("airfryer", until="2020") == []


def test_a_batch_agrees_with_single_calls_and_with_sql(tide):
    found = tide.neighbors_of(["#NASA", "never-seen"], 4)
    assert found == {"#NASA": tide.neighbors("nasa", 4), "never-seen": []}
    rows = query(
        tide.store, "SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = 'nasa' ORDER BY rank"
    )
    assert [(n.hashtag, n.score) for n in found["#NASA"]] == [tuple(row) for row in rows[:4]]


def test_words_are_shown_as_typed_and_not_as_stems(tide):
    assert {one.word for one in tide.related_words("recipe", 9)} == set(SUBJECTS["food"][1].split())


def test_sppmi_is_the_exported_row_whether_stored_or_recounted(tide):
    exported = {
        a if b == "cherri" else b: value for a, b, value in tide.counts("sppmi") if "cherri" in (a, b)
    }
    for found in (tide.sppmi("cherry", 100), tide.sppmi("Cherries", 100, since="1999")):
        assert {pair.stem: pair.sppmi for pair in found} == pytest.approx(exported)
        assert "pastries" in [pair.word for pair in found]
    assert tide.sppmi("cherry", min_count=10**6) == []
    for word, cause in (("the", "not one counted word"), ("zebra", "never been seen")):
        with pytest.raises(TagtideError, match=cause):
            tide.sppmi(word)


def test_completion_is_by_use_and_takes_no_wildcards(tide, records):
    found = tide.complete("#CoV")
    assert [(one.hashtag, one.posts) for one in found] == [
        (n, count(records, n)) for n in ("covid19", "covid_19")
    ]
    assert names(tide.complete("covid_")) == ["covid_19"]
    assert tide.complete("%") == tide.search_hashtags("%") == []


def test_hashtags_are_found_by_meaning_and_by_name(tide):
    assert set(names(tide.search_hashtags("comets and galaxies", 3))) <= {
        "nasa",
        "orbit",
        "telescope",
        "mercury",
    }
    assert names(tide.search_hashtags("Women's")) != []
    assert names(tide.search_hashtags("air fryer"))[0] == "airfryer"
    assert "airfryer" not in names(tide.search_hashtags("bread oven", until="2020"))


def test_posts_are_found_by_any_form_of_their_words(tide, records, monkeypatch):
    monkeypatch.setattr(posts, "_SCANNED_AT_ONCE", 500)

    def words(text):
        return frozenset(text.partition("#")[0].split())

    wanted = {words(r["text"]) for r in records if words(r["text"]) >= {"nurses", "fever", "masks"}}
    found = tide.search_posts("a nurse, a mask, fevers", len(wanted) + 5)
    assert {words(post.text) for post in found[: len(wanted)]} == wanted
    found = tide.search_posts("guitar #mercury", since="2021-06", until="2021-09")
    assert found and all("mercury" in post.hashtags and 6 <= post.created_at.month <= 9 for post in found)
    assert "guitar" in found[0].text
    assert tide.search_posts("guitar #nosuchtag") == tide.search_posts("zebra") == []


def test_examples_are_distinct_and_show_both_meanings(tide):
    assert len(tide.example_posts("giveaway")) == 1
    found = tide.example_posts("mercury", 4)
    assert len({post.text for post in found}) == 4
    assert {post.created_at.year == 2021 for post in found} == {True, False}


def test_posts_and_hashtags_by_concept(tide):
    concept = tide.hashtag_concepts("nasa").concepts[0].concept
    rows = query(tide.store, f"SELECT post_id, score FROM post_concepts WHERE concept = '{concept}'")
    scores, found = dict(map(tuple, rows)), tide.posts_by_concept(concept.upper(), 5)
    assert [post.score for post in found] == [scores[post.id] for post in found]
    assert found[0].score == max(scores.values())
    assert set(names(tide.hashtags_by_concept(concept, 3))) == {"nasa", "orbit", "telescope"}
    assert tide.posts_by_concept(concept[:-1]) == tide.hashtags_by_concept("%") == []


def test_an_overview_shows_the_signs_of_a_campaign(tide, records):
    pushed, used = tide.overview("giveaway").campaign, tide.overview("COVID19")
    assert (pushed.posts, pushed.authors, pushed.texts, pushed.tag_set_share) == (36, 1, 1, 1.0)
    assert (used.spelling, used.posts, used.first_seen.day) == ("COVID19", count(records, "covid19"), 8)
    assert used.campaign.authors > 0.7 * used.posts
    assert names(used.used_with) == ["coronavirus", "covid_19"]


def test_volume_has_every_step(tide, records):
    found = tide.volume("womensday", "month", since="2020", until="2020")
    assert [point.posts for point in found.points] == [0, 0, 25] + [0] * 9
    assert found.points[2].start == datetime(2020, 3, 1, tzinfo=UTC)
    assert found.points[2].share == pytest.approx(25 / sum(r["created_at"][:7] == "2020-03" for r in records))
    whole = tide.volume()
    assert whole.step == "week" and {point.start.weekday() for point in whole.points} == {0}
    assert sum(point.posts for point in whole.points) == len(records)
    with pytest.raises(TagtideError, match="longer step"):
        tide.volume(step="hour")


def test_the_map_keeps_subjects_together(tide):
    found = tide.hashtag_map()
    at = {point.hashtag: complex(point.x, point.y) for point in found.points}
    topic = {point.hashtag: point.topic for point in found.points}
    assert abs(at["nasa"] - at["orbit"]) < abs(at["nasa"] - at["baking"])
    assert topic["nasa"] == topic["orbit"] and set(topic.values()) == set(range(len(found.topics))) != {0}
    assert all(0 <= point.x <= 1 and 0 <= point.y <= 1 for point in found.points)


OF_A_HASHTAG = ("related_words", "example_posts", "overview", "volume", "compare", "expand", "variants")
OF_A_TEXT = ("complete", "search_hashtags", "search_posts", "posts_by_concept", "hashtags_by_concept")


def test_an_empty_store_and_one_without_a_model_answer(fresh):
    for method in OF_A_HASHTAG:
        with pytest.raises(UnknownHashtag):
            getattr(fresh, method)("jazz")
    assert [getattr(fresh, method)("jazz") for method in OF_A_TEXT] == [[]] * len(OF_A_TEXT)
    assert (
        fresh.volume().points
        == fresh.trends().stories
        == fresh.hashtag_map().points
        == fresh.variants()
        == []
    )
    with pytest.raises(TagtideError, match="it is empty"):
        fresh.movers(2019, 2021)

    fresh.learn(["#jazz", "a trumpet #blues"])
    for _ in ("without a model", "with one that knows nothing"):
        for method in OF_A_HASHTAG + OF_A_TEXT:
            getattr(fresh, method)("jazz")
        assert [post.text for post in fresh.search_posts("trumpets")] == ["a trumpet #blues"]
        assert fresh.neighbors("jazz", since="1d") == fresh.hashtag_map().points == []
        assert fresh.trends().baseline_posts == 0
        fresh.refresh()


@pytest.mark.parametrize("typed", ["", "a\x00b", "\ud800", "'; --", "x" * 20_000])
def test_odd_input_is_answered_or_refused_by_name(tide, typed):
    for method in (*OF_A_HASHTAG, "neighbors", "sppmi"):
        with pytest.raises(TagtideError) as refusal:
            getattr(tide, method)(typed)
        assert "cannot use the store" not in str(refusal.value)
    for method in OF_A_TEXT if 0 < len(typed) < 100 else ():
        assert getattr(tide, method)(typed) == []


def test_a_deleted_hashtag_leaves_every_answer(fresh):
    fresh.learn(
        {"id": str(n), "text": f"trumpet solo take{n}x #jazz #{'gone' if n < 5 else 'blues'}"}
        for n in range(10)
    )
    fresh.refresh()
    fresh.forget(*map(str, range(5)))
    for found in (
        fresh.explain_neighbors("jazz"),
        fresh.search_hashtags("trumpet solo"),
        fresh.hashtag_map().points,
    ):
        assert "gone" not in names(found)
    assert fresh.neighbors("jazz", apart=True) == []
    assert "gone" not in names(fresh.expand("jazz").hashtags)

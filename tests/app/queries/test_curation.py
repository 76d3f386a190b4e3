import io

import pytest

from support.recount import query
from support.storyline import count
from tagtide import TagtideError


def everything(tide):
    """Every answer in which a hashtag of the outbreak could be listed, as text."""
    graph = io.StringIO()
    tide.export_graph(graph)
    return {
        "neighbors": tide.neighbors("coronavirus"),
        "batch": tide.neighbors_of(["coronavirus"]),
        "in a period": tide.explain_neighbors("coronavirus", since="2020"),
        "completion": tide.complete("cov"),
        "search": tide.search_hashtags("quarantine fever"),
        "posts": [post.hashtags for post in tide.example_posts("coronavirus", 100)],
        "company": tide.overview("coronavirus").used_with,
        "trends": tide.trends(at="2020-03-14", window="7d"),
        "new": tide.movers("2019", "2020", 10).new,
        "expand": [one.hashtag for one in tide.expand("coronavirus").hashtags],
        "variants": tide.variants(),
        "map": tide.hashtag_map(),
        "graph": graph.getvalue(),
    }


def listing(tide, name):
    return {question for question, answer in everything(tide).items() if name in str(answer)}


@pytest.mark.parametrize("change", ["merge", "mute"])
def test_a_merged_or_muted_hashtag_leaves_every_answer(tide, change):
    assert listing(tide, "covid_19") == everything(tide).keys()
    tide.merge("covid19", "covid_19") if change == "merge" else tide.mute("#Covid_19")
    assert listing(tide, "covid_19") == set()


def test_variants_are_suggested_and_then_counted_once(tide, records):
    (group,) = tide.variants()
    assert (group.hashtag, [one.hashtag for one in group.variants]) == ("covid19", ["covid_19"])
    assert tide.variants("covid_19") == [group] and tide.expand("covid19").hashtags[0].variants == [
        "covid_19"
    ]
    tide.merge("covid19", "covid_19")
    either = count(records, "covid19 covid_19")
    assert either < count(records, "covid19") + count(records, "covid_19")
    overview = tide.overview("covid_19")
    assert (overview.hashtag, overview.posts, overview.merged) == ("covid19", either, ["covid_19"])
    assert (
        tide.complete("covid_")[0].posts
        == sum(point.posts for point in tide.volume("covid19").points)
        == either
    )
    both = sum("coronavirus" in r["planted"] and len(r["planted"]) == 2 for r in records)
    assert tide.overview("coronavirus").used_with[0].posts == overview.used_with[0].posts == both
    assert tide.neighbors("covid_19") == tide.neighbors("covid19")
    assert tide.neighbors("covid19")[0].hashtag == "coronavirus"
    assert "#covid19 OR #covid_19" in tide.expand("covid19").rule


def test_plain_sql_sees_the_hashtags_as_they_were_posted(tide, records):
    tide.merge("covid19", "covid_19")
    tide.mute("coronavirus")
    counts = dict(map(tuple, query(tide.store, "SELECT hashtag, posts FROM hashtag_counts")))
    assert all(counts[name] == count(records, name) for name in ("covid19", "covid_19", "coronavirus"))
    assert tide.check() == []


def test_a_group_may_go_by_a_name_that_nobody_posts(tide, records):
    tide.merge("footie", "soccer", "football")
    assert tide.overview("footie").posts == count(records, "soccer football")
    assert {one.hashtag for one in tide.neighbors("footie", 2)} == {"matchday", "derby"}
    assert "footie" in [one.hashtag for one in tide.explain_neighbors("derby", 2)]
    assert [one.hashtag for one in tide.complete("foot")] == ["footie"]


def test_a_muted_hashtag_still_answers_when_asked_for(tide):
    tide.mute("nasa")
    assert tide.overview("nasa").muted and tide.neighbors("nasa")
    assert len(tide.neighbors("orbit", 3)) == 3


def test_merges_never_form_chains_or_loops(fresh):
    fresh.merge("b", "c")
    assert fresh.merge("a", "c").merged == {"b": "a", "c": "a"}
    assert fresh.merge("c", "a", "c").merged == {"a": "c", "b": "c"}
    assert fresh.unmerge("a").merged == {"b": "c"}
    assert fresh.mute("x", "X").muted == fresh.mute("x").muted == ["x"]
    assert fresh.mute("b").muted == ["c", "x"]
    assert fresh.merge("y", "x").muted == ["c"]
    with pytest.raises(TagtideError, match="not a hashtag"):
        fresh.mute("two words")

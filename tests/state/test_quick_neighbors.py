from hypothesis import given, settings
from hypothesis import strategies as st

import tagtide
from tagtide.app.synthetic import TOPICS, synthetic_posts
from tagtide.state.neighbors import stored_neighbors
from tagtide.state.quick_neighbors import quick_neighbors

*TECH, GONE = (tag.lower() for tag in TOPICS["tech"].hashtags)


def test_the_short_way_gives_the_same_answer_or_none(tmp_path):
    with tagtide.open(tmp_path / "store.db") as tide:
        tide.learn(synthetic_posts(range(400), "space"))
        tide.refresh()
        tide.forget(*(post for tag, post, _ in tide.counts("hashtag-post") if tag == GONE))
        assert quick_neighbors(tide.store, GONE, 10) == []

        @settings(max_examples=25)
        @given(st.permutations(TECH), st.booleans(), st.booleans(), st.integers(1, 50))
        def compare(tags, merge, mute, k):
            if merge:
                tide.merge(tags[0], tags[1])
            if mute:
                tide.mute(tags[2])
            with tide.store.connect() as connection:
                for tag in tags:
                    quick = quick_neighbors(tide.store, tag, k)
                    assert quick or merge or mute
                    assert quick in ([], stored_neighbors(connection, tag, k))
            if merge:
                tide.unmerge(tags[1])
            if mute:
                tide.unmute(tags[2])

        compare()
        tide.mute("tech")
        assert len(quick_neighbors(tide.store, "baking", 3)) == 3

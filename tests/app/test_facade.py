import pytest

import tagtide
from support.commands import json_lines
from support.recount import query
from tagtide.app.synthetic import TOPICS, synthetic_posts

TECH = {tag.lower() for tag in TOPICS["tech"].hashtags}


def test_one_object_learns_and_answers(new_location):
    with tagtide.open(new_location()) as tide:
        assert tide.refresh() == 0
        learned = tide.learn([*synthetic_posts(range(600), "space"), "Just a text #plain", {"no": "text"}])
        assert (learned.posts, learned.rejected) == (601, 1)
        assert tide.concepts("A guitar and a piano").terms[0].term in ("guitar", "piano")
        with pytest.raises(tagtide.PendingHashtag):
            tide.neighbors("tech")

        assert tide.refresh() == tide.refresh() == tide.status().model_version == 1
        found = tide.neighbors("#Tech", k=4)
        assert {neighbor.hashtag for neighbor in found} < TECH
        in_sql = "SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = 'tech' ORDER BY rank LIMIT 4"
        assert query(tide.store, in_sql) == [(neighbor.hashtag, neighbor.score) for neighbor in found]
        with pytest.raises(tagtide.RareHashtag):
            tide.neighbors("plain")
        with pytest.raises(tagtide.UnknownHashtag) as unknown:
            tide.neighbors("sofware")
        assert unknown.value.similar == ["software"]


def test_a_forgotten_hashtag_leaves_the_neighbours_at_once(tmp_path):
    with tagtide.open(tmp_path / "store.db") as tide:
        tide.learn(synthetic_posts(range(600), "space"))
        tide.refresh()
        nearest = tide.neighbors("tech")[0].hashtag
        ids = [post for tag, post, _ in tide.counts("hashtag-post") if tag == nearest]
        assert tide.forget(*ids) == len(ids)
        assert nearest not in [neighbor.hashtag for neighbor in tide.neighbors("tech", 50)]
        ranks = query(tide.store, "SELECT rank FROM hashtag_neighbors WHERE hashtag = 'tech' ORDER BY rank")
        assert ranks == [(rank,) for rank in range(1, len(ranks) + 1)]
        assert tide.check() == []


def test_a_replay_is_reproducible(tmp_path, monkeypatch):
    monkeypatch.setattr("tagtide.batch.replay.BATCH_SIZE", 100)
    monkeypatch.setattr("tagtide.stream.schedule.FIRST_REFRESH_POSTS", 100)
    (tmp_path / "posts.jsonl").write_text(json_lines(synthetic_posts(range(1000), "space")))

    def replay(name):
        with tagtide.open(tmp_path / name) as tide:
            assert tide.replay(tmp_path / "posts.jsonl").posts == 1000
            assert tide.status().model_version == 5
            return list(tide.vector_lines()), query(tide.store, "SELECT concepts FROM posts ORDER BY number")

    assert replay("first.db") == replay("second.db")

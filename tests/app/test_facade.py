import gzip
from types import MappingProxyType

import pytest

import tagtide
from support.commands import json_lines
from support.recount import query, recount, stored_counts
from tagtide.app.synthetic import TOPICS, synthetic_posts
from tagtide.model.records import Post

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


def test_heavy_batches_go_in_as_portions_with_the_same_counts(tmp_path, monkeypatch):
    monkeypatch.setattr("tagtide.model.portions.MOST_CELLS", 10_000)
    records = list(synthetic_posts(range(200), "space"))
    (tmp_path / "posts.jsonl").write_text(json_lines(records))
    expected = recount([Post(record["id"], record["text"]) for record in records])
    with tagtide.open(tmp_path / "a.db") as replayed, tagtide.open(tmp_path / "b.db") as learned:
        replayed.replay(tmp_path / "posts.jsonl")
        learned.learn(records)
        for tide in (replayed, learned):
            assert tide.status().batches > 3
            assert stored_counts(tide.store) == expected
        assert replayed.replay(tmp_path / "posts.jsonl").duplicates == 0


def test_what_came_before_a_fault_reaches_the_model(tmp_path):
    whole = gzip.compress(json_lines(synthetic_posts(range(3000), "space")).encode())
    (tmp_path / "cut.jsonl.gz").write_bytes(whole[: len(whole) // 2])
    with tagtide.open(tmp_path / "store.db") as tide:
        with pytest.raises(tagtide.TagtideError, match=r"cut\.jsonl\.gz"):
            tide.replay(tmp_path / "cut.jsonl.gz")
        assert tide.neighbors("tech")[0].hashtag in TECH
        tide.learn([{"no": "text"}])
        assert tide.status().model_batches_behind == 0


def test_arguments_that_would_be_misread_are_refused(tmp_path):
    class Table(list):
        columns = ("id", "text")

    with tagtide.open(tmp_path / "store.db") as tide:
        assert tide.learn(MappingProxyType({"id": "10", "text": "#a"})).posts == 1
        with pytest.raises(tagtide.TagtideError, match=r"forget\(\*ids\)"):
            tide.forget(["10"])
        with pytest.raises(tagtide.TagtideError, match="to_dict"):
            tide.learn(Table(["id", "text"]))
        assert tide.forget(10, "\udcff\0") == 1

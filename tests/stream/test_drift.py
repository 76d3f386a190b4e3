import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from support.topics import FREE, Feed, Topics
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.state.archive import StoredPosts
from tagtide.state.store import read_head
from tagtide.stream import schedule
from tagtide.stream.drift import DriftWatch, sample
from tagtide.stream.refresh import Refresher


@pytest.mark.parametrize(
    "hashtag", [1, FREE], ids=["a hashtag changes its meaning", "a new hashtag takes off"]
)
def test_drift_is_a_rise_of_the_loss_and_a_refresh_ends_it(hashtag):
    topics, model = Topics(), EmbeddingModel(EmbeddingSettings(dimensions=32))
    model.refresh(topics.posts(2000))
    watch = DriftWatch(model)
    assert not any(watch.observe(topics.posts(100)) for _ in range(50))

    def changed():
        return topics.post([row for _ in range(25) for row in topics.rows(3) + topics.rows(1, 4, [hashtag])])

    assert any([watch.observe(changed()) for _ in range(5)])  # noqa: C419
    model.refresh([changed() for _ in range(10)])
    assert not any(watch.observe(changed()) for _ in range(20))


def test_there_is_no_drift_without_a_model_or_without_hashtags(store):
    topics = Topics()
    assert not DriftWatch(Refresher(store)).observe(topics.posts(500))
    assert not DriftWatch(EmbeddingModel()).observe(sample(topics.posts(500, hashtags=[])))


def test_a_sample_is_a_few_of_the_posts_that_have_hashtags():
    topics = Topics()
    posts = topics.post(topics.rows(900, hashtags=[]) + topics.rows(900))
    chosen = sample(posts)
    assert 200 < len(chosen) <= 256 and chosen.hashtags.lengths.all()


def test_drift_brings_the_daemons_refresh_forward(store, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(schedule, "time", SimpleNamespace(monotonic=lambda: now[0], time=time.time))
    topics, feed = Topics(), Feed(store)

    def arrive(rows):
        feed.add(rows)
        with store.read() as connection:
            posts = StoredPosts(connection).after(read_head(connection).last_post - len(rows), len(rows))
        timed.observe(posts)

    def reaches(version, seconds):
        deadline = time.monotonic() + seconds
        while timed.model[0] < version and time.monotonic() < deadline:
            time.sleep(0.02)
        return timed.model[0] == version

    with closing(schedule.TimedSchedule(store, EmbeddingSettings(dimensions=16), every=1000)) as timed:
        arrive(topics.rows(1500))
        now[0] = 1000
        assert reaches(1, 120)
        now[0] = 1200
        for _ in range(4):
            arrive(topics.rows(100))
        assert not reaches(2, 0.6)
        for _ in range(200):
            arrive(topics.rows(100))
            arrive(topics.rows(100, 4, [FREE]))
            if reaches(2, 0.3):
                break
        assert timed.model[0] == 2

import pytest

from support.topics import FREE, Topics
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.stream.drift import DriftWatch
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
    assert not DriftWatch(EmbeddingModel()).observe(topics.posts(500, hashtags=[]))

import json

import numpy as np
import pytest

from support import embedding_reference as reference
from support.topics import Topics
from tagtide.model.embedding import model as model_module
from tagtide.model.embedding import neighbors
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.neighbors import lists_json
from tagtide.model.embedding.settings import NEIGHBORS, EmbeddingSettings


def assert_exact(model):
    """Each list holds true scores, and they are the best positive ones."""
    ids, exact = model.hashtag_vectors().ids, reference.scores(model.embeddings.tables)
    np.fill_diagonal(exact, -1)
    found, scores = model.neighbors(ids, NEIGHBORS)
    np.testing.assert_allclose(scores, np.maximum(-np.sort(-exact)[:, :NEIGHBORS], 0), atol=1e-4)
    true = np.take_along_axis(exact, ids.searchsorted(found), 1)
    np.testing.assert_allclose(scores[found > 0], true[found > 0], atol=1e-4)
    assert all(len(set(row[row > 0])) == np.count_nonzero(row) for row in found)


@pytest.mark.parametrize("objective", ["default", "paper-agg"])
def test_patched_lists_stay_those_of_brute_force(objective, monkeypatch):
    monkeypatch.setattr(neighbors, "_SMALLEST_TILE", 70)
    monkeypatch.setattr(neighbors, "_BLOCK", 32)
    monkeypatch.setattr(model_module, "REBUILD_SHARE", 9)
    topics = Topics()

    def posts(hashtags, topic=None):
        return topics.post([(topics.words(i % 3 if topic is None else topic), [i]) for i in hashtags] * 3)

    model = EmbeddingModel(EmbeddingSettings(objective, dimensions=16, hashtag_window=3))
    first = posts([*range(1, 301)] * 3)
    model.refresh(first)
    assert_exact(model)
    model.refresh(posts([5, 6, 301, 302]))
    assert_exact(model)
    model.refresh(posts([*range(3, 200, 3)] * 3, topic=5))  # two thirds of a topic move, so lists run short
    assert_exact(model)
    model.refresh([], first.take(np.flatnonzero(first.hashtags.values > 230)))
    assert len(model.hashtag_vectors().ids) == 232
    assert_exact(model)


def test_lists_that_were_skipped_are_made_by_the_next_refresh():
    topics, model = Topics(), EmbeddingModel(EmbeddingSettings(dimensions=16))
    model.refresh(topics.posts(800))
    model.refresh(topics.posts(10), neighbors=False)
    model.refresh(topics.posts(1))
    assert_exact(model)


def test_lists_are_written_as_plain_json():
    ids, scores = np.array([[2**31 - 1, 7], [7, 0], [0, 0]]), np.array([[1, 0.0001], [0.57, 0], [0, 0]])
    found = lists_json(np.array([7, 2**31 - 1]), ids, scores)
    assert list(map(json.loads, found)) == [[[2**31 - 1, 1], [7, 0.0001]], [[7, 0.57]], []]

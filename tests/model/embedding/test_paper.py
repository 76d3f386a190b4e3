import numpy as np
import pytest

from support import embedding_reference as reference
from support.topics import Topics
from tagtide.model.embedding import paper
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.network import Network, cell_rows
from tagtide.model.embedding.paper_sgd import descend_squared
from tagtide.model.embedding.settings import RELATIONS, EmbeddingSettings
from tagtide.model.vectors import unit

PAPERS = ["paper", "paper-agg"]


@pytest.mark.parametrize("target", [-2.0, 0.1, 3.0])
def test_a_step_follows_the_gradient_of_the_printed_loss(target):
    vectors = np.random.default_rng(0).normal(0, 0.5, (2, 8)).astype(np.float32)
    expected = reference.paper_step(*vectors, target)
    first, second = np.array([[0], [1]], np.int32)
    descend_squared(first, second, np.array([target], np.float32), first, vectors)
    np.testing.assert_allclose(vectors, expected, atol=1e-6)


@pytest.mark.parametrize(("objective", "steps"), [("paper", 2), ("paper-agg", 1), ("paper-agg", 3)])
def test_the_empirical_values_are_the_papers(objective, steps, monkeypatch):
    monkeypatch.setattr(paper, "_WALK_CELLS", 1000)
    topics, settings = Topics(), EmbeddingSettings(objective, min_count=1, walk_steps=steps)
    rows, model = topics.rows(400), EmbeddingModel(settings)
    model.read([topics.post(rows)])
    network, expected = Network(model.windows, settings), reference.empirical(rows, steps)
    ids = {"hashtag": network.hashtags, "word": network.words, "post": network.posts.numbers}
    relations = []
    for first, second, values in paper.empirical(network, settings):
        edges = zip(ids[first][cell_rows(values)].tolist(), ids[second][values.indices].tolist(), strict=True)
        assert dict(zip(edges, values.data, strict=True)) == pytest.approx(expected[first, second], abs=1e-5)
        relations.append(f"{first}-{second}")
    assert sorted(relations) == sorted(RELATIONS[objective])


def printed_loss(model):
    network, tables = Network(model.windows, model.settings), model.embeddings.tables
    total = 0
    for first, second, values in paper.empirical(network, model.settings):
        u, v = tables[f"{first}_vectors"]["vector"], tables[f"{second}_vectors"]["vector"]
        dots = (u[cell_rows(values)] * v[values.indices]).sum(axis=1)
        total += ((values.data - 1 / (1 + np.exp(-dots))) ** 2).sum()
    return total


@pytest.mark.parametrize("objective", PAPERS)
def test_training_lowers_the_printed_loss_and_moves_each_posts_own_vector(objective):
    posts, models = Topics().posts(500), []
    for effort in (0.001, 0.2, 1):
        models.append(EmbeddingModel(EmbeddingSettings(objective, dimensions=16, effort=effort)))
        models[-1].refresh(posts)
    assert printed_loss(models[0]) > printed_loss(models[1]) > printed_loss(models[2])
    trained = models[2].embeddings.tables["post_vectors"]["vector"]
    assert np.array_equal(models[2].post_vectors(posts), unit(trained))
    assert (models[0].post_vectors(posts) != unit(trained)).any(axis=1).mean() > 0.95

"""What the model learns from planted topics, and from streams that have tripped other tools."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest

from support.topics import FREE, TOPICS, WORDS, Topics, topic_of, words_of
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.settings import OBJECTIVES, RELATIONS, EmbeddingSettings
from tagtide.model.errors import TagtideError
from tagtide.model.posts import PostIds
from tagtide.model.ragged import Ragged

SMALL = EmbeddingSettings(dimensions=32)
PLANTED = np.arange(1, FREE)


@pytest.fixture
def topics():
    return Topics()


@pytest.fixture
def model(topics):
    model = EmbeddingModel(SMALL)
    model.refresh(topics.posts(2000))
    return model


def near(model, hashtag):
    """The topics of its ten nearest."""
    return topic_of(model.neighbors([hashtag])[0][0]).tolist()


def purity(model):
    return (topic_of(model.neighbors(PLANTED)[0]) == topic_of(PLANTED)[:, None]).mean()


def nearest_are_alike(vectors, labels):
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    return (labels[cosines.argmax(axis=1)] == labels).mean()


def repeated(topics, row, times):
    one = topics.post([row])
    many = one.take(np.zeros(times, np.int64))
    return replace(many, numbers=one.numbers + np.arange(times))


def test_hashtags_words_and_posts_find_their_topics(model, topics):
    assert purity(model) == 1
    assert nearest_are_alike(model.hashtag_vectors().matrix, topic_of(PLANTED)) == 1
    words = model.word_vectors()
    assert nearest_are_alike(words.matrix[: TOPICS * WORDS], np.arange(TOPICS).repeat(WORDS)) > 0.95
    posts = PostIds.concatenate([topics.posts(20, topic, hashtags=[]) for topic in range(TOPICS)])
    assert nearest_are_alike(model.post_vectors(posts), np.arange(TOPICS).repeat(20)) == 1


def test_posts_without_hashtags_teach_the_words(topics):
    model = EmbeddingModel(SMALL)
    model.refresh(topics.posts(2000, hashtags=[]))
    assert (
        nearest_are_alike(model.word_vectors().matrix[: TOPICS * WORDS], np.arange(TOPICS).repeat(WORDS))
        > 0.95
    )


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_switching_off_any_relation_changes_the_vectors(objective):
    posts, found = Topics().posts(400), set()
    for without in [(), *zip(RELATIONS[objective])]:
        model = EmbeddingModel(replace(SMALL, objective=objective, without=without))
        model.refresh(posts)
        assert model.suggest(posts.words)[0].all()
        found.add(model.hashtag_vectors().matrix.tobytes())
    assert len(found) == 5


@pytest.mark.parametrize(
    "wrong",
    [
        {"objective": "glove"},
        {"without": ("post-word",)},
        {"without": RELATIONS["default"]},
        {"dimensions": 0},
        {"effort": float("nan")},
        {"seed": -1},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(TagtideError):
        EmbeddingSettings(**wrong)


def test_suggestions_fit_the_text_and_favour_what_is_in_use_now(model, topics):
    texts = Ragged.from_lists([topics.words(topic) for topic in range(TOPICS)])
    ids, chances = model.suggest(texts, 200)
    assert (topic_of(ids[:, :10]) == np.arange(TOPICS)[:, None]).all()
    assert (np.diff(chances) <= 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    model.refresh(topics.posts(30, 2, [FREE]))
    model.refresh(topics.posts(2000))
    model.refresh(topics.posts(30, 2, [FREE + 1]))
    ranked = model.suggest(texts, 200)[0][2].tolist()
    assert ranked.index(FREE + 1) == 0 < ranked.index(FREE) < 20


def test_a_texts_own_hashtags_guide_the_suggestions_and_are_not_among_them(model):
    ids, _ = model.embeddings.suggest(Ragged.from_lists([[]]), 5, Ragged.from_lists([[31]]))
    assert 31 not in ids
    assert topic_of(ids[0]).tolist() == [2] * 5


def test_a_hashtag_follows_its_new_use_within_500_of_5000(model, topics):
    model.refresh(topics.posts(5000, 0, also=[FREE]))
    assert near(model, FREE) == [0] * 10
    for step in range(10):
        model.refresh([topics.posts(50, 1, also=[FREE]), topics.posts(100)])
        if not step:
            assert near(model, FREE) == [0] * 10
    assert near(model, FREE) == [1] * 10


def test_a_dormant_hashtag_keeps_its_meaning(model, topics):
    model.refresh(topics.posts(10, 3, [FREE]))
    for _ in range(15):
        model.refresh(topics.posts(1500))
    assert near(model, FREE) == [3] * 10


def test_a_new_hashtag_has_neighbours_as_soon_as_it_reaches_the_minimum(model, topics):
    model.refresh(topics.posts(2, 4, [FREE]))
    assert not model.neighbors([FREE])[0].any()
    model.refresh(topics.posts(1, 4, [FREE]))
    assert near(model, FREE) == [4] * 10


def test_a_small_refresh_leaves_other_hashtags_still_and_a_copy_untouched(model, topics):
    before = copy(model)
    vectors = before.hashtag_vectors().matrix.copy()
    model.refresh(topics.posts(3, 0, [1]))
    assert (model.hashtag_vectors().matrix != vectors).any(axis=1).nonzero()[0].tolist() == [0]
    assert np.array_equal(before.hashtag_vectors().matrix, vectors)


def test_deleted_posts_leave_the_meaning_and_the_vocabulary(model, topics):
    model.refresh(topics.posts(10, 0, [FREE]))
    secret = topics.post([([*words, 9999], hashtags) for words, hashtags in topics.rows(100, 5, [FREE])])
    model.refresh(secret)
    assert near(model, FREE) == [5] * 10
    assert 9999 in model.word_vectors().ids
    model.refresh([], secret)
    assert near(model, FREE) == [0] * 10
    assert 9999 not in model.word_vectors().ids


def test_a_hashtag_under_the_minimum_in_every_batch_gets_a_vector(topics):
    model = EmbeddingModel(replace(SMALL, min_count=5))
    for batch in range(50):
        model.refresh([topics.posts(30), topics.posts(4, 1, [FREE])])
        assert (FREE in model.hashtag_vectors().ids) == (batch > 0)
    assert near(model, FREE) == [1] * 10


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    "rows", [[], [([1, 2], [1])], [([1, 2], []), ([2, 3], [])], [([], [1])] * 3, [([], [1, 2])], [([], [])]]
)
@pytest.mark.filterwarnings("error")
def test_next_to_nothing_can_be_refreshed_and_queried(topics, objective, rows):
    model, posts = EmbeddingModel(replace(SMALL, objective=objective, min_count=1)), topics.post(rows)
    asked = topics.posts(2)
    for change in ([posts], [[]], [[], posts]):
        assert model.neighbors([1, 77], 3)[0].shape == (2, 3)
        assert np.isfinite(model.suggest(asked.words, 4)[1]).all()
        assert np.isfinite(model.post_vectors(asked)).all()
        assert len(model.loss(asked)) == 2
        model.refresh(*change)
    assert not len(model.hashtag_vectors().ids)


def test_500_refreshes_of_one_post_with_a_new_hashtag(topics):
    model = EmbeddingModel(replace(SMALL, min_count=1))
    for hashtag in range(1, 501):
        model.refresh(topics.posts(1, hashtag % TOPICS, [hashtag]))
    found = model.neighbors(np.arange(1, 501), 3)[0]
    assert (found % TOPICS == np.arange(1, 501)[:, None] % TOPICS).mean() > 0.9


@pytest.mark.parametrize(
    ("row", "times"), [(([], [1, 80]), 1_000_000), ((words_of(5)[:8].tolist(), [1]), 10_000)]
)
def test_a_flood_of_one_post_moves_no_hashtag(model, topics, row, times):
    model.refresh(repeated(topics, row, times))
    assert np.isfinite(model.hashtag_vectors().matrix).all()
    assert near(model, 1) == [0] * 10
    assert purity(model) == 1


def test_the_hashtag_of_every_post_is_nobodys_first_neighbour(topics):
    model = EmbeddingModel(SMALL)
    model.refresh(topics.posts(2000, also=[FREE]))
    assert FREE not in model.neighbors(PLANTED, 1)[0]
    assert purity(model) == 1


def size(model):
    """The bytes of all arrays that it holds."""
    windows = model.windows
    columns = [windows.members, windows.posts.words, windows.posts.hashtags, windows.posts.numbers]
    for table in model.embeddings.tables.values():
        columns += [table.ids, *table.columns.values()]
    return sum((column.values if isinstance(column, Ragged) else column).nbytes for column in columns)


@pytest.mark.parametrize("min_count", [1, 3])
def test_a_million_hashtags_used_once_level_off_and_let_a_trend_in(min_count):
    settings = replace(SMALL, min_count=min_count, max_hashtags=500, max_waiting=2000, max_words=1000)
    model, sizes, step = EmbeddingModel(settings), [], 100_000
    for start in range(1000, 1_001_000, step):
        ids = np.arange(start, start + step)
        ones = Ragged.from_lengths(np.ones(step), ids.astype(np.int32))
        model.refresh(PostIds(ids, ids, ones, ones))
        sizes.append(size(model))
    assert max(sizes) == sizes[0]
    topics = Topics()
    for trend in (topics.posts(1500), topics.posts(2, 1, [FREE]), topics.posts(8, 1, [FREE])):
        model.refresh(replace(trend, numbers=trend.numbers + 1_001_000))
    assert near(model, FREE) == [1] * 10

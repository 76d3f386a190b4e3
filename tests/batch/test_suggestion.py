from itertools import count

import numpy as np
import pytest

from support.corpora import planted
from tagtide.batch.corpus import Corpus
from tagtide.batch.experiments import suggestion
from tagtide.batch.methods.suggesters import RecentPopularity, Suggester, recalls
from tagtide.batch.plans import SUGGESTERS


class Spy(Suggester):
    """Suggests nothing, and notes what it is shown."""

    def __init__(self):
        self.learned = []

    def learn(self, posts):
        self.learned += posts.fingerprints.tolist()

    def suggest(self, posts, k):
        assert not len(posts.hashtags.values) and not any(posts.texts)
        assert not set(posts.fingerprints.tolist()) & set(self.learned)
        return np.full((len(posts), k), -1)


@pytest.mark.parametrize("experiment", [suggestion.held_out, suggestion.replay])
def test_every_post_is_tested_without_its_hashtags_before_it_is_learned(experiment):
    spy = Spy()
    experiment(lambda seed: spy, planted(), 0)
    assert spy.learned == planted().distinct().fingerprints.tolist()


def test_churn_is_the_share_of_neighbours_that_a_refresh_replaces():
    class Sliding(Spy):
        calls = count()

        def neighbors(self, hashtags, k):
            return np.tile(np.arange(k) + next(self.calls), (len(hashtags), 1))

    [measured] = suggestion.replay(lambda seed: Sliding(), planted(), 0)
    assert measured.figures["churn"] == pytest.approx(0.1)
    assert measured.series["churn"] == pytest.approx([0.1] * 99)


def test_recall_is_by_post_and_passes_over_posts_without_hashtags():
    posts = Corpus.from_texts("", ["#a #b", "none", "#c"])
    assert recalls(posts, np.array([[1, 2], [0, 1], [-1, -1]])).tolist() == [0.5, 0]


def test_only_a_live_suggester_learns_a_hashtag_that_is_new():
    corpus = Corpus.from_texts("", [f"word{i} #{'old' if i < 970 else 'new'}" for i in range(1000)])
    [measured] = suggestion.held_out(RecentPopularity, corpus, 0)
    assert measured.figures == {"recall, stopped": 0, "recall, live": pytest.approx(29 / 30)}


@pytest.mark.parametrize("method", ["tagtide", "fasttext"])
def test_suggestions_follow_the_words(method):
    corpus, suggester = planted(), SUGGESTERS[method](0)
    suggester.learn(corpus.between(0, 800))
    last = corpus.between(800, 900)
    assert recalls(last, suggester.suggest(last.without_hashtags(), 10)).mean() > 0.9  # 0.42 by chance


def test_kept_neighbours_may_change_places_and_padding_does_not_count():
    assert suggestion.kept(np.array([[1, 2, -1], [3, 4, -1]]), np.array([[2, 1, 5], [3, -1, -1]])) == 0.75

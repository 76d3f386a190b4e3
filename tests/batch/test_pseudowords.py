from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from support.corpora import planted
from tagtide.batch.experiments.pseudowords import PseudoWords, Word, balanced_pairs
from tagtide.batch.methods.concepts import Seen
from tagtide.model.knowledge.base import KnowledgeBase


@pytest.fixture(scope="module")
def halves():
    return [
        PseudoWords.plant(planted(), KnowledgeBase.builtin(), half, 0) for half in ("development", "held-out")
    ]


def words_of(test):
    return {word for pair in test.pairs for word in pair}


def test_no_word_is_in_both_halves(halves):
    assert not words_of(halves[0]) & words_of(halves[1])


def test_merged_words_leave_the_texts_and_the_base(halves):
    for test in halves:
        assert not words_of(test) & {word for text in test.corpus.texts for word in text.split()}
        assert (test.base.term_ids(list(words_of(test))) < 0).all()


def test_pairs_are_unrelated_and_of_like_frequency():
    def word(spelling, concept, posts):
        return Word(spelling, frozenset([concept]), np.arange(posts))

    words = [word("alone", 1, 500), word("cat", 2, 100), word("dog", 2, 95), word("car", 3, 90)]
    assert [(a.spelling, b.spelling) for a, b in balanced_pairs(words)] == [("cat", "car")]


def test_ignoring_the_context_scores_exactly_a_half(halves):
    test = halves[1]
    sides = Counter((question.pair, question.right) for question in test.questions)
    assert all(sides[q.pair, q.right] == sides[q.pair, q.wrong] for q in test.questions)
    fixed = np.random.default_rng(0).random((1, len(test.base.concept_sizes))).repeat(len(test.questions), 0)
    assert test.accuracy_of_scores(sparse.csr_array(fixed))["accuracy"] == 0.5


def test_context_tells_planted_senses_apart(halves):
    test = halves[1]
    assert test.accuracy(Seen(test.corpus, test.base, 0).conceptualizer(with_vectors=True))["accuracy"] > 0.6

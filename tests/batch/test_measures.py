from itertools import combinations, product
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cosine

from tagtide.batch.corpus import Corpus
from tagtide.batch.experiments import paper
from tagtide.batch.experiments.clusters import agreement, cluster, h_score, neighbor_precision
from tagtide.batch.similarity import nearest

FORMS = st.sampled_from([np.array, sparse.csr_array])


@given(st.integers(0, 999), FORMS)
def test_h_score_is_the_ratio_of_mean_distances(seed, form):
    rows, labels = np.random.default_rng(seed).normal(size=(12, 4)), np.repeat([3, 5, 9], [2, 4, 6])
    groups = [rows[labels == label] for label in (3, 5, 9)]
    within = np.mean([np.mean([cosine(*pair) for pair in combinations(group, 2)]) for group in groups])
    between = np.mean([np.mean([cosine(*pair) for pair in product(*two)]) for two in combinations(groups, 2)])
    assert h_score(form(rows), labels) == pytest.approx(within / between, rel=1e-4)


@given(st.integers(0, 999), FORMS)
def test_nearest_is_brute_force_among_the_candidates_that_have_vectors(seed, form):
    rows = np.random.default_rng(seed).normal(size=(9, 4))
    rows[2] = 0
    found = nearest(form(rows), np.array([0, 2]), np.arange(6), 5)
    assert found.tolist() == [[*sorted([1, 3, 4, 5], key=lambda i: cosine(rows[0], rows[i])), -1], [-1] * 5]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_clustering_goes_by_direction_not_length(form):
    random, labels = np.random.default_rng(0), np.arange(90) % 3
    rows = (np.eye(3)[labels] + random.normal(0, 0.1, (90, 3))) * random.uniform(0.01, 100, (90, 1))
    assert cluster(form(rows), labels, 0) == pytest.approx({"NMI": 1, "ARI": 1, "purity": 1})


def test_purity_takes_the_commonest_label_of_each_cluster():
    assert agreement(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 0, 0, 1]))["purity"] == 0.5


def test_a_missing_neighbour_is_wrong():
    assert neighbor_precision(np.array([7, 8, 7, 7]), np.array([0]), np.array([[2, 1, -1, -1]])) == 0.25


def test_a_hashtag_takes_the_majority_label_once_it_has_enough_uses():
    corpus = Corpus.from_texts("", ["#a #b #c", "#a #b", "#a", "#c", "#c"], ["x", "y", "y", None, None])
    assert paper.hashtag_labels(corpus).tolist() == [1, -1, 0]


def test_the_hashtag_that_spells_a_label_is_hidden():
    corpus = paper.without_label_hashtags(Corpus.from_texts("", ["new #Tesla #car"], ["tesla"]))
    assert (corpus.sentences(), corpus.texts) == ([["new", "#car"]], ["new  #car"])


def test_coherence_is_the_mean_pmi_of_a_dimensions_top_words():
    corpus = Corpus.from_texts("", ["a1 a2 a3 a4 a5"] * 10 + ["b1 b2 b3 b4"] * 10 + ["rare"])
    together = log(11 / (100 / 21 + 1))
    assert paper.coherence(corpus, np.array([[1.0] * 5 + [0] * 4 + [9]]).T) == {
        "top 5": pytest.approx(together)
    }
    assert paper.coherence(corpus, np.array([[1.0, 1, 1, 0, 0, 1, 1, 0, 0, 0]]).T)["top 5"] < 0

import numpy as np
import pytest

from support.corpora import planted
from tagtide.batch.corpus import Corpus
from tagtide.batch.experiments.twins import Twins
from tagtide.batch.methods.learned import Learned


@pytest.fixture(scope="module")
def twins():
    return Twins.plant(planted(), 0)


def test_twins_share_out_the_uses_of_their_original(twins):
    before, after = planted().distinct().uses(), twins.corpus.uses()
    assert len(twins.pairs) == 24
    assert not after[twins.originals].any()
    assert after[twins.pairs].sum(axis=1).tolist() == before[twins.originals].tolist()
    assert 0.45 < after[twins.pairs[:, 0]].sum() / after.sum() < 0.55


def test_the_texts_tokenise_to_the_twinned_corpus(twins):
    assert Corpus.from_texts("", twins.texts()).sentences() == twins.corpus.sentences()


def test_a_hashtag_declared_beside_the_text_is_typed_into_it():
    corpus = Corpus.from_texts("", [f"word{i}" for i in range(9)], declared=[("jazz",)] * 9)
    twins = Twins.plant(corpus, 0)
    assert Corpus.from_texts("", twins.texts()).sentences() == twins.corpus.sentences()


def test_the_seed_decides_the_twins_and_one_post_less_does_not(twins):
    assert Twins.plant(planted().between(1, 900), 0).corpus.sentences()[:50] == twins.corpus.sentences()[1:51]
    assert Twins.plant(planted(), 1).originals.tolist() != twins.originals.tolist()


def test_recall_is_one_for_equal_twins_chance_for_noise_and_nothing_without_vectors(twins):
    noise = np.random.default_rng(0).normal(size=(len(twins.corpus.hashtag_names), 16))
    assert twins.recall(Learned(noise))["recall"] < 0.45
    assert twins.recall(Learned(noise * 0))["recall"] == 0
    noise[twins.pairs[:, 0]] = noise[twins.pairs[:, 1]]
    assert twins.recall(Learned(noise)) == {"recall": 1, "recall 20-99": 1}


def test_a_method_is_judged_by_its_own_first_ten_neighbours(twins):
    partner = dict(twins.pairs.tolist()) | dict(twins.pairs[:, ::-1].tolist())

    def recall(place):
        def lists(ids):
            return [[*[o for o in partner if o not in (i, partner[i])][:place], partner[i]] for i in ids]

        return twins.recall(Learned(None, neighbors=lists))["recall"]

    assert (recall(9), recall(10)) == (1, 0)

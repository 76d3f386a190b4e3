"""A baseline that learned nothing would flatter tagtide: each must find planted structure."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from support.corpora import planted
from tagtide.batch.corpus import Corpus
from tagtide.batch.experiments import paper, texts
from tagtide.batch.methods.concept_baselines import SCORERS
from tagtide.batch.methods.concepts import Seen
from tagtide.batch.methods.walks import random_walks
from tagtide.batch.plans import LEARNERS, SLOW, concept_runs, embedding_runs
from tagtide.batch.runs import perform, perform_all
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.text.tokenizer import Tokenizer


@pytest.mark.parametrize("method", [name for name in LEARNERS if not name.startswith("paper")])
def test_hashtags_lie_near_others_of_their_topic(method):
    corpus = planted(4000 if method == "word2vec" else 500)  # its defaults learn slowly
    tables = {each.table: each.figures for each in paper.measure(LEARNERS[method], corpus, 0)}
    assert tables["hashtag clustering"]["neighbour precision"] > 0.5  # 0.7 at best, 0.3 by chance
    assert tables.get("post clustering", {"neighbour precision": 1})["neighbour precision"] > 0.8


@pytest.mark.parametrize("method", texts.REPRESENTATIONS)
def test_texts_cluster_by_their_topic(method):
    [measured] = texts.measure(None, method, planted(200), 0)
    assert measured.figures["purity"] > 0.6  # 0.4 by chance


@pytest.mark.parametrize("method", SCORERS)
def test_a_texts_concept_scores_do_not_depend_on_its_batch(method):
    seen = Seen(planted(100), KnowledgeBase.builtin(), 0)
    batch = ["", "pizza and pasta", "guitar at the hospital", "qqqq"]
    together = seen.baseline_scores(method, Tokenizer().tokenize(batch)).toarray()
    apart = sparse.vstack([seen.baseline_scores(method, Tokenizer().tokenize([text])) for text in batch])
    np.testing.assert_allclose(together, apart.toarray(), atol=1e-9)
    assert together.any(axis=1).tolist() == [False, True, True, False]


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.5, 4)])
def test_walks_follow_weights_and_node2vecs_bias(p, q, monkeypatch):
    monkeypatch.setattr("tagtide.batch.methods.walks.WALKS", 500)
    edges = np.array([[0, 1, 1, 0, 0], [1, 0, 2, 3, 0], [1, 2, 0, 0, 0], [0, 3, 0, 0, 0], [0] * 5], float)
    walks = random_walks(sparse.csr_array(edges), p, q, np.random.default_rng(0))
    assert edges[walks[:, :-1], walks[:, 1:]].all()
    third = walks[:, 2:][(walks[:, :-2] == 0) & (walks[:, 1:-1] == 1)]
    expected = np.array([1 / p, 0, 2, 3 / q])
    np.testing.assert_allclose(np.bincount(third) / len(third), expected / expected.sum(), atol=0.025)


def test_slow_baselines_run_only_when_asked_for():
    assert not {run.method for run in embedding_runs([0])} & set(SLOW)
    assert {run.method for run in embedding_runs([0], slow=True)} >= set(SLOW)
    assert {run.method for run in embedding_runs([0], methods=["nmf"])} == {"nmf"}


def test_runs_can_be_sent_to_another_process_and_done_in_any_order():
    pickle.dumps(embedding_runs([0], slow=True) + concept_runs([0]))

    def backwards(function, *arguments):
        return [function(*pickle.loads(pickle.dumps(each))) for each in zip(*arguments, strict=True)][::-1]

    runs, corpora = (
        embedding_runs([0, 1], ["clustering"], ["tagtide", "word2vec"]),
        [planted(150), planted(120)],
    )
    assert list(perform_all(runs, corpora, backwards))[::-1] == list(perform_all(runs, corpora))


@pytest.mark.parametrize("texts", [[""], ["#a"] * 20, [f"word{i} #a" for i in range(120)]], ids=len)
def test_a_corpus_with_next_to_nothing_in_it_is_measured_or_skipped(texts):
    corpus = Corpus.from_texts("thin", texts, [str(i % 2) for i in range(len(texts))])
    for run in embedding_runs([0], slow=True) + concept_runs([0]):
        if run.experiment not in ("ablation", "replay"):
            result = perform(run, corpus)
            assert (
                result.skipped or np.isfinite([v for m in result.measured for v in m.figures.values()]).all()
            )

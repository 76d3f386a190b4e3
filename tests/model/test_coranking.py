import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.coranking import Reference
from support.knowledge import base_of
from tagtide.model.cells import Cells, pack
from tagtide.model.concepts.affinities import MAX_TERMS
from tagtide.model.concepts.conceptualizer import Conceptualizer
from tagtide.model.concepts.live_counts import LiveCounts
from tagtide.model.concepts.settings import RankingSettings
from tagtide.model.cooccurrence import term_term
from tagtide.model.errors import TagtideError
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.text.tokenizer import Tokenizer

WORDS = [f"zq{first}{second}" for first in "bcdfghjklmnpr" for second in "bcdfghjklmnp"]
OTHER_SETTINGS = [
    {},
    {"beta_cc": 0.85, "beta_tt": 0.6, "eta_cc": 0.2, "eta_tt": 0.9, "gamma_cc": 0.4, "gamma_tt": 0.05},
    {"eta_cc": 1.0, "eta_tt": 1.0},
]


@pytest.fixture(scope="module")
def base():
    random = np.random.default_rng(1)
    return base_of(
        (word, f"kind{concept}", random.integers(1, 9))
        for word in WORDS
        for concept in random.choice(14, random.integers(1, 5), replace=False)
    )


def made_up_texts():
    random = np.random.default_rng(2)
    return [" ".join(random.choice(WORDS[:25], size)) for size in random.integers(0, 9, 40)]


def ranked(base, texts, given, posts_seen):
    conceptualizer, tokens = Conceptualizer(base, given), Tokenizer().tokenize(texts)
    pairs = term_term(conceptualizer.read(tokens).terms.take(np.arange(posts_seen)))
    conceptualizer.observe(pairs, posts_seen)
    return conceptualizer.read(tokens), conceptualizer.rank(tokens), Reference(base, pairs, posts_seen, given)


def scores_of(ranking, text):
    terms, concepts = (slice(*rows.offsets[text : text + 2]) for rows in (ranking.terms, ranking.concepts))
    keys = zip(ranking.terms.values[terms].tolist(), ranking.senses[terms].tolist(), strict=True)
    return (
        dict(zip(keys, ranking.term_scores[terms], strict=True)),
        dict(zip(ranking.concepts.values[concepts].tolist(), ranking.concept_scores[concepts], strict=True)),
    )


@pytest.mark.parametrize("posts_seen", [0, 30])
@pytest.mark.parametrize("changes", OTHER_SETTINGS)
def test_the_papers_reading_equals_its_equations(base, changes, posts_seen):
    texts = made_up_texts()
    _, ranking, reference = ranked(base, texts, RankingSettings("paper", 100, **changes), posts_seen)
    for number, text in enumerate(texts):
        terms, concepts = scores_of(ranking, number)
        expected_terms, expected_concepts = reference.paper(reference.segment(text))
        assert {term: score for (term, _), score in terms.items()} == pytest.approx(expected_terms, abs=1e-4)
        assert concepts == pytest.approx(expected_concepts, abs=1e-4)
        assert all(concepts[sense] == max(map(concepts.get, reference.facts[term])) for term, sense in terms)


@pytest.mark.parametrize("posts_seen", [0, 30])
@pytest.mark.parametrize("changes", OTHER_SETTINGS)
def test_the_default_equals_its_reference(base, changes, posts_seen):
    texts = made_up_texts()
    readings, ranking, reference = ranked(base, texts, RankingSettings("default", 100, **changes), posts_seen)
    for number in range(len(texts)):
        for found, expected in zip(
            scores_of(ranking, number), reference.default(readings, number), strict=True
        ):
            assert found == pytest.approx(expected, abs=1e-4)


def test_the_default_equals_its_reference_on_the_builtin_base():
    texts = [
        "Apple and Microsoft sell phones, and Apple sells apples",
        "A python ate a mouse at the zoo on Monday",
    ]
    readings, ranking, reference = ranked(
        KnowledgeBase.builtin(), texts, RankingSettings(top_concepts=100), 2
    )
    for number in range(len(texts)):
        for found, expected in zip(
            scores_of(ranking, number), reference.default(readings, number), strict=True
        ):
            assert len(found) >= 3
            assert found == pytest.approx(expected, abs=1e-4)


def test_the_gammas_move_the_default_but_cancel_in_the_printed_equations(base):
    def scores(ranking, **gammas):
        _, ranked_texts, reference = ranked(base, made_up_texts(), RankingSettings(ranking, **gammas), 30)
        printed = reference.paper(reference.segment(" ".join(WORDS[:6])))[1]
        return list(printed.values()) if ranking == "paper" else ranked_texts.term_scores

    assert scores("paper") == pytest.approx(scores("paper", gamma_tt=0.7, gamma_tc=0.01), abs=1e-12)
    assert np.abs(scores("default") - scores("default", gamma_tt=0.7)).max() > 0.005


def test_the_best_concepts_come_first_and_are_cut_at_the_top(base):
    whole, cut = (ranked(base, made_up_texts(), RankingSettings(top_concepts=k), 30)[1] for k in (100, 2))
    for text in range(len(whole.concepts)):
        scores = list(scores_of(whole, text)[1].values())
        assert scores == sorted(scores, reverse=True)
        assert cut.concepts[text].tolist() == whole.concepts[text][:2].tolist()


def test_a_term_that_is_in_every_post_stops_being_a_key_term(base):
    conceptualizer, tokens = Conceptualizer(base), Tokenizer().tokenize([" ".join(WORDS[:2])])
    before = conceptualizer.rank(tokens)
    everywhere = before.terms.values[:1]
    conceptualizer.observe(Cells(pack(everywhere, everywhere), np.array([50_000])), 50_000)
    assert conceptualizer.rank(tokens).term_scores[0] < 0.75 * before.term_scores[0]
    conceptualizer.observe(Cells(pack(everywhere, everywhere), np.array([-50_000])), -50_000)
    assert conceptualizer.rank(tokens).term_scores.tolist() == before.term_scores.tolist()


@pytest.mark.parametrize("ranking", ["default", "paper"])
def test_no_texts_empty_texts_and_very_long_texts(base, ranking):
    conceptualizer = Conceptualizer(base, RankingSettings(ranking))
    assert len(conceptualizer.rank(Tokenizer().tokenize([])).terms) == 0
    found = conceptualizer.rank(Tokenizer().tokenize(["", "https://example.com 🎉", " ".join(WORDS * 20)]))
    assert found.terms.lengths.tolist() == [0, 0, len(WORDS) * 20]
    assert found.concepts.lengths.tolist() == [0, 0, 10]
    assert (found.term_scores[:MAX_TERMS] > 0).all()
    assert np.isfinite(found.term_scores).all()


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=60), max_size=6), st.data()
)
def test_live_counts_equal_the_sum_of_their_changes(batches, data):
    counts, held = LiveCounts(10_000), []
    for pairs in batches:
        held.append(Cells.count(pack(*np.array(pairs, np.int64).reshape(-1, 2).T)))
        counts.add(held[-1], 1)
        if data.draw(st.booleans()):
            counts.add(Cells.empty() - held.pop(0), -1)
    found, expected = counts.cells(), Cells.sum(held)
    assert (found.keys.tolist(), found.values.tolist()) == (expected.keys.tolist(), expected.values.tolist())
    assert counts.posts == len(held)


def test_live_counts_stay_bounded_and_keep_the_frequent_pairs():
    counts = LiveCounts(1000)
    counts.add(Cells(np.arange(10), np.full(10, 500)), 0)
    for start in range(10, 50_000, 700):
        counts.add(Cells(np.arange(start, start + 700), np.ones(700, np.int64)), 0)
        assert len(counts.table) <= 2048
    assert len(counts.cells()) <= 1000
    assert counts.cells().values[:10].tolist() == [500] * 10


@pytest.mark.parametrize(
    "wrong",
    [
        {"ranking": "best"},
        {"beta_cc": 1.5},
        {"top_concepts": 0},
        {"tolerance": float("nan")},
        {"gamma_cc": 0, "gamma_tc": 0},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(TagtideError, match=next(iter(wrong))):
        RankingSettings(**wrong)

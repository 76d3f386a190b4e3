import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.knowledge import base_of, development_marks, senses_of
from tagtide.model.concepts.conceptualizer import Conceptualizer
from tagtide.model.concepts.inference import Inference
from tagtide.model.concepts.pieces import split_hashtags
from tagtide.model.concepts.representation import represent
from tagtide.model.concepts.settings import RankingSettings
from tagtide.model.concepts.topics import WordTopics
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.knowledge.english import english
from tagtide.model.knowledge.keys import find_all, phrase_keys
from tagtide.model.text import tokenizer
from tagtide.model.text.lexicon import hash64
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.model.vectors import Vectors, unit

BASE = KnowledgeBase.builtin()


@pytest.mark.parametrize(
    ("text", "term", "sense"),
    [
        ("apple and microsoft", "apple", "technology company"),
        ("a pie with apple and cinnamon", "apple", "fruit"),
        ("python or java", "python", "programming language"),
        ("a python at the zoo", "python", "snake"),
        ("Two cherries for dessert", "cherry", "fruit"),
        ("The cat caught three mice", "mouse", "rodent"),
        ("Microsoft's results", "microsoft", "technology company"),
        ("The children’s choir", "child", "child"),
        ("Lunch at McDonald's", "mcdonald's", "fast food chain"),
        ("BEYONCE is back", "beyoncé", "singer"),
        ("#WorldCup", "world cup", "soccer tournament"),
        ("#worldcup2022", "world cup", "soccer tournament"),
        ("#COVID19", "covid19", "infectious disease"),
        ("Flying to St. Louis", "st. louis", "city"),
        ("The WHO issued a health warning", "who", "health agency"),
        ("Rewatching The Office tonight", "the office", "sitcom"),
        ("Back at the office", "office", "workplace"),
    ],
)
def test_terms_and_their_senses(text, term, sense):
    assert senses_of([text])[0].get(term) == sense


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("She ate a new sandwich, I recall", ["sandwich"]),
        ("Who can help us? It is up to them", []),
        ("We will book a table and watch them", ["table"]),
        ("The New York Times in New York", ["new york times", "new york"]),
        ("ice cream", ["ice cream"]),
        ("ice, cream", ["ice", "cream"]),
        ("#ice #cream", ["ice", "cream"]),
    ],
)
def test_the_longest_match_wins_and_only_nouns_are_terms(text, terms):
    assert [term.removeprefix("the ") for term in senses_of([text])[0]] == terms


@pytest.mark.parametrize("rewrite", [str, str.lower])
def test_most_development_sentences_get_their_sense(rewrite):
    assert np.mean(development_marks(rewrite)) > 0.85


def test_hashtags_are_cut_into_words():
    tags = ["climatechangeisreal", "NBAFinals", "iPhone", "stay_safe", "xqzvbk"]
    assert split_hashtags(tags, BASE) == [
        ["climate", "change", "is", "real"], ["NBA", "Finals"], ["iPhone"], ["stay", "safe"], ["xqzvbk"],
    ]  # fmt: skip


def test_a_declared_hashtag_may_hold_any_characters():
    tokens = Tokenizer().tokenize(["", "a heron"], [("q\nz\nq", "", "x y\0", "WorldCup"), ()])
    terms = Conceptualizer(BASE).rank(tokens).terms
    assert terms.split(BASE.term_names(terms.values)) == [["world cup"], ["heron"]]


def test_concepts_are_useful_and_ordinary_words_offend_nobody():
    assert not {"entity", "abstraction", "physical entity", "reproductive structure"} & set(
        BASE.concepts.in_order()
    )
    for word in ("cock", "pussy", "tool", "frog", "cow", "beaver", "nut", "prick", "fairy"):
        concepts = BASE.concept_names(BASE.facts(BASE.term_ids([word])).concepts.values)
        assert BASE.term_ids([word])[0] < 0 or not {"organ", "body part", "person", "inhabitant"} & set(
            concepts
        ), word


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["Apple", "pie", "#NewYork", "St.", "Louis", "the", "bank's", "US"])
            | st.text(max_size=8),
            max_size=10,
        ).map(" ".join),
        max_size=5,
    )
)
def test_a_text_gets_the_same_result_alone_and_in_any_batch(texts):
    conceptualizer, tokenizer = Conceptualizer(BASE), Tokenizer()
    together = conceptualizer.rank(tokenizer.tokenize(texts))
    alone = [Conceptualizer(BASE).rank(Tokenizer().tokenize([text])) for text in texts]
    assert together.senses.tolist() == [sense for each in alone for sense in each.senses]
    assert together.concept_scores.tolist() == [score for each in alone for score in each.concept_scores]


def test_imported_facts_are_chosen_by_context():
    fruit, firms = ["pear", "plum", "cherry", "banana"], ["microsoft", "google", "intel", "samsung"]
    base = base_of(
        [(name, "orchard produce", 5) for name in [*fruit, "zorb"]]
        + [(name, "gadget maker", 5) for name in [*firms, "zorb"]]
    )
    found = senses_of(["zorb jam and juice", "zorb laptops and software"], Conceptualizer(base))
    assert [each["zorb"] for each in found] == ["orchard produce", "gadget maker"]


def stream_vectors(like):
    """A rotation of the built-in vectors of some words, and new words that lie where old ones do."""
    known, random = english(), np.random.default_rng(0)
    words = [name for name in BASE.terms.in_order() if name.isalpha()]
    forms = find_all(known.keys, phrase_keys(words))
    stemmed = [(word, form) for word, form in zip(words, forms, strict=True) if form >= 0]
    rows = {word: known.rows[form] for word, form in stemmed if known.stems[known.rows[form]] == hash64(word)}
    rows |= {new: rows[old] for new, old in like.items()}
    rotation = np.linalg.qr(random.normal(size=(128, 128)))[0].astype(np.float32)
    return Vectors(list(rows), unit(known.topics[list(rows.values())]) @ rotation, np.full(len(rows), 100))


def test_words_that_only_the_stream_knows_decide_a_sense():
    texts, vectors = (
        ["the crane zorbl", "the crane quaxl"],
        stream_vectors({"zorbl": "heron", "quaxl": "tractor"}),
    )
    for weight, different in ((0.0, False), (1.0, True)):
        conceptualizer = Conceptualizer(BASE, RankingSettings(stream_weight=weight))
        conceptualizer.use_vectors(vectors)
        found = [each["crane"] for each in senses_of(texts, conceptualizer)]
        assert (found == ["bird", "machine"]) is different


def test_a_few_stream_vectors_change_nothing():
    few = Vectors(["bank", "river"], np.eye(2, 16, dtype=np.float32), np.array([9, 9]))
    assert WordTopics.adapted(few, 1.0).matrix is english().topics


def test_an_unknown_word_gets_the_concepts_of_its_neighbours():
    inference = Inference(BASE, stream_vectors({"zorbl": "heron"}))
    assert BASE.concept_names([inference.concepts("zorbl")[0][0]]) == ["bird"]
    assert inference.concepts("quaxl") == []


def test_texts_on_one_subject_lie_together_though_they_share_no_word():
    texts = [
        "The striker scored a goal",
        "Arsenal won the cup",
        "Roast the garlic in butter",
        "A recipe for soup",
        "",
    ]
    rows = unit(represent(Conceptualizer(BASE), Tokenizer().tokenize(texts)))
    assert (rows[:4] @ rows[:4].T - 2 * np.eye(4)).argmax(axis=1).tolist() == [1, 0, 3, 2]
    assert np.isfinite(rows).all()


def test_a_tokenizer_that_forgets_ranks_as_a_new_one_does(monkeypatch):
    monkeypatch.setattr(tokenizer, "MAX_REMEMBERED", 150)
    names = [name for name in BASE.term_names(np.arange(0, len(BASE), 50)) if name.isalpha()]
    shared, conceptualizer, lexicons = Tokenizer(), Conceptualizer(BASE), []
    for start in range(0, 400, 10):
        texts = [f"The {name}s of #Big{name.title()} eat an apple" for name in names[start : start + 10]]
        tokens, fresh = shared.tokenize(texts), Tokenizer().tokenize(texts)
        found, expected = conceptualizer.rank(tokens), Conceptualizer(BASE).rank(fresh)
        assert found.senses.tolist() == expected.senses.tolist()
        assert found.term_scores.tolist() == expected.term_scores.tolist()
        assert tokens.fingerprints().tolist() == fresh.fingerprints().tolist()
        lexicons.append(tokens.lexicon)
    assert max(map(len, lexicons)) < 200
    assert lexicons[-1] is not lexicons[0]
    assert lexicons[-1].shared_with(lexicons[0]) > 30

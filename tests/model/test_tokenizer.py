"""The tokenizer's tables and short cuts against scanning each text whole."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagtide.model.text import scanner, tokenizer
from tagtide.model.text.scanner import Kind
from tagtide.model.text.tokenizer import Tokenizer

PARTS = [
    *"#@.,!&' \n\t1aB_é東😀＃",
    "word",
    "Apples",
    "the",
    "https://t.co/x",
    "http://",
    "www.",
    ".com",
    "\u00a0",
]
texts = st.lists(st.sampled_from(PARTS), max_size=25).map("".join) | st.text(max_size=30)


def spelled(tokens):
    lexicon = tokens.lexicon
    kinds = [Kind.WORD if kind is Kind.STOP else kind for kind in lexicon.kinds]
    return [
        [(kinds[form], lexicon.spellings[form]) for form in tokens.forms[row]] for row in range(len(tokens))
    ]


def named(tokens):
    return [token for token in tokens if token[1]]


@given(st.lists(st.lists(texts, max_size=5), max_size=4), st.sampled_from([3, 30, 1000]))
def test_what_was_seen_before_changes_no_result(batches, remembered):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizer, "MAX_REMEMBERED", remembered)
        shared = Tokenizer()
        for batch in batches:
            expected = [named(scanner._scan(text)) for text in batch]
            assert list(map(named, spelled(shared.tokenize(batch)))) == expected


def test_the_table_grows_past_many_distinct_chunks():
    batch = [f"w{n}x w{n // 2}x" for n in range(40_000)]
    assert Tokenizer().tokenize(batch).words().lists() == [text.split() for text in batch]


def test_declared_hashtags_join_those_in_the_text():
    tokens = Tokenizer().tokenize(["#a dog", "", "cat"], [("A", "web3.0"), ("b",), ()])
    assert tokens.hashtags().lists() == [["a", "web3.0"], ["b"], []]
    assert tokens.words().lists() == [["dog"], [], ["cat"]]


def test_a_fingerprint_depends_on_the_words_alone():
    texts = ["Dogs chase cats #a", "the cat chased a dog https://t.co/1 @bob #b", "dogs chase cars", "#c"]
    first, same, other, empty = Tokenizer().tokenize(texts).fingerprints()
    assert (first == same, first == other, empty) == (True, False, 0)

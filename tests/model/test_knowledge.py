import io
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.knowledge import base_of, senses_of
from tagtide.model.concepts.conceptualizer import Conceptualizer
from tagtide.model.errors import TagtideError
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.knowledge.pseudowords import merge_terms
from tagtide.model.knowledge.strings import Strings
from tagtide.model.knowledge.tables import lines_of, read_facts

BASE = KnowledgeBase.builtin()
FOLDER = files("tagtide.model.knowledge")
FRUIT = [("apple", "fruit", 1.0), ("pear", "fruit", 1.0)]


def facts_in(text, **options):
    table = read_facts(lines_of(io.StringIO(text, newline=None).readline), **options)
    terms, concepts = list(table.terms), list(table.concepts)
    rows = zip(table.term_ids, table.concept_ids, table.counts, strict=True)
    return [(terms[term], concepts[concept], count) for term, concept, count in rows]


def test_the_builtin_base_is_small_and_has_every_listed_name():
    assert sum(len(path.read_bytes()) for path in (FOLDER / "data").iterdir()) < 10_000_000
    lines = [line for path in (FOLDER / "names").iterdir() for line in path.read_text("utf-8").splitlines()]
    names = [line.split("|")[0].split(";")[0].strip() for line in lines if line and line[0] not in "#["]
    assert len(set(names)) >= 5000
    # Only names that no text can spell as a term are left out, such as "1917".
    assert (BASE.term_ids(names) >= 0).mean() > 0.995


def test_terms_are_found_whatever_their_case_accents_or_punctuation():
    ids = BASE.term_ids(["covid-19", "COVID 19", "Beyoncé", "beyonce", "no such term", "", "\n"])
    assert ids[0] == ids[1] >= 0
    assert ids[2] == ids[3] >= 0
    assert ids[4:].tolist() == [-1, -1, -1]


def test_every_terms_name_leads_back_to_it():
    assert (BASE.term_ids(list(BASE.terms.in_order())) == np.arange(len(BASE))).all()


@settings(max_examples=20)
@given(
    st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"), max_size=5), max_size=8),
    st.integers(1, 80),
)
def test_names_come_back_as_they_were_packed(names, repeats):
    packed = Strings.pack(names * repeats)
    assert packed.take(range(len(names) * repeats)[::-1]) == (names * repeats)[::-1]
    assert list(packed.in_order()) == names * repeats


@pytest.mark.parametrize(
    "text",
    [
        "fruit\tapple\t1\nfruit\tpear\t1\n",
        "apple\tfruit\t1\npear\tfruit\t1\n",
        "apple,fruit\r\n\r\npear, fruit\r\n",
        "fruit\tapple\nfruit\tpear",
        "# my list\napple|fruit\npear|fruit\n",
        'Our products\nCategory;Name;Notes\nfruit;"apple";"red; sweet"\n;;\nfruit;pear;\n',
        "term,concept,count\napple,fruit,\npear,fruit,1\n",
    ],
)
def test_tables_are_read_as_people_save_them(text):
    assert facts_in(text) == FRUIT


def test_conceptnet_gives_only_english_is_a_facts():
    def line(relation, start, end):
        return f'/a/[{relation}/,{start}/,{end}/]\t{relation}\t{start}\t{end}\t{{"weight": 2.5}}\n'

    text = line("/r/IsA", "/c/en/ice_cream/n", "/c/en/frozen_dessert") + line(
        "/r/UsedFor", "/c/en/a", "/c/en/b"
    )
    assert facts_in(text + line("/r/IsA", "/c/fr/pomme", "/c/fr/fruit")) == [
        ("ice cream", "frozen dessert", 2.5)
    ]


def test_columns_that_cannot_be_told_apart_are_asked_about():
    with pytest.raises(TagtideError, match="--layout"):
        facts_in("zorb,quax\n")
    assert facts_in("zorb,quax\n", layout="table") == [("zorb", "quax", 1.0)]
    assert facts_in("zorb,quax\n", layout="probase") == [("quax", "zorb", 1.0)]


@pytest.mark.parametrize(
    "line",
    [
        "plum",
        "fruit\t\t3",
        "fruit\tplum\tmany",
        "fruit\tplum\t-1",
        "fruit\tplum\tnan",
        "a\tb\t1\tc",
        "fruit\tpl\udcffum\t1",
        "x" * 200_000,
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_a_malformed_line_is_reported_by_its_number(line):
    text = f"fruit\tapple\t1\n\n{line}\nfruit\tpear\t1\n"
    with pytest.raises(TagtideError, match=r"^line 3: "):
        facts_in(text)
    assert facts_in(text, skip_malformed=True) == FRUIT


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["zorb", "Zorb", "new zorb", "quax"]),
            st.sampled_from(["tool", "Tool", "gizmo"]),
            st.integers(1, 99),
        ),
        min_size=1,
    )
)
def test_an_import_holds_the_sum_of_each_facts_counts(facts):
    base, expected = base_of(facts), {}
    for term, concept, count in facts:
        expected[term.lower(), concept.lower()] = expected.get((term.lower(), concept.lower()), 0) + count
    found = base.facts()
    names = zip(base.term_names(found.concepts.rows), base.concept_names(found.concepts.values), strict=True)
    assert dict(zip(names, found.counts.tolist(), strict=True)) == expected


def test_added_facts_stand_beside_the_builtin_ones():
    base = base_of([("Zorb Pro", "gadget", 1), ("Nike", "customer", 1), ("Next", "rival", 1)], onto=BASE)
    found = senses_of(["Zorb Pros and bananas", "We met Nike", "We shop at Next"], Conceptualizer(base))
    assert found == [{"zorb pro": "gadget", "banana": "fruit"}, {"nike": "customer"}, {"next": "rival"}]
    assert base.version != BASE.version


def test_nothing_in_a_pseudo_word_favours_one_of_its_halves():
    base = merge_terms(BASE, [("heron", "microsoft", "zorbl")])
    [term] = base.term_ids(["zorbl"])
    entries = slice(*base.term_senses.offsets[term : term + 2])
    assert base.counts[entries].tolist() == [1, 1]
    assert len(set(base.cases[entries])) == 1
    assert base.term_ids(["heron", "microsoft"]).tolist() == [-1, -1]
    found = senses_of(["the zorbl waded in the marsh", "zorbl updates its software"], Conceptualizer(base))
    assert [each["zorbl"] for each in found] == ["bird", "technology company"]

import gzip
import json

import numpy as np
import pytest

import tagtide as package
from support.commands import tagtide, tagtide_json
from tagtide.app.concepts import ConceptQueries

BIRDS = ["heron", "sparrow", "owl", "pigeon", "penguin", "flamingo", "parrot", "pelican", "zorbl"]
CITIES = ["Chicago", "Denver", "Boston", "Seattle", "Dallas", "Toronto", "Madrid", "Berlin", "Quaxl"]


@pytest.fixture(scope="module")
def tide(tmp_path_factory):
    random = np.random.default_rng(0)

    def post(names, verbs, tag):
        return " ".join([*random.choice(names, 3), *random.choice(verbs.split(), 4), tag])

    texts = [post(BIRDS, "flew sang perched soared preened migrated hatched", "#birding") for _ in range(400)]
    texts += [post(CITIES, "drove parked commuted visited rented arrived", "#travel") for _ in range(400)]
    with package.open(tmp_path_factory.mktemp("concepts") / "tagtide.db") as opened:
        opened.learn(texts)
        opened.refresh()
        yield opened


def test_concepts_need_no_store_and_make_none(tmp_path):
    found = tagtide_json("concepts", "Apple and Microsoft", cwd=tmp_path)
    assert found["concepts"][0].keys() == {"concept", "score"}
    assert [term.keys() for term in found["terms"]] == [{"term", "score", "concept"}] * 2
    lines = tagtide(
        "concepts", "--ranking", "paper", cwd=tmp_path, stdin="a heron\n\nbananas"
    ).stdout.splitlines()
    assert [[term["term"] for term in json.loads(line)["terms"]] for line in lines] == [
        ["heron"],
        [],
        ["banana"],
    ]
    assert not list(tmp_path.iterdir())


def test_a_single_question_gets_the_answer_that_all_the_counts_give(tide):
    texts = ["A heron, an owl and a banana in Denver"]
    assert ConceptQueries(tide.store, tide.ranking, once=True).concepts(texts) == tide.concepts_many(texts)
    assert ConceptQueries(None, tide.ranking).concepts(texts) != tide.concepts_many(texts)


def test_a_hashtag_has_the_concepts_of_its_posts(tide):
    assert [tide.hashtag_concepts(tag, 1).concepts[0].concept for tag in ("#Birding", "travel")] == [
        "bird",
        "city",
    ]
    with pytest.raises(package.UnknownHashtag):
        tide.hashtag_concepts("unseen")


def test_a_repeated_text_counts_once_for_its_hashtag(tmp_path):
    with package.open(tmp_path / "tagtide.db") as tide:
        tide.learn([{"id": i, "text": "banana #zqx"} for i in range(20)] + ["heron #zqx", "owl #zqx"])
        found = tide.hashtag_concepts("zqx")
        tide.learn("penguin #zqy")
        tide.merge("zqall", "zqx", "zqy")
        assert tide.hashtag_concepts("zqall").posts == 4
    assert (found.posts, found.concepts[0].concept) == (3, "bird")


def test_inferred_concepts_are_marked(tide):
    found = tide.concepts_many(["", "We saw a banana and a zorbl", "Quaxl's heron"])
    assert {(term.term, term.concept, term.inferred) for each in found for term in each.terms} == {
        ("banana", "fruit", False), ("zorbl", "bird", True),
        ("quaxl", "city", True), ("heron", "bird", False),
    }  # fmt: skip
    assert [each.concept for each in found[1].concepts if each.inferred] == ["bird"]
    [sense, *_] = tide.term("Quaxl").senses
    assert (sense.concepts, sense.inferred) == (["city"], True)
    assert (tide.term("herons").term, tide.term("herons").senses[0].inferred) == ("heron", False)
    with pytest.raises(package.UnknownTerm):
        tide.term("unseenword")


def test_an_open_store_takes_up_an_import_by_another_process(tmp_path):
    (tmp_path / "mine.csv").write_text("term,concept\nZorb Pro,gadget\n", "utf-8-sig")
    with package.open(tmp_path / "tagtide.db") as tide:
        tide.learn("Zorb Pro and a banana #before")
        assert "gadget" not in [term.concept for term in tide.concepts("Zorb Pro, banana").terms]
        assert "Imported 1 fact" in tagtide("kb", "import", "mine.csv", cwd=tmp_path).stdout
        tide.learn("Zorb Pro and a banana #after")
        before, after = (
            {each.concept for each in tide.hashtag_concepts(tag).concepts} for tag in ("before", "after")
        )
        assert ("gadget" in before, {"gadget", "fruit"} <= after) == (False, True)
        assert tagtide_json("kb", "show", "zorb pro", cwd=tmp_path)["senses"] == [
            {"concepts": ["gadget"], "share": 1}
        ]

        tide.import_knowledge(tmp_path / "mine.csv", replace=True)
        assert [term.concept for term in tide.concepts("Zorb Pro, banana").terms] == ["gadget"]
        tide.reset_knowledge()
        assert "gadget" not in [term.concept for term in tide.concepts("Zorb Pro, banana").terms]
        assert tide.check() == []


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("bad.tsv", b"fruit\tquax\t3\nfruit\tplum\tmany\n", "bad.tsv: line 2: the count"),
        ("latin.csv", "term,concept\ncafé,place\n".encode("latin-1"), "line 2: .*--encoding"),
        ("wide.txt", "term\tconcept\nquax\ttool\n".encode("utf-16"), "line 1: .*--encoding"),
        ("cut.tsv.gz", gzip.compress(b"fruit\tquax\t3\n" * 99)[:-9], "cut.tsv.gz: "),
        ("empty.csv", b"", "no isA facts"),
        ("signs.csv", b"term,concept\n???,mystery\n", "letter or a digit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_import_names_the_cause_and_changes_nothing(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "good.csv").write_text("term,concept\nzorb,toy\n")
    with package.open(tmp_path / "tagtide.db") as tide:
        version = tide.import_knowledge(tmp_path / "good.csv", replace=True).knowledge_version
        with pytest.raises(package.TagtideError, match=cause):
            tide.import_knowledge(tmp_path / name, replace=True)
        assert tide.term("zorb").knowledge_version == version


@pytest.mark.parametrize("name", ["probase_sample.tsv", "conceptnet_sample.csv"])
def test_real_samples_are_imported_the_right_way_round(tmp_path, data, name):
    with package.open(tmp_path / "tagtide.db") as tide:
        term, concept = tide.import_knowledge(data / "kb" / name, replace=True).example
        assert [concept] in [sense.concepts for sense in tide.term(term).senses]
    lines = (data / "kb" / name).read_text("utf-8").splitlines()
    assert lines[0].startswith(f"{concept}\t{term}") or any(f"/r/IsA\t/c/en/{term}" in line for line in lines)

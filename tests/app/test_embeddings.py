import json
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

import tagtide as package
from support.commands import tagtide, tagtide_json
from support.topics import FREE, TOPICS, Topics, text_of, topic_of, word_name, words_of

TEXT = text_of(words_of(2)[:6].tolist(), [])


def learned(path, **settings):
    tide = package.open(path, embedding=package.EmbeddingSettings(dimensions=24, **settings))
    tide.learn([{"id": str(i), "text": text_of(*row)} for i, row in enumerate(Topics().rows(1000))])
    tide.learn([{"id": "a b%", "text": "https://t.co/x"}, {"id": "0", "text": f"{TEXT} again"}])
    tide.refresh()
    return tide


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("embeddings")


@pytest.fixture(scope="module")
def tide(folder):
    with learned(folder / "tagtide.db") as opened:
        yield opened


def topics_of(hashtags):
    return set(topic_of([int(hashtag[3:]) for hashtag in hashtags]).tolist())


def test_suggest_answers_alike_for_one_text_for_lines_and_in_python(tide, folder):
    found = tagtide_json("suggest", TEXT, "-k", 4, cwd=folder)
    assert found == [{"hashtag": s.hashtag, "score": s.score} for s in tide.suggest(TEXT, 4)]
    assert len(found) == 4
    assert topics_of(s["hashtag"] for s in found) == {2}
    lines = tagtide("suggest", "-k", 4, cwd=folder, stdin=f"\ufeff{TEXT}\r\n\nunheard of\n{TEXT}").stdout
    answers = [[s["hashtag"] for s in json.loads(line)] for line in lines.splitlines()]
    best = [s["hashtag"] for s in found]
    assert answers == [best, [], [], best]


def test_suggest_answers_a_line_before_the_next_arrives(tide, folder):
    command = [sys.executable, "-m", "tagtide", "suggest", "--db", folder / "tagtide.db"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdin.write(TEXT.encode() + b"\n")
        child.stdin.flush()
        assert len(json.loads(child.stdout.readline())) == 10
        assert b"not UTF-8" in child.communicate(b"caf\xe9\n")[1]
    assert child.returncode == 1


def test_suggestions_follow_new_versions_merges_and_mutes(tmp_path):
    with learned(tmp_path / "tagtide.db") as tide:
        first, second, third, *_ = tide.suggest(TEXT)
        assert first.hashtag not in [s.hashtag for s in tide.suggest(f"{TEXT} #{first.hashtag.upper()}")]
        tide.mute(first.hashtag)
        tide.merge(third.hashtag, second.hashtag)
        found = tide.suggest(TEXT)
        assert len(found) == 10
        assert found[0].hashtag == third.hashtag
        assert found[0].score == pytest.approx(second.score + third.score, rel=2e-3)
        assert not {first.hashtag, second.hashtag} & {s.hashtag for s in found}
        tide.learn([text_of(*row) for row in Topics(1).rows(60, 2, [FREE])])
        tide.refresh()
        assert tide.suggest(TEXT)[0].hashtag == f"tag{FREE}"


def test_topics_are_the_planted_ones(tide, folder):
    found = tagtide_json("topics", "-n", TOPICS, "--top", 8, cwd=folder)
    assert sorted(sorted(topics_of(topic["hashtags"])) for topic in found) == [[t] for t in range(TOPICS)]
    for topic in found:
        own = words_of(*topics_of(topic["hashtags"])).tolist()
        assert len(topic["words"]) == 8
        assert set(topic["words"]) <= set(map(word_name, own))
    assert [topic["uses"] for topic in found] == sorted((topic["uses"] for topic in found), reverse=True)
    assert len(tide.topics(1000)) == FREE - 1


@pytest.mark.parametrize("objective", ["default", "paper"])
def test_a_dimension_is_a_topic_of_the_hashtags_that_weigh_most_on_it(tmp_path, objective):
    with learned(tmp_path / "tagtide.db", objective=objective) as tide:
        vectors = tide.vectors()
        leaders = [[vectors.names[row] for row in np.argsort(-axis)[:3]] for axis in vectors.matrix.T]
        assert [topic.hashtags in leaders for topic in tide.topics(4, 3, "dimension")] == [True] * 4
        assert tide.topics(3)
        assert tide.vectors("post").matrix.shape == (1002, 24)


@pytest.mark.parametrize("kind", ["hashtag", "word", "post"])
def test_gensim_loads_the_export(tide, folder, kind):
    tagtide("export", "vectors", "--kind", kind, "-o", kind, cwd=folder)
    loaded, vectors = KeyedVectors.load_word2vec_format(folder / kind), tide.vectors(kind)
    np.testing.assert_allclose(loaded.vectors, vectors.matrix, atol=1e-6)
    if kind == "post":
        assert loaded.index_to_key == ["0#1", *map(str, range(1, 1000)), "a%20b%25", "0#1002"]
    else:
        assert loaded.index_to_key == vectors.names
        assert (np.diff(vectors.uses) <= 0).all()
    if kind == "hashtag":
        assert topics_of(name for name, _ in loaded.most_similar("tag1")) == {0}


def test_a_store_with_no_model_says_so_and_spoils_no_earlier_export(tmp_path):
    package.open(tmp_path / "tagtide.db").close()
    (tmp_path / "out").write_text("earlier")
    assert "no model yet" in tagtide("export", "vectors", "-o", "out", cwd=tmp_path, expect=1).stderr
    assert (tmp_path / "out").read_text() == "earlier"


def test_a_model_with_no_hashtags_has_no_suggestions_or_topics(tmp_path):
    with package.open(tmp_path / "tagtide.db") as tide:
        tide.learn([f"{TEXT} {word_name(i)}" for i in range(5)])
        tide.refresh()
        assert (
            tide.suggest(TEXT) == tide.suggest_many([]) == tide.topics() == tide.topics(by="dimension") == []
        )
        assert list(tide.vector_lines()) == ["0 128\n"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda tide: tide.suggest(TEXT, 0),
        lambda tide: tide.suggest(TEXT, 10**9),
        lambda tide: tide.topics(0),
        lambda tide: tide.topics(by="colour"),
        lambda tide: tide.vectors("author"),
    ],
)
def test_wrong_arguments_are_refused(tide, ask):
    with pytest.raises(package.TagtideError):
        ask(tide)

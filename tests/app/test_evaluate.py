import json
import re
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

from support.corpora import planted_records, write_records
from tagtide.app.cli import build
from tagtide.batch.evaluation import evaluate
from tagtide.batch.loading import load
from tagtide.batch.runs import Measured, Run
from tagtide.model.errors import TagtideError
from tagtide.stream.formats.options import ReadOptions


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TAGTIDE_DATA", raising=False)
    monkeypatch.setattr("tagtide.app.cli.evaluate.start_logging", lambda: None)
    monkeypatch.setattr("tagtide.batch.experiments.suggestion.REFRESHES", 5)
    write_records(tmp_path / "posts.jsonl", planted_records(300))


def tagtide(*arguments):
    result = CliRunner().invoke(build(arguments[0]), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def results(tmp_path):
    return json.loads((tmp_path / "tagtide-report/results.json").read_text())


def elements(tmp_path):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed((tmp_path / "tagtide-report/report.html").read_text("utf-8"))
    return found


def test_both_commands_fill_one_self_contained_report(tmp_path):
    output = tagtide(
        "evaluate", "embeddings", "posts.jsonl", "--method", "tagtide,sparse-rows", "--seeds", "1"
    )
    assert re.search(r"Twin test\nmethod +recall.*\ntagtide +[01]\.\d{3}", output)
    tagtide(
        "evaluate", "concepts", "posts.jsonl", "--method", "tagtide", "--method", "look-up", "--seeds", "2"
    )
    tables = results(tmp_path)["summary"]["posts"]
    assert set(tables) == {
        *("twins", "hashtag clustering", "post clustering", "coherence", "suggestion", "replay", "ablation"),
        *("text clustering", "pseudo-words"),
    }
    assert "tagtide without word-word" in tables["ablation"]
    assert tables["text clustering"]["look-up"]["NMI"]["seeds"] == 2
    assert tables["replay"]["tagtide"]["recall"]["mean"] > 0.8
    sources = [attributes["src"] for _, attributes in elements(tmp_path) if "src" in attributes]
    assert len(sources) == len(tables) and all(source.startswith("data:image/svg") for source in sources)


def test_a_corpus_without_labels_skips_what_needs_them(tmp_path):
    write_records(tmp_path / "bare.jsonl", [{"text": record["text"]} for record in planted_records(100)])
    assert "no texts have labels" in tagtide("evaluate", "concepts", "bare.jsonl", "--method", "lda")
    arguments = ("bare.jsonl", "--method", "word2vec", "--seeds", "1", "--json")
    assert set(json.loads(tagtide("evaluate", "embeddings", *arguments))["summary"]["bare"]) == {
        "twins",
        "coherence",
    }


def test_a_files_name_stays_text_in_the_report(tmp_path):
    write_records(tmp_path / "<script>$x^.jsonl", planted_records(50))
    tagtide("evaluate", "concepts", "<script>$x^.jsonl", "--method", "bag-of-words")
    assert "script" not in [tag for tag, _ in elements(tmp_path)]
    assert "&lt;script&gt;$x^" in (tmp_path / "tagtide-report/report.html").read_text("utf-8")


def test_results_of_a_file_that_has_since_changed_are_not_mixed_in(tmp_path):
    tagtide("evaluate", "concepts", "posts.jsonl", "--method", "bag-of-words", "--seeds", "1")
    write_records(tmp_path / "posts.jsonl", planted_records(50))
    tagtide("evaluate", "concepts", "posts.jsonl", "--method", "bag-of-all-words", "--seeds", "1")
    assert [row["method"] for row in results(tmp_path)["rows"]] == ["bag-of-all-words"]


def test_files_are_one_corpus_when_asked(tmp_path):
    write_records(tmp_path / "more.jsonl", planted_records(50, seed=1))
    tagtide("evaluate", "concepts", "posts.jsonl", "more.jsonl", "--together", "--method", "bag-of-words")
    assert [facts["posts"] for facts in results(tmp_path)["corpora"].values()] == [350]


def test_an_interrupted_evaluation_keeps_its_finished_runs_with_their_spread(tmp_path):
    def measure(corpus, seed):
        if seed == 3:
            raise KeyboardInterrupt
        return [Measured("twins", {"recall": seed})]

    corpus = load("posts", [tmp_path / "posts.jsonl"], ReadOptions())
    with pytest.raises(KeyboardInterrupt):
        evaluate(
            [Run("twins", "m", seed, measure) for seed in range(4)], [corpus], tmp_path / "tagtide-report"
        )
    assert results(tmp_path)["summary"]["posts"]["twins"]["m"]["recall"] == {"mean": 1, "sd": 1, "seeds": 3}
    assert "1.000 ±1.000" in (tmp_path / "tagtide-report/report.html").read_text("utf-8")


def test_another_programs_results_are_left_alone(tmp_path):
    (tmp_path / "results.json").write_text("{}")
    with pytest.raises(TagtideError, match="not an evaluation's"):
        tagtide("evaluate", "concepts", "posts.jsonl", "--report", ".")
    assert (tmp_path / "results.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("evaluate", "embeddings", "posts.jsonl", "--method", "glove"), "choose from tagtide"),
        (
            ("evaluate", "embeddings", "posts.jsonl", "--method", "nmf", "--experiment", "replay"),
            "takes part",
        ),
        (("evaluate", "embeddings", "missing.jsonl"), "missing.jsonl"),
        (("evaluate", "concepts", "trec"), "tagtide datasets trec"),
        (("datasets", "imdb"), "choose from congress"),
        (("datasets", "trec", "--origin", "."), "has no records"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(TagtideError, match=message):
        tagtide(*arguments)


def test_datasets_are_listed_with_the_state_of_their_copies(tmp_path):
    (tmp_path / "tagtide-data/labelled").mkdir(parents=True)
    (tmp_path / "tagtide-data/labelled/trec.jsonl.gz").write_bytes(b"")
    copies = {entry["name"]: entry["copy"] for entry in json.loads(tagtide("datasets", "--json"))}
    assert (len(copies), copies["trec"], copies["congress"]) == (7, "present", "absent")
    with pytest.raises(TagtideError, match="tagtide datasets trec"):
        tagtide("datasets", "--verify")

"""The main job through the command line: replay a file, then ask."""

import gzip
import itertools
import json
import shutil
import sqlite3
from contextlib import closing
from importlib.resources import files

import jsonschema
import pytest

from support.commands import json_lines, tagtide, tagtide_json
from support.postgres import free_port
from support.recount import recount
from support.workers import Fleet, append, until
from tagtide.app.synthetic import TOPICS, synthetic_posts
from tagtide.model.records import Post

RECORDS = [*synthetic_posts(range(1200), "space"), {"id": "rare", "text": "A guitar, once #OnlyOnce"}]
BAD_LINES = '{"id": "7", "text": \nnull\n'


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replayed")
    content = json_lines(RECORDS[:600]) + BAD_LINES + json_lines(RECORDS[600:] + RECORDS[:5])
    (folder / "posts.jsonl.gz").write_bytes(gzip.compress(content.encode()))
    tagtide("replay", "posts.jsonl.gz", "--out", "enriched.jsonl", cwd=folder)
    return folder


@pytest.fixture
def copy(replayed, tmp_path):
    return shutil.copytree(replayed, tmp_path / "copy")


def test_status_counts_posts_duplicates_and_rejects(replayed):
    status = tagtide_json("status", cwd=replayed)
    assert [status[name] for name in ("posts", "duplicates", "rejected", "model_version")] == [1201, 5, 2, 1]
    assert (status["model_batches_behind"], status["undelivered"]) == (0, 0)
    shown = tagtide("status", cwd=replayed).stdout
    assert "1,201" in shown and "posts.jsonl.gz  read to its end" in shown and "{" not in shown


def test_neighbours_are_of_the_same_topic_and_the_same_in_plain_sql(replayed):
    found = tagtide_json("neighbors", "#BAKING", "-k", 5, cwd=replayed)
    assert {entry["hashtag"] for entry in found} <= {tag.lower() for tag in TOPICS["baking"].hashtags[1:]}
    with closing(sqlite3.connect(replayed / "tagtide.db")) as plain:
        rows = plain.execute(
            "SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = 'baking' ORDER BY rank"
        )
        assert rows.fetchall()[:5] == [(entry["hashtag"], entry["score"]) for entry in found]
    assert f"#{found[0]['hashtag']}" in tagtide("neighbors", "baking", cwd=replayed).stdout


def test_exported_counts_are_those_of_the_posts(replayed):
    expected = recount([Post(record["id"], record["text"]) for record in RECORDS])
    for relation in ("hashtag", "hashtag-post", "sppmi"):
        header, *lines = tagtide("export", "counts", "--relation", relation, cwd=replayed).stdout.splitlines()
        rows = [line.split("\t") for line in lines]
        assert len(header.split("\t")) == len(rows[0])
        assert [(*row[:-1], round(float(row[-1]), 9)) for row in rows] == expected[relation]


def test_the_output_follows_its_schema_and_holds_every_post_once(replayed, copy):
    schema = json.loads(files("tagtide.stream").joinpath("enriched.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    records = list(map(json.loads, (replayed / "enriched.jsonl").read_text("utf-8").splitlines()))
    assert [record["id"] for record in records] == [record["id"] for record in RECORDS]
    last = records[-1]
    assert (last["hashtags"], last["terms"][0]["term"]) == (["onlyonce"], "guitar")
    assert last["terms"][0]["concept"] in [entry["concept"] for entry in last["concepts"]]

    assert "forgot 1 stored post" in tagtide("forget", "rare", "never-seen", cwd=copy).stdout
    removal = json.loads(tagtide("replay", "-", "--out", "-", cwd=copy).stdout)
    assert (removal["op"], removal["key"]) == ("delete", last["key"])
    assert b"A guitar, once" not in (copy / "tagtide.db").read_bytes()
    for record in [*records[::20], last, removal]:
        validator.validate(record)
    assert not validator.is_valid({name: value for name, value in last.items() if name != "concepts"})


def test_replaying_again_changes_no_count(replayed, copy):
    tagtide("replay", "posts.jsonl.gz", cwd=copy)
    export = ("export", "counts", "--relation", "word-word")
    assert tagtide(*export, cwd=copy).stdout == tagtide(*export, cwd=replayed).stdout
    assert "every count agrees" in tagtide("check", cwd=copy).stdout


def test_rejected_records_are_listed_and_can_be_retried_with_other_options(tmp_path):
    lines = json_lines([{"id": "1", "text": "#fine"}, {"id": "2", "blurb": "#mended \x1b[2J"}]) + "{broken\n"
    tagtide("replay", "-", stdin=lines, cwd=tmp_path)
    listed = tagtide_json("rejected", cwd=tmp_path)
    assert [entry["position"].rpartition(":")[2] for entry in listed] == ["2", "3"]
    assert all(entry["reason"] for entry in listed)
    retried = tagtide_json("rejected", "--retry", "--text-field", "blurb", cwd=tmp_path)
    assert (retried["posts"], retried["rejected"]) == (1, 1)
    assert "1 of 1 rejected" in tagtide("rejected", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "absent.jsonl"], "absent.jsonl"),
        (["status", "--db", "posts.jsonl.gz"], "not a tagtide store"),
        (["neighbors", "nba", "--db", "absent.db"], "there is no store at absent.db"),
        (["neighbors", "bakng"], "never been seen; close spellings: #baking"),
        (["neighbors", "onlyonce"], "too rare"),
        (["run", "posts.jsonl.gz", "--refresh-every", "soon"], "not a duration"),
        (["run", f"kafka://127.0.0.1:{free_port()}/posts"], "127.0.0.1"),
        (
            ["export", "counts", "--relation", "hashtag", "-o", "absent/counts.tsv"],
            "there is no folder absent",
        ),
    ],
    ids=["file", "foreign", "store", "unknown", "rare", "duration", "broker", "output"],
)
def test_a_mistake_gets_one_clear_line(replayed, arguments, message):
    done = tagtide(*arguments, cwd=replayed, expect=1)
    assert (len(done.stderr.splitlines()), done.stdout) == (1, "")
    assert message in done.stderr
    assert not (replayed / "absent.db").exists()


@pytest.mark.parametrize(
    "words",
    [
        "replay absent.jsonl --out enriched.jsonl",
        "replay .",
        "run absent.jsonl",
        "run kafak://127.0.0.1/posts",
        f"run kafka://127.0.0.1:{free_port()}/posts?bootstrap_timeout_ms=300",
        "run mastodon",
        "forward - absent.jsonl",
        "replay - --out absent/out.jsonl",
        "run - --out out.csv",
        "replay - --out kafak://127.0.0.1/posts",
        "replay - --without nothing",
    ],
    ids=[
        "file",
        "folder",
        "followed",
        "scheme",
        "broker",
        "service",
        "topic",
        "out",
        "ending",
        "sink",
        "setting",
    ],
)
def test_a_mistyped_name_creates_nothing(tmp_path, words):
    assert len(tagtide(*words.split(), cwd=tmp_path, expect=1).stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_flag_overrides_a_variable_and_a_variable_the_settings_file(tmp_path):
    (tmp_path / "tagtide.toml").write_text('db = "from-file.db"\nrefresh-every = "1m"\n')
    assert "from-file.db" in tagtide("status", cwd=tmp_path, expect=1).stderr
    variable = {"TAGTIDE_DB": "from-variable.db"}
    assert "from-variable.db" in tagtide("status", cwd=tmp_path, env=variable, expect=1).stderr
    assert (
        "from-flag.db"
        in tagtide("status", "--db", "from-flag.db", cwd=tmp_path, env=variable, expect=1).stderr
    )
    assert "from-file" not in tagtide("status", "--help", cwd=tmp_path).stdout
    (tmp_path / "other.toml").write_text('retian = "7d"\n')
    assert "no setting 'retian'" in tagtide("status", "--config", "other.toml", cwd=tmp_path, expect=1).stderr


def test_the_demo_shows_a_change_of_meaning_and_leaves_the_users_store_alone(tmp_path):
    (tmp_path / "tagtide.db").write_text("mine")
    for _ in range(2):
        shown = tagtide("demo", cwd=tmp_path, env={"TAGTIDE_DB": "tagtide.db"}).stdout
        assert "synthetic" in shown
        rows = [line.split()[1:] for line in shown.splitlines() if line.startswith("  #mercury")]
        for row, topic in zip(rows, ("space", "music"), strict=True):
            assert set(row) <= {f"#{tag.lower()}" for tag in TOPICS[topic].hashtags}
        assert "apple (technology company)" in shown
        assert "apple (fruit)" in shown
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("tagtide.db", "mine")]


def test_a_running_daemon_takes_up_an_imported_knowledge_base(tmp_path):
    feed, out = tmp_path / "posts.jsonl", tmp_path / "out.jsonl"
    (tmp_path / "mine.csv").write_text("term,concept\nzorblat,houseplant\n")
    feed.touch()
    numbers = itertools.count()

    def senses_of_a_new_post():
        number = next(numbers)
        append(feed, [json.dumps({"id": number, "text": "My zorblat needs more light"}).encode()])
        until(lambda: out.exists() and out.read_text().count("\n") > number)
        return {
            term["term"]: term["concept"] for term in json.loads(out.read_text().splitlines()[-1])["terms"]
        }

    with Fleet(tmp_path) as fleet:
        fleet.run(feed, "tagtide.db", "--out", out)
        assert "zorblat" not in senses_of_a_new_post()
        tagtide("kb", "import", "mine.csv", cwd=tmp_path)
        until(lambda: senses_of_a_new_post().get("zorblat") == "houseplant", patience=30)

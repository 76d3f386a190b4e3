"""What a newcomer tries: second runs, slips, exports and --help."""

import bz2
import gzip
import lzma
import re
import shutil

import numba
import pytest
import zstandard

import tagtide as library
from support.commands import json_lines, tagtide, tagtide_json
from tagtide.app.cli import console
from tagtide.app.synthetic import synthetic_posts
from tagtide.stream.daemon import Progress


def write_posts(path, numbers):
    path.write_text(json_lines(post | {"author": None} for post in synthetic_posts(numbers, "space")))


def stored_settings(folder):
    with library.open(folder / "tagtide.db") as tide:
        assert tide.vectors().matrix.shape[1] == tide.embedding.dimensions
        return tide.embedding.dimensions, tide.embedding.min_count, tide.status().model["warm"]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replayed")
    write_posts(folder / "a.jsonl", range(300))
    write_posts(folder / "b.jsonl", range(300, 400))
    said = tagtide("replay", "a.jsonl", "--dimensions", 16, "--min-count", 5, cwd=folder).stderr
    assert "afresh" not in said and "already" not in said
    return folder


@pytest.fixture
def copy(replayed, tmp_path):
    return shutil.copytree(replayed, tmp_path / "copy")


@pytest.mark.parametrize("words", ["replay b.jsonl", "run b.jsonl --until-end"])
def test_settings_that_are_not_given_are_the_stored_models(copy, words):
    assert "afresh" not in tagtide(*words.split(), cwd=copy).stderr
    assert stored_settings(copy) == (16, 5, True)


def test_a_given_setting_refits_and_says_so_even_if_it_is_the_default(copy):
    assert "version 1" in tagtide("refresh", cwd=copy).stderr
    said = tagtide("refresh", cwd=copy, env={"TAGTIDE_MIN_COUNT": "3"}).stderr
    assert "afresh, with min-count 3 (was 5)\n" in said
    assert stored_settings(copy) == (16, 3, False)
    (copy / "tagtide.toml").write_text('dimensions = 128\nwithout = ["word-word"]')
    assert "dimensions 128 (was 16), without word-word (was none)" in tagtide("refresh", cwd=copy).stderr
    assert "with without none (was word-word)" in tagtide("refresh", "--without", "", cwd=copy).stderr


def test_python_keeps_the_stored_settings_but_for_those_given(copy):
    with library.open(copy / "tagtide.db") as tide:
        tide.replay(copy / "b.jsonl")
        assert tide.refresh() == 2
        with library.open(copy / "tagtide.db", embedding={"dimensions": 8}) as other:
            assert other.refresh() == 3
        assert tide.refresh() == 3
    assert stored_settings(copy) == (8, 5, False)
    with pytest.raises(library.TagtideError, match="no embedding setting 'size'"):
        library.open(copy / "tagtide.db", embedding={"size": 8})


def test_a_retry_in_the_right_encoding_ends_with_each_post_once(tmp_path):
    (tmp_path / "a.csv").write_bytes("id,text\n1,plain #a\n2,café #a\n".encode("cp1252"))
    assert "1 posts, 1 rejected" in tagtide("replay", "a.csv", cwd=tmp_path).stderr
    tagtide("replay", "a.csv", "--encoding", "cp1252", cwd=tmp_path)
    tagtide("rejected", "--retry", "--encoding", "cp1252", cwd=tmp_path)
    status = tagtide_json("status", cwd=tmp_path)
    assert (status["posts"], status["rejected"]) == (2, 0)


def test_a_second_replay_says_why_it_gives_nothing(copy):
    tagtide("replay", "a.jsonl", cwd=copy)  # the copy is another file
    said = tagtide("replay", "a.jsonl", "--out", "out.jsonl", cwd=copy).stderr
    assert "a.jsonl was already read" in said and "tagtide export posts" in said
    assert "compiling" not in said
    write_posts(copy / "a.jsonl", range(310))
    said = tagtide("replay", "a.jsonl", "--out", "out.jsonl", cwd=copy).stderr
    assert "already" not in said and "export" not in said


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("run a.jsonl --until-end --out ./a.jsonl", 1, "read back as input"),
        ("run . --until-end --out new.jsonl", 1, "read back as input"),
        ("export vectors -o v.bin", 1, "written as text"),
        ("export vectors -o v.zip", 1, ".gz"),
        ("export posts -o p.parquet.gz", 1, "compressed already"),
        ("demo --save a.jsonl", 1, "there already"),
        ("compare 2020", 1, "one period"),
        ("neighbors", 2, "A shell drops"),
        ("expand", 2, "A shell drops"),
    ],
)
def test_a_slip_is_explained_and_changes_no_file(replayed, words, status, message):
    before = {path: path.read_bytes() for path in replayed.iterdir()}
    assert message in tagtide(*words.split(), cwd=replayed, expect=status).stderr
    assert {path: path.read_bytes() for path in replayed.iterdir()} == before


def test_an_empty_store_says_so(tmp_path):
    with library.open(tmp_path / "tagtide.db") as tide, pytest.raises(library.TagtideError, match="is empty"):
        tide.sppmi("bread")


@pytest.mark.parametrize(
    ("words", "name", "opener"),
    [
        ("vectors", "v.txt.gz", gzip.open),
        ("counts --relation hashtag", "c.tsv.bz2", bz2.open),
        ("graph", "g.gexf.xz", lzma.open),
        ("posts", "p.csv.zst", zstandard.open),
    ],
)
def test_an_export_is_compressed_as_its_name_says(copy, words, name, opener):
    done = tagtide("export", *words.split(), "-o", name, cwd=copy)
    assert re.fullmatch(f"wrote .* to {name}\n", done.stderr) and not done.stdout
    plain = tagtide("export", *words.split(), cwd=copy)
    with opener(copy / name, "rt", encoding="utf-8") as file:
        assert (file.read(), "") == (plain.stdout, plain.stderr)


def test_a_tracking_list_has_no_column_for_absent_authors(replayed):
    shown = tagtide("expand", "baking", cwd=replayed).stdout
    assert "texts" in shown and "authors" not in shown


def test_help_is_grouped_and_shows_no_python_types(tmp_path):
    shown = "".join(
        tagtide(*words.split(), "--help", cwd=tmp_path).stdout
        for words in ("", "replay", "neighbors", "export")
    )
    assert "Learn from posts" in shown and "replay [OPTIONS] FILE... " in shown
    assert not re.search(r"<bool>|<list|\{|default: \(", shown)


def test_progress_claims_no_share_before_anything_is_stored():
    assert console._notes(Progress(share=1.0), 0) == "0 a second, no model yet"
    assert "40% read" in console._notes(Progress(share=0.4, batches=1), 0)


def test_compilation_is_announced_once(monkeypatch):
    def kernel():
        return 1

    said, kernel.__module__ = [], "tagtide.model.kernel"
    monkeypatch.setattr(console.log, "info", said.append)
    with console.noting_compilation():
        assert numba.njit(kernel)() + numba.njit(kernel)() == 2
    assert len(said) == 1 and "compiling" in said[0]


def test_a_waiting_hashtag_names_the_command(tmp_path):
    with library.open(tmp_path / "tagtide.db") as tide:
        tide.learn(["bread #new", "butter #new", "honey #new"])
        with pytest.raises(library.PendingHashtag, match="tagtide refresh"):
            tide.neighbors("new")

import csv
import io
import json
import subprocess
import sys

import msgspec
import pytest

import tagtide
from tagtide.app.cli import main


@pytest.fixture
def run(on_sqlite, monkeypatch, capfd):
    def run(words, db=on_sqlite.store.name):
        monkeypatch.setattr(sys, "argv", ["tagtide", *words.split(), "--db", str(db)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capfd.readouterr().out

    return run


QUESTIONS = {
    "neighbors soccer --why --apart": (lambda t: t.explain_neighbors("soccer", apart=True), "#football"),
    "neighbors mercury --since 2021 -k 3": (lambda t: t.neighbors("mercury", 3, since="2021"), "#vinyl"),
    "hashtag covid19": (lambda t: t.overview("covid19"), "#COVID19"),
    "words recipe --until 2019": (lambda t: t.related_words("recipe", until="2019"), "pastries"),
    "examples giveaway": (lambda t: t.example_posts("giveaway"), "follow prize winner"),
    "volume tbt --step month": (lambda t: t.volume("tbt", "month"), "2021-06"),
    "search comet crater": (lambda t: t.search_hashtags("comet crater"), "#nasa"),
    "search --posts comet": (lambda t: t.search_posts("comet"), "comet"),
    "search --concept planet --posts": (lambda t: t.posts_by_concept("planet"), ""),
    "search --concept planet": (lambda t: t.hashtags_by_concept("planet"), ""),
    "complete co": (lambda t: t.complete("co"), "#concert"),
    "sppmi cherry": (lambda t: t.sppmi("cherry"), "pastries"),
    "map": (lambda t: t.hashtag_map(), "#nasa"),
    "variants": (lambda t: t.variants(), "#covid_19"),
    "trends --at 2020-03-14 --window 7d": (lambda t: t.trends(at="2020-03-14", window="7d"), "(yearly)"),
    "compare 2019 2021": (lambda t: t.movers("2019", "2021"), "#airfryer"),
    "compare mercury 2019 2021": (lambda t: t.compare("mercury", "2019", "2021"), "Its meaning moved"),
    "compare giveaway": (lambda t: t.compare("giveaway"), "too few"),
    "expand tesla model3 --not crypto doge -k 2": (
        lambda t: t.expand(["tesla", "model3"], 2, unwanted=["crypto", "doge"]),
        "#tesla (seed)",
    ),
}


@pytest.mark.parametrize("words", QUESTIONS)
def test_a_command_answers_as_python_does(run, on_sqlite, words):
    ask, shown = QUESTIONS[words]
    assert json.loads(run(f"{words} --json")) == json.loads(msgspec.json.encode(ask(on_sqlite)))
    assert shown in run(words)


def test_a_hashtag_with_one_period_is_told_to_take_two(run):
    for period in ("2021", "2019..2021", "yesterday"):
        assert "`tagtide compare TAG 2019 2021`" in run(f"compare mercury {period}")
    assert "put the earlier time first" in run("compare 2020..2019 2021")
    assert "#mercury in 2020.." in run("compare mercury ..2019 2020..")


@pytest.mark.parametrize("unwanted", ["--not crypto doge", "--not=crypto --not doge", "--not crypto,doge"])
def test_every_word_after_not_is_unwanted(run, unwanted):
    assert run(f"expand tesla {unwanted} -k 1 --rule").endswith(") -#crypto -#doge\n")


def test_a_tracking_list_as_csv(run, on_sqlite):
    rows = list(csv.DictReader(io.StringIO(run("expand nasa --csv").removeprefix("\ufeff"))))
    expected = on_sqlite.expand("nasa").hashtags
    assert [(r["hashtag"], int(r["authors"])) for r in rows] == [
        (t.hashtag, t.campaign.authors) for t in expected
    ]


def test_merge_and_mute(run, tmp_path):
    db = tmp_path / "tagtide.db"
    tagtide.open(db).close()
    assert "#b  counts as #a" in run("merge a b c", db)
    assert "is muted" in run("mute x y", db)
    run("merge --undo b", db)
    assert json.loads(run("mute --undo y --json", db)) == {"merged": {"c": "a"}, "muted": ["x"]}


def test_exports(run, records, tmp_path):
    assert run("export graph -k 3").count("<node ") == 3
    assert len(run("export posts").splitlines()) == len(records) + 1
    assert "name one with -o" in run("export posts --format parquet")
    run(f"export projector -k 4 -o {tmp_path}")
    assert len((tmp_path / "vectors.tsv").read_text().splitlines()) == 4


def test_a_post_cannot_steer_the_terminal(run, tmp_path):
    with tagtide.open(tmp_path / "tagtide.db") as tide:
        tide.learn({"text": "\x1b[2Jgone #jazz", "author": "\x1b[31m"})
    shown = run("examples jazz", tmp_path / "tagtide.db")
    assert "gone" in shown and "\x1b" not in shown


def test_plain_neighbours_import_no_numpy(on_sqlite):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "tagtide",
        "neighbors",
        "nasa",
        "--db",
        on_sqlite.store.name,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "#orbit" in done.stdout and "sqlalchemy" in done.stderr and "numpy" not in done.stderr

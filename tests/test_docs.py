"""The manual is run, not just read."""

import os
import re
import runpy
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.commands import tagtide, tagtide_json
from support.kafka import open_cluster
from support.services import Jetstream
from support.workers import Fleet, until

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found


def readme_commands(*start):
    commands = [shlex.split(line) for block in blocks("README.md", "sh") for line in block.splitlines()]
    found = [command for command in commands if tuple(command[: len(start)]) == start]
    assert found
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for _, *arguments in readme_commands("tagtide", "demo") + readme_commands("tagtide", "replay"):
        tagtide(*arguments, cwd=folder)
    return folder


def test_the_readmes_questions_are_answered(folder):
    for _, *arguments in readme_commands("tagtide"):
        if arguments[0] not in ("demo", "replay", "run", "export"):
            assert tagtide(*arguments, cwd=folder).stdout.strip(), arguments


def test_gensim_loads_the_readmes_export(folder):
    pytest.importorskip("gensim")
    [(_, *export)] = readme_commands("tagtide", "export")
    tagtide(*export, cwd=folder)
    [line] = re.findall(r"`(KeyedVectors.*?)`", (ROOT / "README.md").read_text("utf-8"))
    script = f"from gensim.models import KeyedVectors; {line}['baking']"
    tagtide("-c", script, cwd=folder, program=[sys.executable])


def test_the_readmes_daemons_run_against_local_servers(tmp_path):
    live, kafka_to_kafka = (command[1:] for command in readme_commands("tagtide", "run"))
    with Jetstream(2) as bluesky, Fleet(tmp_path) as fleet:
        local = {"bluesky": bluesky.spec(), "8130": "0"}
        worker = fleet.start(live[0], local[live[1]], *(local.get(word, word) for word in live[2:]))
        worker.logged("reading")
        until(lambda: bluesky._listening)
        bluesky.send(["Hello #world 1"])
        until(lambda: tagtide_json("status", "--db", "live.db", cwd=tmp_path)["posts"] == 1)
        assert worker.stop() == 0
    with open_cluster() as kafka:
        topics = {word: kafka.create_topic() for word in kafka_to_kafka if word.startswith("kafka://")}
        source, out = topics.values()
        kafka.produce(source, [b'{"id": "1", "text": "Hello #world"}'])
        tagtide(
            *(kafka.url(topics[w]) if w in topics else w for w in kafka_to_kafka), "--until-end", cwd=tmp_path
        )
        assert len(kafka.consume(out)) == 1


def test_the_sql_examples_give_rows(folder):
    statements = [line for block in blocks("docs/sql.md", "sql") for line in block.splitlines()]
    with closing(sqlite3.connect(folder / "tagtide.db")) as plain:
        for statement in statements + [command[-1] for command in readme_commands("sqlite3")]:
            assert plain.execute(statement).fetchall(), statement


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(folder, page):
    done = tagtide("-c", "\n".join(blocks(page, "python")), cwd=folder, program=[sys.executable])
    assert re.search(r"recipe|dessert|homemade|foodie|pastry", done.stdout)


def test_the_command_reference_is_current():
    script = runpy.run_path(os.fspath(ROOT / "scripts" / "command_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/command_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]

"""Installed outside the checkout, from a built wheel and from a git URL."""

import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from support.commands import json_lines, tagtide
from tagtide.app.synthetic import TOPICS, synthetic_posts

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project's files as they are now, committed to a repository of their own."""
    copy = tmp_path_factory.mktemp("source") / "tagtide"
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "*.db*")
    shutil.copytree(ROOT, copy, ignore=leftovers)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-qm",
        "Copy",
        cwd=copy,
    )
    return copy


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-build-isolation", cwd=cwd)


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", repository, cwd=folder)
    return next(folder.glob("*.whl"))


def installed_files(folder):
    package = folder / "tagtide"
    return {path.relative_to(folder): path.read_bytes() for path in package.rglob("*") if path.is_file()}


def test_a_git_url_installs_the_same_files_as_the_wheel(repository, wheel, tmp_path):
    pip("install", "--no-compile", "--target", "from-git", f"git+{repository.as_uri()}", cwd=tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "from-wheel")
    files = installed_files(tmp_path / "from-git")
    assert files == installed_files(tmp_path / "from-wheel")
    assert Path("tagtide/stream/enriched.schema.json") in files
    assert not [path for path in files if "tests" in path.parts]


def test_the_installed_wheel_replays_and_answers(wheel, tmp_path):
    pip("install", "--target", "site", wheel, cwd=tmp_path)
    work = tmp_path / "work"
    work.mkdir()
    (work / "stream.py").write_text("raise SystemExit('a user file shadowed part of tagtide')")
    (work / "posts.jsonl").write_text(json_lines(synthetic_posts(range(500), "space")))
    # Without `site`, the dependencies are found but the editable checkout is not.
    path = {"PYTHONPATH": f"{work}:{tmp_path / 'site'}:{sysconfig.get_path('purelib')}"}
    settings = {"cwd": work, "env": path, "program": (sys.executable, "-S", tmp_path / "site/bin/tagtide")}

    tagtide("replay", "posts.jsonl", **settings)
    nearest = json.loads(tagtide("neighbors", "tech", "--json", **settings).stdout)[0]["hashtag"]
    assert nearest in [tag.lower() for tag in TOPICS["tech"].hashtags]
    terms = json.loads(tagtide("concepts", "A new guitar", "--json", **settings).stdout)["terms"]
    assert [term["term"] for term in terms] == ["guitar"]

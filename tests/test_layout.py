"""The shape of the project: its packages, the directions of its imports and its docstring examples."""

import ast
import doctest
import importlib
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import tagtide

ROOT = Path(__file__).parent.parent
LAYERS = ["model", "state", "stream", "batch", "app"]
"""Each may import those before it."""
SOURCES = sorted(path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))


def imports(path):
    """The dotted name of everything that a file imports, ours without the leading `tagtide.`."""
    for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*path.parts[: -node.level]] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def importers(libraries, layers):
    return [
        f"{path} imports {name}"
        for path in SOURCES
        for name in imports(path)
        if path.parts[0] in layers and name.split(".")[0] in libraries
    ]


def test_every_package_is_listed_for_installation():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {"tagtide"} | {".".join(["tagtide", *path.parent.parts]) for path in SOURCES}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it_and_relatively(layer):
    assert importers({"tagtide", *LAYERS[LAYERS.index(layer) + 1 :]}, [layer]) == []


def test_the_model_has_no_network_or_clock():
    assert importers({"time", "socket", "httpx", "urllib", "kafka"}, ["model"]) == []


def test_only_the_state_layer_speaks_sql():
    found = importers({"sqlalchemy", "sqlite3", "psycopg"}, [layer for layer in LAYERS if layer != "state"])
    assert [line for line in found if not line.endswith((".Connection", ".Row", ".Table"))] == []


def test_every_public_name_can_be_imported():
    assert {"open", "Tagtide", "TagtideError"} <= set(dir(tagtide))
    assert all(getattr(tagtide, name).__name__ == name for name in dir(tagtide))


def test_asking_for_neighbours_does_not_import_numpy(store):
    script = (
        "import atexit, sys, tagtide.app.cli as cli; atexit.register(lambda: print(*sys.modules)); cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "neighbors", "nba", "--db", store.name], capture_output=True, text=True
    )
    assert "the store is empty" in done.stderr
    assert not {"numpy", "numba", "alembic", "fastapi"} & set(done.stdout.split())


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if ">>> " in (ROOT / path).read_text("utf-8")], ids=str
)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(["tagtide", *path.with_suffix("").parts]))
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)

import os
import shutil

import pytest

import tagtide
from support.serving import served
from tagtide.app.synthetic import synthetic_posts

LIGHT = tagtide.EmbeddingSettings(dimensions=32, effort=0.3)

CHROMIUM_FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    """The path of a store with a model, in which #mercury changes its meaning and a story breaks."""
    path = tmp_path_factory.mktemp("learned") / "tagtide.db"
    with tagtide.open(path, embedding=LIGHT) as tide:
        tide.learn(synthetic_posts(range(0, 4000, 5), "space"))
        tide.learn(synthetic_posts(range(4000, 10_000, 5), "music"))
        tide.learn(
            [
                {"text": text, "created_at": "2024-03-10"}
                for text in ("A guitar, once #OnlyOnce", "An almond tart #Bake_Off", "A pear tart #Bake_Off")
            ]
        )
        tide.refresh()
    return path


@pytest.fixture
def tide(learned, tmp_path):
    """A copy of that store, free to change."""
    with tagtide.open(shutil.copy(learned, tmp_path), embedding=LIGHT) as opened:
        yield opened


@pytest.fixture
def client(tide):
    with served(tide, refresh_seconds=None) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        refuse = pytest.fail if os.environ.get("TAGTIDE_TEST_REQUIRE_BROWSER") else pytest.skip
        refuse("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)

import pytest

import tagtide
from support.storyline import storyline


@pytest.fixture(scope="session")
def records():
    return storyline()


def _told(location, records):
    with tagtide.open(location) as tide:
        tide.learn(records)
        tide.refresh()
        yield tide


@pytest.fixture(scope="session")
def on_sqlite(tmp_path_factory, records):
    yield from _told(tmp_path_factory.mktemp("storyline") / "tagtide.db", records)


@pytest.fixture(scope="session")
def on_postgresql(postgres, records):
    yield from _told(postgres.new_database(), records)


@pytest.fixture(params=["on_sqlite", "on_postgresql"])
def tide(request):
    """The storyline on each database. Merges and mutes last for one test."""
    told = request.getfixturevalue(request.param)
    yield told
    left = told.curation()
    told.unmerge(*left.merged)
    told.unmute(*left.muted)


@pytest.fixture
def fresh(new_location):
    """An empty store on each database."""
    with tagtide.open(new_location()) as tide:
        yield tide

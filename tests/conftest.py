import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.postgres import Postgres
from tagtide.state.store import Store

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data."""
    folder = os.environ.get("TAGTIDE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TAGTIDE_DATA does not name the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of the tests' own."""
    if not Postgres.installed():
        refuse = pytest.fail if os.environ.get("TAGTIDE_TEST_REQUIRE_POSTGRES") else pytest.skip
        refuse("PostgreSQL's server programs are not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_location(request, tmp_path_factory):
    """Makes locations for empty stores. A test that uses it runs on both databases."""
    if request.param == "sqlite":
        return lambda: str(tmp_path_factory.mktemp("store") / "tagtide.db")
    return request.getfixturevalue("postgres").new_database


@pytest.fixture
def any_store(new_location):
    """An empty store, once on each database."""
    with Store(new_location()) as opened:
        yield opened


@pytest.fixture
def store(tmp_path):
    """An empty SQLite store."""
    with Store(tmp_path / "tagtide.db") as opened:
        yield opened

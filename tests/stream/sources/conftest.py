import pytest

from support.kafka import MockCluster, open_cluster
from support.sources import Keeper


@pytest.fixture
def kafka():
    with open_cluster() as cluster:
        yield cluster


@pytest.fixture
def broker():
    """Always the mock: these tests break it."""
    with MockCluster() as cluster:
        yield cluster


@pytest.fixture
def keeper(caplog):
    caplog.set_level("DEBUG")
    with Keeper() as keeper:
        yield keeper

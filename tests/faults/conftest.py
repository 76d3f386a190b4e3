import pytest

from support.workers import Fleet, append, post_lines, status_of, until
from tagtide.state.store import Store


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as started:
        yield started


@pytest.fixture(scope="session")
def lines():
    return post_lines(1500)


@pytest.fixture(scope="session")
def clean(lines, tmp_path_factory):
    """The counts of `lines`."""
    with Fleet(tmp_path_factory.mktemp("clean")) as started:
        return started.clean_replay(lines)


@pytest.fixture
def feed(tmp_path, lines):
    """A file that holds the first third of the posts, for a worker to follow."""
    append(tmp_path / "posts.jsonl", lines[:500])
    return tmp_path / "posts.jsonl"


@pytest.fixture
def shared_store(postgres):
    with Store(postgres.new_database()) as opened:
        yield opened


@pytest.fixture
def reaches():
    """Waits until a store's status has these figures."""

    def wait(store, **figures):
        def has_them():
            status = status_of(store)
            return (
                status and all(getattr(status, name) == value for name, value in figures.items()) and status
            )

        return until(has_them, str(figures))

    return wait

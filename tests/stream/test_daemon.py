"""The loop reads one batch ahead of its commit. No fault between the two may lose or repeat a record."""

from contextlib import closing

import pytest

from support.recount import query
from tagtide.model.errors import TagtideError, Unavailable
from tagtide.model.records import Move, Post
from tagtide.state.commit import commit
from tagtide.state.positions import stored_position
from tagtide.stream import daemon
from tagtide.stream.pipeline import Pipeline
from tagtide.stream.schedule import TimedSchedule
from tagtide.stream.settings import DaemonSettings
from tagtide.stream.sources.source import Reading

POSTS = [Post(str(number), f"a dog #tag{number}") for number in range(5)]


def _move(at):
    return Move("log", str(at) if at else None, str(at + 1))


class Log:
    """One post a reading. `mishaps` happen once each, just after the source has moved past that post."""

    name = "log"

    def __init__(self, store, mishaps=()):
        self._store, self._mishaps = store, dict(mishaps)
        self.acknowledged = []
        self.rewind()

    def read(self, limit, wait):
        if (at := self._next) == len(POSTS):
            return None
        self._next += 1
        self._mishaps.pop(at, lambda: None)()
        return Reading([POSTS[at]], [_move(at)])

    def acknowledge(self, moves):
        self.acknowledged += [int(move.after) for move in moves]

    def rewind(self):
        self._next = int(stored_position(self._store, "log") or 0)


def _run(store, source):
    with closing(TimedSchedule(store, None, None)) as schedule:
        return daemon.Daemon(source, Pipeline(store), schedule, DaemonSettings()).run()


def _stored(store):
    assert query(store, "SELECT duplicates FROM head") == [(0,)]
    return [int(number) for (number,) in query(store, "SELECT id FROM posts ORDER BY number")]


def _raising(error):
    def fail():
        raise error

    return fail


def _at_commit(monkeypatch, at, before=lambda: None, after=lambda: None):
    pending = {_move(at)}

    def staged(store, batch, moves, *rest):
        if moves[0] not in pending:
            return commit(store, batch, moves, *rest)
        pending.clear()
        before()
        outcome = commit(store, batch, moves, *rest)
        after()
        return outcome

    monkeypatch.setattr(daemon, "commit", staged)


@pytest.mark.parametrize("at", [0, 2, 4])
def test_an_outage_in_the_middle_of_a_reading_loses_nothing(store, at):
    assert _run(store, Log(store, {at: _raising(Unavailable("the store is away"))}))
    assert _stored(store) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("at", [0, 2, 4])
def test_after_another_worker_moved_on_it_reads_on_from_there(store, monkeypatch, at):
    _at_commit(monkeypatch, at, before=lambda: Pipeline(store).ingest([POSTS[at]], [_move(at)]))
    source = Log(store)
    assert _run(store, source)
    assert _stored(store) == [0, 1, 2, 3, 4]
    assert source.acknowledged == [number for number in range(1, 6) if number != at + 1]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_commit_whose_answer_is_lost_counts_once(store, monkeypatch, moment):
    _at_commit(monkeypatch, 2, **{moment: _raising(Unavailable("the connection broke"))})
    assert _run(store, Log(store))
    assert _stored(store) == [0, 1, 2, 3, 4]


def test_nothing_is_committed_after_a_commit_that_failed_for_good(store, monkeypatch):
    _at_commit(monkeypatch, 2, before=_raising(TagtideError("the store is damaged")))
    source = Log(store)
    with pytest.raises(TagtideError, match="damaged"):
        _run(store, source)
    assert (_stored(store), source.acknowledged) == ([0, 1], [1, 2])


def test_what_was_read_before_a_source_failed_is_committed(store):
    with pytest.raises(TagtideError, match="cut short"):
        _run(store, Log(store, {3: _raising(TagtideError("the file is cut short"))}))
    assert _stored(store) == [0, 1, 2]

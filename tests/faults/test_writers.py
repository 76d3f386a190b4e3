"""Several writers on one store, one of them frozen, and stopping cleanly."""

import json
import signal
import socket
import time

import psycopg
import pytest

from support.kafka import QUICK_GROUP, open_cluster
from support.workers import append, counts_of, ids_in, status_of, until
from tagtide.model.errors import Unavailable
from tagtide.state import stalls
from tagtide.state.leases import Lease
from tagtide.state.store import lock_head


def test_a_frozen_worker_that_wakes_commits_nothing_twice(fleet, shared_store, lines, clean, reaches):
    """It freezes inside its transaction, and so loses the head's lock, its leases and its partitions."""
    with open_cluster() as kafka, psycopg.connect(shared_store.location, autocommit=True) as watcher:
        topic = kafka.create_topic()
        url = kafka.url(topic, **QUICK_GROUP)
        frozen = fleet.run(url, shared_store.location, refresh="1h")
        kafka.produce(topic, lines[:500])
        reaches(shared_store, posts=500)
        with watcher.transaction():
            watcher.execute("LOCK TABLE hashtag_posts")  # stops the worker halfway through a commit
            kafka.produce(topic, lines[500:])
            waiting = (
                "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'hashtag_posts'::regclass"
            )
            until(lambda: watcher.execute(waiting).fetchone()[0])
            frozen.freeze()
        other = fleet.run(url, shared_store.location, refresh="1h")
        reaches(shared_store, posts=len(lines))
        other.logged("now refreshes the model")
        frozen.thaw()
        frozen.logged("another reader has moved the position")
        frozen.logged("no longer refreshes the model")
        assert frozen.metrics()["posts_total"] == 500
        assert frozen.stop() == other.stop() == 0
    assert status_of(shared_store).duplicates == 0
    assert counts_of(shared_store.location) == clean


def test_a_writer_that_freezes_while_it_receives_a_result_is_ended(shared_store, monkeypatch):
    """PostgreSQL does not take such a session for idle."""
    monkeypatch.setattr(stalls, "FROZEN_WRITER_SECONDS", 1)
    with (
        psycopg.connect(shared_store.location, application_name="tagtide") as frozen,
        psycopg.connect(shared_store.location, application_name="psql") as bystander,
    ):
        bystander.execute("INSERT INTO leases VALUES ('mine', '', 0)")
        frozen.execute("SELECT * FROM head FOR UPDATE")
        frozen.pgconn.send_query(b"SELECT repeat('x', 1000) FROM generate_series(1, 100000)")
        with pytest.raises(Unavailable, match="lock timeout"), shared_store.write() as connection:
            lock_head(connection)
        with shared_store.write() as connection:
            assert lock_head(connection).batch == 0
        bystander.commit()
        frozen.close()


def test_a_second_writer_on_sqlite_shares_the_work(fleet, store, feed, lines, clean, reaches):
    out = fleet.folder / "out.jsonl"
    both = [fleet.run(feed, store.name, "--out", out, "--batch-size", 50, refresh="200ms") for _ in range(2)]
    for worker in both:
        worker.logged("reading")
    append(feed, lines[500:])
    reaches(store, posts=len(lines), undelivered=0, model_batches_behind=0)
    assert sum(worker.metrics()["refresh_leader"] for worker in both) == 1
    assert [worker.stop() for worker in both] == [0, 0]
    assert counts_of(store.name) == clean
    written = [json.loads(line)["id"] for line in out.read_bytes().splitlines()]
    assert written == [json.loads(line)["id"] for line in lines]
    assert not list(fleet.folder.glob("*.lock"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_the_daemon_with_its_output_delivered(fleet, store, feed, lines, number):
    append(feed, lines[500:])
    out = fleet.folder / "out.jsonl"
    worker = fleet.run(feed, store.name, "--out", out, "--batch-size", 1)
    until(lambda: status_of(store).posts)
    assert worker.stop(number) == 0
    status = status_of(store)
    assert status.posts < len(lines) and status.undelivered == 0
    assert ids_in(out.read_bytes().splitlines()) == ids_in(lines[: status.posts])
    assert worker.log.splitlines()[-1].endswith(f"stopped: {status.posts:,} posts")


def test_a_port_that_is_taken_is_named(fleet, store, feed):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        worker = fleet.run(feed, store.name, "--metrics", taken.getsockname()[1])
        assert worker.wait() == 1
    assert worker.log.splitlines()[-1].endswith("(Address already in use): give --metrics another address")


def test_a_lease_has_one_holder_until_it_is_released(any_store):
    first, second, unrelated = Lease(any_store, "job"), Lease(any_store, "job"), Lease(any_store, "other")
    assert [first.hold(), second.hold(), unrelated.hold(), first.hold()] == [True, False, True, True]
    second.release()
    assert not second.hold()
    first.release()
    assert [second.hold(), first.hold()] == [True, False]
    second.release()
    unrelated.release()


def test_a_lease_that_is_not_renewed_passes_on(shared_store):
    first, second = Lease(shared_store, "job", 0.1), Lease(shared_store, "job")
    assert first.hold()
    time.sleep(0.15)
    assert [second.hold(), first.hold()] == [True, False]

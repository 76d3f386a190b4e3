"""Something that the daemon needs goes away and comes back."""

import json
import subprocess
from functools import partial

import pytest

from support.kafka import MockCluster
from support.postgres import free_port
from support.processes import fresh
from support.workers import append, counts_of, ids_in, status_of, until


def test_the_database_goes_away_and_returns(fleet, postgres, shared_store, feed, lines, clean, reaches):
    out, secret = fleet.folder / "out.jsonl", shared_store.location.replace("tagtide@", "tagtide:hunter2@")
    worker = fleet.run(feed, secret, "--out", out, "--log-format", "json")
    reaches(shared_store, posts=500)
    assert worker.get("/readyz") == (200, "ready\n")
    postgres.stop()
    try:
        append(feed, lines[500:])
        worker.logged("ingestion is unavailable .cannot use the store postgresql://127.0.0.1")
        status, reason = worker.get("/readyz")
        assert (status, worker.get("/healthz")[0]) == (503, 200)
        assert worker.metrics().items() >= {"store_up": 0, "held_up": 1, "posts_total": 500}.items()
    finally:
        postgres.start()
    reaches(shared_store, posts=len(lines), undelivered=0)
    until(lambda: worker.get("/readyz")[0] == 200)
    assert counts_of(secret) == clean
    assert ids_in(out.read_bytes().splitlines()) == ids_in(lines)

    postgres.stop()
    try:
        append(feed, lines[:10])
        until(lambda: worker.metrics()["held_up"])
        assert worker.stop() == 0
    finally:
        postgres.start()
    assert "hunter2" not in worker.log + reason
    assert {json.loads(line)["level"] for line in worker.log.splitlines()} == {"info", "warning"}


def test_the_broker_goes_away_and_returns(fleet, store, lines, clean, reaches):
    with MockCluster() as kafka:
        source, target = kafka.create_topic(), kafka.create_topic()
        kafka.produce(source, lines[:500])
        worker = fleet.run(kafka.url(source), store.name, "--out", kafka.url(target))
        reaches(store, posts=500)
        kafka.stop()
        worker.logged(f"{source} is unavailable")
        assert worker.get("/healthz")[0] == 200
        kafka.start()
        kafka.produce(source, lines[500:])
        reaches(store, posts=len(lines), undelivered=0)
        until(lambda: worker.metrics()["lag_messages"] == 0)
        assert ids_in(value for _, value in kafka.consume(target)) == ids_in(lines)
        assert worker.stop() == 0
    assert counts_of(store.name) == clean


def test_the_disk_fills(fleet, store, feed, lines, clean, reaches):
    out = fleet.folder / "out.jsonl"
    worker = fleet.run(feed, store.name, "--out", out, "--batch-size", 200)
    reaches(store, posts=500, undelivered=0)
    worker.limit_files(out.stat().st_size + 1000)
    append(feed, lines[500:])
    worker.logged(f"ingestion is unavailable .cannot use the store {store.name}")
    assert status_of(store).posts < len(lines)
    assert worker.get("/readyz")[0] == 503
    worker.limit_files()
    reaches(store, posts=len(lines), undelivered=0)
    assert worker.stop() == 0
    assert counts_of(store.name) == clean
    assert ids_in(out.read_bytes().splitlines()) == ids_in(lines)


def test_a_sink_that_is_down_holds_ingestion_back(fleet, store, feed, lines, clean, reaches):
    out = fleet.folder / "volume" / "out.jsonl"
    out.parent.mkdir()
    small_outbox = {"stream.delivery.MAX_WAITING": 250}
    worker = fleet.run(feed, store.name, "--out", out, "--batch-size", 100, constants=small_outbox)
    reaches(store, posts=500, undelivered=0)
    away = out.parent.rename(fleet.folder / "unmounted")
    append(feed, lines[500:])
    worker.logged("waiting for .*out.jsonl to take")
    assert (
        250 < worker.metrics()["store_outbox_messages"] == status_of(store).posts - 500 <= 450
    )  # two batches more
    assert (worker.get("/readyz")[0], worker.get("/healthz")[0]) == (503, 200)
    assert worker.stop() == 0
    assert "the output is kept for the next run" in worker.log

    away.rename(out.parent)
    assert fleet.run(feed, store.name, "--out", out, "--until-end").wait() == 0
    written = [json.loads(line)["id"] for line in out.read_bytes().splitlines()]
    assert written == [json.loads(line)["id"] for line in lines]
    assert counts_of(store.name) == clean


def test_a_closed_pipe_stops_the_daemon_and_keeps_the_output(fleet, store, feed):
    worker = fleet.run(feed, store.name, "--out", "-", launch=partial(fresh, stdout=subprocess.PIPE))
    worker.process.stdout.close()
    assert worker.wait() == 1
    assert worker.log.splitlines()[-1] == "tagtide: cannot write to standard output: Broken pipe"
    assert status_of(store).undelivered == 500


@pytest.mark.parametrize("wrong", ["store", "broker"])
def test_an_unreachable_server_at_the_start_gets_one_line_without_its_password(fleet, store, feed, wrong):
    nowhere = f"127.0.0.1:{free_port()}"
    login = "security_protocol=SASL_PLAINTEXT&sasl_mechanism=PLAIN&sasl_plain_username=ann"
    if wrong == "store":
        worker = fleet.run(feed, f"postgresql://ann@{nowhere}/tags?password=hunter2")
    else:
        url = f"kafka://{nowhere}/posts?{login}&sasl_plain_password=hunter2&bootstrap_timeout_ms=500"
        worker = fleet.run(url, store.name)
    assert worker.wait() == 1
    [line] = worker.log.splitlines()
    assert nowhere in line and "hunter2" not in line

"""A refresh fails or hangs, and the work of refreshing moves between processes."""

import os
import re
import signal
import time

import psutil
import pytest

from support.kafka import QUICK_GROUP, open_cluster
from support.processes import fresh
from support.workers import LIGHT_MODEL, append, counts_of, status_of, until
from tagtide.state.store import Store


def test_a_refresh_that_crashes_leaves_the_last_model_and_ingestion(fleet, store, feed, lines, reaches):
    worker = fleet.run(feed, store.name, refresh="200ms")
    good = reaches(store, posts=500, model_batches_behind=0).model_version
    (fleet.folder / "refresh-crashes").touch()
    append(feed, lines[500:1000])
    worker.logged("refresh failed: staged")
    append(feed, lines[1000:])
    assert reaches(store, posts=len(lines)).model_version == good > 0
    figures = worker.metrics()
    assert figures["refresh_failures_total"] > 0 and figures["model_batches_behind"] > 0
    (fleet.folder / "refresh-crashes").unlink()
    assert reaches(store, model_batches_behind=0).model_version == good + 1
    assert worker.stop(signal.SIGINT) == 0


def training_process(worker):
    [child] = until(psutil.Process(worker.process.pid).children)
    return child


@pytest.mark.parametrize("hanging", [True, False], ids=["in a refresh", "between refreshes"])
def test_a_killed_training_process_is_replaced(fleet, store, feed, lines, reaches, hanging):
    worker = fleet.run(feed, store.name, refresh="200ms")
    good = reaches(store, posts=500, model_batches_behind=0).model_version
    assert worker.metrics()["training_process_resident_memory_bytes"] > 50e6
    if hanging:
        (fleet.folder / "refresh-began").unlink()
        (fleet.folder / "refresh-hangs").touch()
        append(feed, lines[500:1000])
        until((fleet.folder / "refresh-began").exists)
    training_process(worker).kill()
    worker.logged("refresh failed: the training process was killed")
    (fleet.folder / "refresh-hangs").unlink(missing_ok=True)
    append(feed, lines[500:])
    status = reaches(store, posts=len(lines), model_batches_behind=0)
    assert status.model_version > good and status.model["warm"]
    assert worker.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_the_training_process_ends_with_its_daemon_and_no_sooner(fleet, shared_store, feed, number):
    (fleet.folder / "refresh-hangs").touch()
    worker = fleet.run(feed, shared_store.location, refresh="200ms")
    until((fleet.folder / "refresh-began").exists)
    child = training_process(worker)
    assert "postgres" not in " ".join(child.cmdline()[1:])
    os.kill(child.pid, signal.SIGTERM)  # as systemd does
    worker.stop(number)  # waits until both have closed their standard error
    assert "failed" not in worker.log and "Traceback" not in worker.log


def test_a_refresh_that_outlasts_the_poll_interval_costs_no_partition(fleet, store, lines, clean, reaches):
    (fleet.folder / "refresh-hangs").touch()
    with open_cluster() as kafka:
        topic = kafka.create_topic()
        kafka.produce(topic, lines[:500])
        url = kafka.url(topic, group_id="slow", max_poll_interval_ms=6000, **QUICK_GROUP)
        worker = fleet.run(url, store.name, refresh="200ms")
        until((fleet.folder / "refresh-began").exists)
        reaches(store, posts=500)
        joins = worker.log.count("this worker has partitions")
        until(lambda: worker.metrics()["store_idle_seconds"] > 7)
        kafka.produce(topic, lines[500:])
        assert reaches(store, posts=len(lines)).model_version == 0
        assert worker.log.count("this worker has partitions") == joins
        assert worker.stop() == 0  # with the refresh still hanging
    assert counts_of(store.name) == clean


def test_the_last_refresh_can_be_interrupted(fleet, store, feed):
    (fleet.folder / "refresh-hangs").touch()
    worker = fleet.run(feed, store.name, "--until-end", refresh="1h", launch=fresh)
    until((fleet.folder / "refresh-began").exists)
    assert worker.stop() == 0
    assert "stopped: 500 posts" in worker.log


def test_refreshing_runs_apart_and_another_process_takes_it_over(fleet, new_location, feed, lines, reaches):
    location, out = new_location(), fleet.folder / "out.jsonl"
    with Store(location) as store:
        ingesting = fleet.run(feed, location, "--out", out)
        command = ("refresh", "--every", "200ms", "--db", location, "--metrics", 0, *LIGHT_MODEL)
        both = [fleet.start(*command) for _ in range(2)]
        first = reaches(store, posts=500, model_batches_behind=0).model_version
        [leader] = until(lambda: [worker for worker in both if worker.metrics()["refresh_leader"]])
        leader.kill()
        both.remove(leader)
        before = both[0].metrics()["refresh_seconds_count"]
        append(feed, lines[500:1000])
        assert reaches(store, posts=1000, model_batches_behind=0).model_version > first
        until(lambda: both[0].metrics()["refresh_seconds_count"] > before)
        rest = iter(lines[1000:])

        def uses_the_model():
            append(feed, [next(rest)])
            time.sleep(0.1)
            return re.search(rb'"model_version":[1-9]', out.read_bytes())

        until(uses_the_model)
        assert ingesting.metrics().items() >= {"refresh_leader": 0, "refresh_seconds_count": 0}.items()
        assert both[0].stop() == ingesting.stop() == 0
        assert status_of(store).undelivered == 0

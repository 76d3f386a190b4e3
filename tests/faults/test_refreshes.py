"""A refresh fails or hangs, and the work of refreshing moves between processes."""

import re
import signal
import time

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

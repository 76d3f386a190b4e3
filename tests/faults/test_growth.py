"""What stays bounded while a store is written to for a long time."""

import json
import threading
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import event

from support.recount import query
from support.workers import append, counts_of, ids_in, status_of, until
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.model.records import Post
from tagtide.state import schema, segments, stalls, versions
from tagtide.state.store import Store
from tagtide.stream import schedule
from tagtide.stream.pipeline import Pipeline
from tagtide.stream.refresh import Refresher
from tagtide.stream.schedule import merge_segments

HOUR, DAY = 3600, 86_400
SMALL = EmbeddingSettings(dimensions=16, effort=0.05)


def _posts(lines, turn, count):
    """Each turn has hashtags that no other has."""
    chosen = [json.loads(lines[(turn * count + n) % len(lines)])["text"] for n in range(count)]
    return [Post(f"{turn}-{n}", f"{text} #turn{turn}x{n % 10}") for n, text in enumerate(chosen)]


def _rows(store):
    return {name: query(store, f"SELECT count(*) FROM {name}")[0][0] for name in schema.metadata.tables}


def test_disk_use_levels_off_under_retention(store, lines, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 3)
    monkeypatch.setattr(segments, "UNMERGED_BATCHES", 4)
    pipeline, refresher, pages = Pipeline(store), Refresher(store, SMALL), []
    for turn in range(90):  # fifteen days, of which one is retained
        now = 1.7e9 + turn * 4 * HOUR
        pipeline.clock = lambda now=now: now
        pipeline.ingest(_posts(lines, turn, 100), expire_before=now - DAY)
        merge_segments(store)
        if turn % 3 == 0:
            refresher.prepare()()
        pages.append(query(store, "PRAGMA page_count")[0][0])
    assert pages[-1] <= 1.15 * pages[44]
    rows = _rows(store)
    assert rows["posts"] == 700 and rows["tombstones"] <= 700 and rows["batches"] <= 10
    assert counts_of(store.name)["posts"] == 700


def test_versions_and_segments_stay_few_without_retention(store, lines, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 3)
    monkeypatch.setattr(segments, "UNMERGED_BATCHES", 4)
    pipeline, refresher, sizes = Pipeline(store), Refresher(store, SMALL), []
    for turn in range(120):
        pipeline.ingest(
            [Post(f"{turn}-{n}", post.text) for n, post in enumerate(_posts(lines, turn % 4, 30))]
        )
        merge_segments(store)
        if turn % 4 == 3:
            refresher.prepare()()
            sizes.append(query(store, "SELECT sum(length(data)) FROM model_parts")[0][0])
    rows = _rows(store)
    assert rows["posts"] == 3600 and rows["model_versions"] == 3
    assert rows["segments"] <= len(segments.Relation) * (segments._FEWEST_TO_MERGE + 12)
    assert max(sizes[15:]) <= 1.5 * max(sizes[:15])


def test_the_daemons_schedule_merges_in_a_child_process(any_store, lines, monkeypatch):
    monkeypatch.setattr(segments, "UNMERGED_BATCHES", 1)
    monkeypatch.setattr(segments, "_FEWEST_TO_MERGE", 2)
    monkeypatch.setattr(schedule, "_MERGE_SECONDS", 0.1)
    pipeline = Pipeline(any_store)
    for turn in range(6):
        pipeline.ingest(_posts(lines, turn, 50))
    before = counts_of(any_store.location)
    with closing(schedule.TimedSchedule(any_store, SMALL, None)):
        until(lambda: _rows(any_store)["segments"] == 2 * len(segments.Relation))
    assert counts_of(any_store.location) == before


def test_the_log_stays_short_although_somebody_is_always_reading(store, monkeypatch):
    monkeypatch.setattr(stalls, "LOG_BYTES", 1 << 20)
    monkeypatch.setattr(stalls, "_READER_WAIT_MS", 20_000)
    done, sizes = threading.Event(), []

    def read_in_relay():
        """Each snapshot opens before the last one closes."""
        held = None
        while not done.is_set():
            snapshot = store.read()
            snapshot.__enter__().exec_driver_sql("SELECT * FROM head").all()
            if held:
                held.__exit__(None, None, None)
            held = snapshot
            time.sleep(0.01)
        held.__exit__(None, None, None)

    reader = threading.Thread(target=read_in_relay)
    reader.start()
    try:
        for _ in range(40):
            with store.write() as connection:
                connection.exec_driver_sql("REPLACE INTO removals VALUES (1, randomblob(500000))")
            sizes.append(Path(f"{store.name}-wal").stat().st_size)
            time.sleep(0.02)
    finally:
        done.set()
        reader.join()
    assert max(sizes) < 8 << 20  # of 40 MB written


def test_writers_do_not_wait_for_one_long_reader(store, monkeypatch):
    monkeypatch.setattr(stalls, "LOG_BYTES", 1 << 20)
    statements = []
    event.listen(store.writer, "before_cursor_execute", lambda *given: statements.append(given[2]))

    def write():
        with store.write() as connection:
            connection.exec_driver_sql("REPLACE INTO removals VALUES (1, randomblob(500000))")

    with store.read() as snapshot:
        snapshot.exec_driver_sql("SELECT * FROM head").all()
        for _ in range(10):
            write()
    assert "PRAGMA wal_checkpoint(TRUNCATE)" not in statements
    write()
    assert Path(f"{store.name}-wal").stat().st_size < 2 << 20


def test_the_daemon_expires_posts_and_tells_its_sink(fleet, new_location, feed, lines):
    location, out = new_location(), fleet.folder / "out.jsonl"
    with Store(location) as store:
        worker = fleet.run(feed, location, "--retain", "1s", "--out", out)
        until(lambda: status_of(store).expired == 500)
        append(feed, lines[:600])
        until(lambda: status_of(store).expired == 600)
        assert worker.stop() == 0
        status = status_of(store)
    assert (status.posts, status.duplicates, status.hashtags, status.words) == (0, 500, 0, 0)
    assert ids_in(line for line in out.read_bytes().splitlines() if b'"expired"' in line) == ids_in(
        lines[:600]
    )

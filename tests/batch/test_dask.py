"""Work that is spread over two Dask workers gives what one machine gives."""

import json
from collections import Counter

import pytest

from support.cluster import dask_cluster, stay_local
from support.postgres import free_port
from support.recount import query
from support.workers import LIGHT_MODEL, Fleet, append, counts_of, post_lines
from tagtide.batch import cluster, replay
from tagtide.batch.distributed import replaying_on
from tagtide.batch.loading import load
from tagtide.batch.plans import embedding_runs
from tagtide.batch.runs import perform_all
from tagtide.model import portions
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.model.errors import TagtideError
from tagtide.state.store import Store
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.service import Plan

SMALL_BATCHES = {"batch.replay.BATCH_SIZE": 500, "stream.schedule.FIRST_REFRESH_POSTS": 1000}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with dask_cluster(2, tmp_path_factory.mktemp("dask")) as connected:
        yield connected


def _tasks_done(client):
    """By worker and kind."""
    return Counter((task["worker"], task["key"].partition("-")[0]) for task in client.get_task_stream())


def _tweet(number, text, **more):
    return {"id_str": str(number), "text": text, "user": {"id_str": "7"}, "entities": {}} | more


def test_a_replay_on_two_workers_gives_the_counts_of_a_local_one(client, tmp_path):
    lines = post_lines(5000)
    unusual = [
        _tweet(2, "RT @ann: a dog #pets", retweeted_status=_tweet(1, "a dog #pets")),
        [{"id": "a", "text": "two posts #on"}, {"id": "b", "text": "one line #on"}],
        {"op": "delete", "id": json.loads(lines[3])["id"]},
    ]
    append(
        tmp_path / "a.jsonl",
        [*lines, b"", b"{broken", *lines[:50], *(json.dumps(u).encode() for u in unusual)],
    )
    (tmp_path / "b.csv").write_text("id,text\n1,a table is parsed where it is read #csv\n")
    client.get_task_stream()
    facts = []
    with Fleet(tmp_path, SMALL_BATCHES) as fleet:
        for name, more in (("local", ()), ("spread", ("--dask", client.scheduler.address))):
            db, out = tmp_path / f"{name}.db", tmp_path / f"{name}.jsonl"
            worker = fleet.start("replay", "a.jsonl", "b.csv", "--db", db, "--out", out, *LIGHT_MODEL, *more)
            assert worker.wait() == 0, worker.log
            with Store(db) as store:
                head = query(store, "SELECT posts, reposts, duplicates, deleted FROM head")
                rejected = query(store, "SELECT position, reason FROM rejected")
            records = [json.loads(line) for line in out.read_bytes().splitlines()]
            assert records[-1]["model_version"] > 0 and records[2000]["concepts"]
            facts.append((counts_of(db), head, rejected, Counter((r["op"], r["key"]) for r in records)))
    assert facts[0] == facts[1]
    assert facts[0][1] == [(5003, 1, 50, 1)] and len(facts[0][2]) == 1
    done = _tasks_done(client)
    assert len({worker for worker, kind in done if kind == "_prepare_remotely"}) == 2
    assert any(kind == "of" for _, kind in done)


def _replay(client, store, path):
    plan = Plan([str(path)], embedding=EmbeddingSettings(dimensions=16, effort=0.05))
    with replaying_on(client.scheduler.address, store, plan) as daemon:
        return daemon.run(), daemon.progress


def test_a_file_that_grew_is_read_on_from_its_position(client, store, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "BATCH_SIZE", 70)
    for part in (post_lines(300)[:200], post_lines(300)[200:]):
        append(tmp_path / "a.jsonl", part)
        ended, progress = _replay(client, store, tmp_path / "a.jsonl")
        assert (ended, progress.posts, progress.duplicates) == (True, len(part), 0)


def test_long_lines_travel_in_smaller_batches(client, store, tmp_path, monkeypatch):
    monkeypatch.setattr(portions, "MOST_CELLS", 10_000)
    pages = [[{"id": f"{page}-{n}", "text": "a dog #pets"} for n in range(100)] for page in range(5)]
    append(tmp_path / "a.jsonl", [json.dumps(page).encode() for page in pages])
    _, progress = _replay(client, store, tmp_path / "a.jsonl")
    assert (progress.posts, progress.batches) == (500, 5)


def test_the_order_of_dates_is_that_of_the_whole_file(client, store, tmp_path):
    dates = ["01/02/2024"] * 1500 + ["25/02/2024"]
    rows = [{"id": str(n), "text": "a dog", "created_at": date} for n, date in enumerate(dates)]
    append(tmp_path / "a.jsonl", [json.dumps(row).encode() for row in rows])
    _replay(client, store, tmp_path / "a.jsonl")
    assert query(store, "SELECT count(*), min(created_at) FROM posts") == [(1501, 1706745600.0)]


def test_a_file_with_no_good_record_fails(client, store, tmp_path):
    append(tmp_path / "a.jsonl", [b'{"id": 1, "colour": "red"}'] * 1500)
    with pytest.raises(TagtideError, match="every record of"):
        _replay(client, store, tmp_path / "a.jsonl")
    assert query(store, "SELECT count(*) FROM rejected") == [(1500,)]


def test_an_evaluation_spreads_its_runs(client, tmp_path):
    append(tmp_path / "a.jsonl", post_lines(1500))
    command = ("evaluate", "embeddings", "a.jsonl", "--experiment", "twins", "--method", "sparse-rows")
    client.get_task_stream()
    with Fleet(tmp_path) as fleet:
        worker = fleet.start(*command, "--seeds", 4, "--report", "spread", "--dask", client.scheduler.address)
        assert worker.wait() == 0, worker.log
    rows = json.loads((tmp_path / "spread" / "results.json").read_bytes())["rows"]
    runs = embedding_runs(range(4), ["twins"], ["sparse-rows"], False)
    local = perform_all(runs, [load("a", [tmp_path / "a.jsonl"], ReadOptions(), None)])
    expected = {result.seed: result.measured[0].figures["recall"] for result in local}
    assert {row["seed"]: row["figures"]["recall"] for row in rows} == pytest.approx(expected, abs=1e-3)
    assert sum(count for (_, kind), count in _tasks_done(client).items() if kind == "perform") == 4


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    stay_local()
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    with (
        pytest.raises(TagtideError, match=f"no Dask scheduler answers at {address}"),
        cluster.connected(address),
    ):
        pass

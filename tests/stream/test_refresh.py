import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import func, select, text

from support.topics import FREE, Feed, Topics, topic_of
from tagtide.model.embedding import training
from tagtide.model.embedding.settings import OBJECTIVES, EmbeddingSettings
from tagtide.model.errors import TagtideError, Unavailable
from tagtide.state import model_tables, schema, versions
from tagtide.state.store import Store
from tagtide.state.vocabulary import names_of
from tagtide.stream.refresh import Refresher

SMALL = EmbeddingSettings(dimensions=16, hashtag_window=64)


def refresh(refresher):
    job = refresher.prepare()
    return job and job()


def lists(store):
    """Every published list, as SQL shows it."""
    found = {}
    with store.read() as connection:
        query = text("SELECT hashtag, neighbor, score FROM hashtag_neighbors ORDER BY hashtag, rank")
        for hashtag, neighbor, score in connection.execute(query):
            found.setdefault(int(hashtag[3:]), []).append((int(neighbor[3:]), float(score)))
    return found


def topics_near(store, hashtag):
    return set(topic_of([other for other, _ in lists(store)[hashtag][:10]]).tolist())


def stored(store):
    """All of the latest version, as bytes."""
    with store.read() as connection:
        tables = dict(versions.load(connection).tables)
    return contents(tables)


def contents(tables):
    found = {}
    for name, table in tables.items():
        for key, column in {"ids": table.ids, **table.columns}.items():
            arrays = [column] if isinstance(column, np.ndarray) else [column.offsets, column.values]
            found[name, key] = [(array.dtype.str, array.shape, array.tobytes()) for array in arrays]
    return found


def test_nothing_new_is_no_job(store):
    refresher, feed = Refresher(store, SMALL), Feed(store)
    assert refresher.prepare() is None
    assert refresher.word_vectors() is None
    feed.add(Topics().rows(1))
    assert refresh(refresher) == 1
    feed.delete(["never seen"])
    assert refresher.prepare() is None


def test_sql_shows_the_models_own_lists_at_every_version(any_store):
    refresher, feed, topics = Refresher(any_store, SMALL), Feed(any_store), Topics()
    ids = feed.add(topics.rows(1200) + topics.rows(3, 0, [FREE]))
    for step in range(4):
        assert refresh(refresher) == step + 1
        embeddings = refresher.embeddings
        with any_store.read() as connection:
            names = {i: int(name[3:]) for i, name in names_of(connection, schema.hashtags).items()}
        hashtags = embeddings.hashtags.ids
        assert lists(any_store) == {
            names[hashtag]: [(names[other], score) for other, score in zip(*row, strict=True) if other]
            for hashtag, *row in zip(hashtags, *embeddings.neighbors(hashtags, 50), strict=True)
        }
        assert stored(any_store) == contents(embeddings.tables)
        assert (FREE in lists(any_store)) == (step == 0)
        feed.add(topics.rows(5))
        feed.delete([ids.pop()])
    assert topics_near(any_store, 1) == {0}


def run(store, settings, restart, meanwhile=False):
    feed, topics, refresher = Feed(store), Topics(), Refresher(store, settings)
    ids = feed.add(topics.rows(700) + topics.rows(50, hashtags=[]))
    for step, posts in enumerate([10, 300, 3, 20]):
        job = refresher.prepare()
        if not meanwhile:
            job()
        feed.add(topics.rows(posts) + topics.rows(2, 1, [FREE + step // 2]))
        feed.delete(ids[step::40])
        if meanwhile:
            job()
        refresher = Refresher(store, settings) if restart else refresher
    refresh(refresher)
    return stored(store), lists(store)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_restart_changes_no_bit(tmp_path, objective):
    settings = replace(SMALL, objective=objective, hashtag_window=12)
    with Store(tmp_path / "a.db") as steady, Store(tmp_path / "b.db") as restarted:
        assert run(steady, settings, restart=False) == run(restarted, settings, restart=True)


@pytest.mark.parametrize("restart", [False, True])
def test_posts_that_come_and_go_during_a_refresh_change_no_bit(tmp_path, restart):
    settings = replace(SMALL, hashtag_window=12, max_waiting=0)
    with Store(tmp_path / "a.db") as quiet, Store(tmp_path / "b.db") as busy:
        assert run(quiet, settings, restart) == run(busy, settings, restart, meanwhile=True)


def test_the_hash_seed_changes_no_bit(tmp_path):
    script = (
        "import runpy, sys; test = runpy.run_path(sys.argv[1]);"
        "test['run'](test['Store'](sys.argv[2]), test['SMALL'], restart=True)"
    )
    found = []
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run([sys.executable, "-c", script, __file__, tmp_path / seed], env=environment, check=True)
        with Store(tmp_path / seed) as store:
            found.append(stored(store))
    assert found[0] == found[1]


def test_the_job_learns_its_snapshot_while_posts_arrive(any_store):
    refresher, feed, topics = Refresher(any_store, SMALL), Feed(any_store), Topics()
    feed.add(topics.rows(300))
    job = refresher.prepare()
    feed.add(topics.rows(5, 2, [FREE]))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(job).result() == 1
    assert FREE not in lists(any_store)
    refresh(refresher)
    assert FREE in lists(any_store)


def test_of_two_workers_one_publishes_and_the_other_carries_on_from_it(any_store):
    first, second = Refresher(any_store, SMALL), Refresher(any_store, SMALL)
    feed, topics = Feed(any_store), Topics()
    feed.add(topics.rows(600))
    refresh(second)
    feed.add(topics.rows(10))
    late = second.prepare()
    feed.add(topics.rows(5, 2, [FREE]))
    assert refresh(first) == 2
    with pytest.raises(Unavailable, match="another worker"):
        late()
    assert stored(any_store) == contents(first.embeddings.tables)
    assert np.array_equal(second.word_vectors().matrix, first.word_vectors().matrix)
    feed.add(topics.rows(10))
    assert refresh(second) == 3
    assert topics_near(any_store, FREE) == {2}


def test_other_settings_start_afresh(store):
    Feed(store).add(Topics().rows(600) + Topics().rows(4, 0, [FREE]))
    refresh(Refresher(store, SMALL))
    assert refresh(Refresher(store, replace(SMALL, dimensions=8, min_count=5))) == 2
    with store.read() as connection:
        assert versions.load_vectors(connection, "hashtag").matrix.shape[1] == 8
        assert not versions.latest(connection).summary["warm"]
    assert FREE not in lists(store)


def spoil(edges, noise, place, vectors, *_):
    vectors[0] = np.nan


def fill_the_disk(*_):
    raise TagtideError("the disk is full")


@pytest.mark.parametrize(
    "fault", [(training, "descend", spoil), (model_tables, "write_manifest", fill_the_disk)]
)
def test_a_failed_refresh_leaves_the_last_good_version_and_no_trace(tmp_path, monkeypatch, fault):
    results = []
    for failing in (False, True):
        with Store(tmp_path / f"{failing}.db") as store:
            refresher, feed, topics = Refresher(store, SMALL), Feed(store), Topics()
            feed.add(topics.rows(500))
            refresh(refresher)
            good = stored(store), lists(store)
            feed.add(topics.rows(50))
            if failing:
                with monkeypatch.context() as patch, pytest.raises(TagtideError):
                    patch.setattr(*fault)
                    refresh(refresher)
                assert (stored(store), lists(store)) == good
            assert refresh(refresher) == 2
            results.append((stored(store), stored_bytes(store)))
    assert results[0] == results[1]


def stored_bytes(store):
    with store.read() as connection:
        return connection.scalar(select(func.sum(func.length(schema.model_parts.c.data))))


def test_old_versions_and_their_parts_stay_bounded(store, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 5)
    monkeypatch.setattr(model_tables, "_CHUNK_BYTES", 20_000)
    refresher, feed, topics = Refresher(store, replace(SMALL, hashtag_window=8)), Feed(store), Topics()
    feed.add(topics.rows(800))
    refresh(refresher)
    first = stored_bytes(store)
    for _ in range(40):
        feed.add(topics.rows(2))
        refresh(refresher)
        assert stored_bytes(store) < 3 * first
    assert stored(store) == contents(refresher.embeddings.tables)
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.model_versions)) == 5


def test_a_hashtag_that_was_forgotten_while_rare_gets_its_vector_from_the_store(any_store):
    refresher, feed, topics = Refresher(any_store, replace(SMALL, max_waiting=0)), Feed(any_store), Topics()
    feed.add(topics.rows(1000))
    for _ in range(3):
        assert FREE not in lists(any_store)
        feed.add(topics.rows(1, 4, [FREE]))
        refresh(refresher)
    assert topics_near(any_store, FREE) == {4}


def test_deleting_a_flood_brings_the_old_meaning_back(store):
    refresher, feed, topics = Refresher(store, SMALL), Feed(store), Topics()
    feed.add(topics.rows(1000) + topics.rows(40, 0, [FREE]))
    refresh(refresher)
    flood = feed.add(topics.rows(200, 3, [FREE]))
    refresh(refresher)
    assert topics_near(store, FREE) == {3}
    feed.delete(flood)
    refresh(refresher)
    assert topics_near(store, FREE) == {0}


def test_a_name_that_was_erased_is_in_no_export(store):
    refresher, feed = Refresher(store, SMALL), Feed(store)
    feed.add(Topics().rows(200))
    ids = feed.add(Topics().rows(3, 0, [FREE]))
    refresh(refresher)
    feed.delete(ids)
    with store.read() as connection:
        vectors = versions.load_vectors(connection, "hashtag")
    assert f"tag{FREE}" not in vectors.names
    assert len(vectors.names) == len(vectors.matrix) == len(refresher.embeddings.hashtags.ids) - 1


def test_a_version_without_lists_leaves_the_old_ones_and_owes_new_ones(store):
    refresher, feed, topics = Refresher(store, SMALL), Feed(store), Topics()
    feed.add(topics.rows(600))
    refresh(refresher)
    before = lists(store)
    feed.add(topics.rows(5, 2, [FREE]))
    assert refresher.prepare(neighbors=False)() == 2
    assert lists(store) == before
    assert refresher.prepare(neighbors=False) is None
    assert refresh(Refresher(store, SMALL)) == 3
    assert topics_near(store, FREE) == {2}

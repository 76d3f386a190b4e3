import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from support.postgres import free_port
from support.recount import query, stored_counts
from tagtide.model.errors import TagtideError, Unavailable
from tagtide.model.records import Post
from tagtide.state import migrations, schema
from tagtide.state.backup import copy_store
from tagtide.state.store import FORMAT, VERSION_TABLE, Store
from tagtide.stream.pipeline import Pipeline


def test_the_migrations_give_the_schema(any_store):
    assert ScriptDirectory(Path(migrations.__file__).parent).get_current_head() == FORMAT
    with any_store.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_workers_that_start_together_make_one_store(new_location):
    location = new_location()

    def open_it(_):
        with Store(location) as store:
            return store.id

    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(open_it, range(3)))) == 1


def test_a_question_makes_no_store(new_location):
    location = new_location()
    with pytest.raises(TagtideError, match="there is no store"):
        Store(location, create=False)
    assert not Path(location).exists()


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (name)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(TagtideError, match="is not a tagtide store"):
            Store(path)
        assert path.read_bytes() == before


def test_a_store_from_a_newer_release_is_refused(new_location):
    location = new_location()
    with Store(location) as store, store.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(TagtideError, match=r"newer release.*upgrade tagtide"):
        Store(location)


def test_a_store_counted_under_other_tokeniser_rules_is_not_written_to(store):
    with store.write() as connection:
        connection.exec_driver_sql("UPDATE head SET text_rules = 0")
    with pytest.raises(TagtideError, match=r"tokeniser rules.*new store"):
        Pipeline(store)


def test_an_unreachable_server_is_named_without_its_password():
    with pytest.raises(Unavailable, match=r"127\.0\.0\.1") as raised:
        Store(f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/tags")
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_reader_keeps_its_snapshot(any_store):
    with any_store.read() as connection:
        before = connection.exec_driver_sql("SELECT posts FROM head").scalar()
        Pipeline(any_store).ingest([Post("1", "#a")])
        assert connection.exec_driver_sql("SELECT count(*) FROM posts").scalar() == before == 0
    assert query(any_store, "SELECT count(*) FROM posts") == [(1,)]


def test_a_backup_holds_what_was_committed_and_overwrites_nothing(store, tmp_path):
    Pipeline(store).ingest([Post("1", "dog river #a #b")])
    counts, target = stored_counts(store), tmp_path / "copy.db"
    with store.write() as unfinished:
        unfinished.exec_driver_sql("UPDATE hashtags SET uses = 7")
        copy_store(store, target)
    with Store(target, create=False) as copy:
        assert stored_counts(copy) == counts
    with pytest.raises(TagtideError, match="exists already"):
        copy_store(store, target)


@pytest.mark.parametrize(
    "location",
    ["postgresql://u:p@hunter2@127.0.0.1/db", "postgresql:/u:hunter2@h/db", "host=h password=hunter2"],
)
def test_a_mistyped_url_is_refused_without_its_password(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TagtideError, match="malformed") as raised:
        Store(location)
    assert "hunter2" not in str(raised.value)
    assert not list(tmp_path.iterdir())

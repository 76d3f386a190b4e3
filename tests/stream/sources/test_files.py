import gzip
import io
import json
import os
import sys
import time
from itertools import islice

import pyarrow
import pyarrow.parquet
import pytest

from support.reading import Positions, ids, json_lines, only, replay, saved, stream, texts
from tagtide.model.errors import TagtideError
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.sources.files import FileSource

MANY = [{"id": str(number), "text": f"post {number}\n{'x' * 100}"} for number in range(3000)]


def numbered(*bounds):
    return list(map(str, range(*bounds)))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def age(path):
    os.utime(path, (time.time() - 3600,) * 2)


def write_many(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.write_table(pyarrow.Table.from_pylist(MANY), path, row_group_size=1100)
    content = {
        ".gz": gzip.compress("\n".join(map(json.dumps, MANY)).encode()),
        ".json": json.dumps(MANY).encode(),
        ".jsonl": b"\n".join(
            json.dumps({"data": MANY[at : at + 500]}).encode() for at in range(0, 3000, 500)
        ),
        ".csv": ("Title\nid,text\n" + "".join(f'{row["id"]},"{row["text"]}"\n' for row in MANY)).encode(),
    }
    return path.write_bytes(content[path.suffix])


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json", "pages.jsonl", "a.csv", "a.parquet"])
def test_a_replay_interrupted_again_and_again_gives_each_record_once(tmp_path, name):
    path, positions, records = tmp_path / name, Positions(), []
    write_many(path)
    while piece := list(islice(stream(path, positions=positions, limit=700), 700)):
        records += piece
    assert ids(records) == numbered(3000)
    assert records == replay(path)


def test_one_page_with_no_line_end_resumes_too(tmp_path):
    path, positions = saved(tmp_path, "a.json", json.dumps({"data": MANY[:5]})), Positions()
    first = list(islice(stream(path, positions=positions, limit=2), 2))
    assert ids(first + replay(path, positions=positions)) == numbered(5)


def test_a_finished_file_gives_only_what_was_added(tmp_path):
    path, positions = saved(tmp_path, "a.jsonl", json_lines(range(3))), Positions()
    assert len(replay(path, positions=positions)) == 3
    assert replay(path, positions=positions) == []
    age(path)
    assert replay(path, positions=positions) == []
    append(path, json_lines([3]))
    assert only(replay(path, positions=positions)).position == f"{path}:4"


def test_a_half_written_line_is_read_again_when_it_is_whole(tmp_path):
    content = json_lines(range(2))
    path, positions = saved(tmp_path, "a.jsonl", content[:-9]), Positions()
    assert ids(replay(path, positions=positions)) == ["0", None]
    append(path, content[-9:])
    assert ids(replay(path, positions=positions)) == ["1"]


@pytest.mark.parametrize("change", [("post 1 ", "tops 1 "), (json_lines([9]), ""), ('{"id"', '{ "id"')])
def test_a_changed_file_is_read_from_its_start(tmp_path, change):
    path, positions = saved(tmp_path, "a.jsonl", json_lines(range(10))), Positions()
    replay(path, positions=positions)
    path.write_text(json_lines(range(10)).replace(*change))
    age(path)
    assert replay(path, positions=positions) == replay(path)


def test_a_file_rotated_between_runs_loses_nothing(tmp_path):
    path, positions = saved(tmp_path, "a.jsonl", json_lines([0])), Positions()
    replay(path, positions=positions)
    append(path, json_lines([1]))
    path.rename(tmp_path / "a.jsonl.1")
    path.write_text(json_lines([2]))
    assert ids(replay(path, positions=positions)) == ["1", "2"]
    assert replay(path, positions=positions) == []


def test_a_wholly_rejected_file_fails_until_an_option_cures_it(tmp_path):
    path, positions, records = saved(tmp_path, "a.jsonl", '{"words": "a"}\n' * 2), Positions(), []
    for _ in range(2):
        with pytest.raises(TagtideError, match=r"every record of .*a\.jsonl was rejected.*--text-field"):
            records.extend(stream(path, positions=positions))
    assert texts(records) == [None, None]
    assert texts(replay(path, positions=positions, text_field="words")) == ["a", "a"]


def test_a_filter_that_leaves_nothing_is_warned_of(tmp_path, caplog):
    assert replay(saved(tmp_path, "a.jsonl", json_lines([1])), languages=("en",)) == []
    assert "--languages" in only(caplog.messages)


def test_a_faulty_file_does_not_keep_the_others_from_being_read(tmp_path):
    paths, records = [saved(tmp_path, "a.csv", "a,b\n1,2\n"), saved(tmp_path, "b.jsonl", json_lines([1]))], []
    with pytest.raises(TagtideError, match=r"a\.csv"):
        records.extend(stream(*paths))
    assert ids(records) == ["1"]


def test_faults_that_show_at_once(tmp_path):
    for path, cause in ((tmp_path / "absent", "absent: no such file"), (tmp_path, "no file of posts")):
        with pytest.raises(TagtideError, match=cause):
            FileSource([path], Positions().get)


def test_a_folder_is_read_in_order_without_its_other_files(tmp_path, caplog):
    (tmp_path / "z").mkdir()
    for name in ("README.txt", "_SUCCESS", ".hidden.jsonl", "direct-messages.js", "tagtide.db"):
        saved(tmp_path, name, json_lines(["private"]))
    for number, name in enumerate(["part-2", "part-10", "tweets.js", "z/a.jsonl.1"]):
        saved(tmp_path, name, json_lines([number]))
    assert ids(replay(tmp_path, tmp_path / "part-2")) == numbered(4)
    assert "passed over 3" in only(caplog.messages)


def test_progress_and_rewind(tmp_path):
    paths, positions = [tmp_path / "a.csv", tmp_path / "b.parquet"], Positions()
    for path in paths:
        write_many(path)
    source = FileSource(paths, positions.get)
    first = source.read(1000, 0)
    positions.commit(source, first)
    lost = source.read(9000, 0)
    source.rewind()
    assert source.read(9000, 0).records == lost.records
    assert 0 < first.progress < lost.progress == 1
    assert source.read(1, 0) is None


class Follower:
    def __init__(self, *paths):
        self.positions = Positions()
        self.source = FileSource(paths, self.positions.get, ReadOptions(), follow=True)

    def now(self):
        return self.positions.commit(self.source, self.source.read(1000, 0))

    def soon(self):
        return next(
            filter(None, (self.positions.commit(self.source, self.source.read(1000, 1)) for _ in range(30)))
        )


@pytest.fixture
def follow():
    followers = []
    yield lambda *paths: followers.append(Follower(*paths)) or followers[-1]
    for follower in followers:
        follower.source.close()


def test_following_waits_for_whole_records(tmp_path, follow):
    path = saved(tmp_path, "a.csv", "")
    follower = follow(path)
    for written, expected in [
        ("", []),
        ("id,te", []),
        ('xt\n1,"a\n', []),
        ('b"\n2,c', ["a\nb"]),
        ("d\n", ["cd"]),
    ]:
        append(path, written)
        assert texts(follower.now()) == expected


def test_a_last_line_without_an_end_is_taken_after_a_silence(tmp_path, follow):
    path = saved(tmp_path, "a.txt", "one\ntwo")
    follower = follow(path)
    assert texts(follower.now()) == ["one"]
    age(path)
    assert [texts(follower.now()), follower.now()] == [["two"], []]


def test_following_through_a_rename(tmp_path, follow):
    path, old = saved(tmp_path, "a.jsonl", json_lines([0])), tmp_path / "old"
    follower = follow(path)
    assert ids(follower.now()) == ["0"]
    path.rename(old)
    append(old, json_lines([1]))
    assert ids(follower.now()) == ["1"]
    path.touch()
    assert follower.now() == []
    append(old, json_lines([2]).strip())
    append(path, json_lines([3]))
    assert ids(follower.now()) == ["2", "3"]
    append(path, json_lines([4]))
    assert ids(follower.now()) == ["4"]


@pytest.mark.parametrize("count", [1, 3, 5])
def test_following_through_a_truncation(tmp_path, follow, count):
    path = saved(tmp_path, "a.jsonl", json_lines(range(3)))
    follower = follow(path)
    assert ids(follower.now()) == numbered(3)
    path.write_text(json_lines(range(3, 3 + count)))
    assert ids(follower.now()) == numbered(3, 3 + count)


def test_following_a_gzip_file_that_is_being_written(tmp_path, follow):
    path = tmp_path / "a.jsonl.gz"
    with gzip.open(path, "wt") as file:
        follower = follow(path)
        for number in range(3):
            file.write(json_lines([number]))
            file.flush()
            assert ids(follower.now()) == [str(number)]
        age(path)
        with pytest.raises(TagtideError, match="cut short"):
            follower.soon()


def test_following_a_folder_takes_new_files_and_survives_a_bad_one(tmp_path, follow, caplog):
    follower = follow(tmp_path)
    assert follower.now() == []
    saved(tmp_path, "a.csv", "a,b\n1,2\n")
    saved(tmp_path, "b.jsonl", json_lines([1]))
    assert ids(follower.soon()) == ["1"]
    assert follower.now() == []
    assert "--text-field" in only(caplog.messages)


def test_standard_input_is_read_like_a_file(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"id;text\n1;a\n2;b"))))
    assert [(post.position, post.text) for post in replay("-")] == [("stdin:2", "a"), ("stdin:3", "b")]


def test_wholly_rejected_standard_input_fails(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"words": "a"}\n')))
    with pytest.raises(TagtideError, match="every record of stdin"):
        replay("-")


def test_a_replay_of_a_slow_pipe_can_be_stopped_and_keeps_its_batches_whole(monkeypatch):
    reading_end, writing_end = os.pipe()
    with os.fdopen(reading_end) as stdin, os.fdopen(writing_end, "w", buffering=1) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        source = FileSource(["-"], Positions().get)
        writer.write(json_lines([0]))
        assert source.read(3, 0).records == []
        writer.write(json_lines([1]))
    assert ids(source.read(3, 30).records) == ["0", "1"]


def test_a_silent_pipe_does_not_block_and_a_rewind_loses_nothing(monkeypatch, follow):
    reading_end, writing_end = os.pipe()
    with os.fdopen(reading_end) as stdin, os.fdopen(writing_end, "w", buffering=1) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        follower = follow("-")
        assert follower.now() == []
        writer.write(json_lines([0]))
        assert ids(follower.soon()) == ["0"]
        writer.write(json_lines([1]))
        assert ids(follower.source.read(10, 30).records) == ["1"]
        follower.source.rewind()
        assert ids(follower.now()) == ["1"]
    assert follower.source.read(10, 30) is None

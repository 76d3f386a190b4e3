import bz2
import gzip
import io
import json
import lzma
import random
import tracemalloc
from datetime import UTC, datetime

import pyarrow
import pyarrow.parquet
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from support.reading import Positions, ids, json_lines, only, replay, saved, stream, texts
from tagtide.model.errors import TagtideError
from tagtide.model.records import Delete, Repost
from tagtide.stream.formats import blocks, unpack
from tagtide.stream.formats.limits import MAX_RECORD_BYTES

TYPED = ['a "[{," #one', "back\\slash\\", "é 😀 }]"]
RECORDS = [{"id": str(number), "text": text} for number, text in enumerate(TYPED)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def parquet(rows, **settings):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file, **settings)
    return file.getvalue()


FORMATS = {
    "JSON Lines": LINES,
    "from Windows": ("\n" + LINES).replace("\n", "\r\n").encode("utf-16"),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "an array a line": f"{json.dumps(RECORDS[:2])}\n[]\n{json.dumps(RECORDS[2:])}\n",
    "indented objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "joined objects": "".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"tweets": RECORDS}, indent=2),
    "strings": json.dumps(TYPED),
    "archive": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": one} for one in RECORDS], indent=2),
    "text": "\n\n".join(TYPED),
    "Parquet": parquet(RECORDS),
}
COMPRESSIONS = [gzip, bz2, lzma, zstandard]


@pytest.mark.parametrize("form", FORMATS)
def test_the_content_tells_the_format(tmp_path, form):
    assert texts(replay(saved(tmp_path, "posts", FORMATS[form]))) == TYPED


@pytest.mark.parametrize(
    "lines",
    [
        ["[VIDEO] watch this", "and this"],
        ["Hello, world", "Yes, please", "No, thanks"],
        ['"Quoted" start', "post, then sleep, then eat", "{braces}"],
        ["#first, a tweet; text", "BZh is no archive"],
    ],
)
def test_texts_that_look_like_other_formats(tmp_path, lines):
    assert texts(replay(saved(tmp_path, "a.txt", "\n".join(lines) + "\n"))) == lines


def test_bad_lines_are_rejected_and_the_file_goes_on(tmp_path):
    content = (
        b'oops\n{"id": "1", "text": "a"}\n{"id":\nnull\n[]\n{"text": "\xff"}\n\n{"id": "2", "text": "b"}'
    )
    records = replay(saved(tmp_path, "posts", content))
    assert ids(records) == [None, "1", None, None, None, None, "2"]
    assert records[-1].position.endswith("posts:8")


def test_an_empty_list_may_open_json_lines(tmp_path):
    assert texts(replay(saved(tmp_path, "posts", '[]\n{"text": "cut\n' + LINES))) == [None, None, *TYPED]


def test_a_bad_element_of_an_array_is_rejected_alone(tmp_path):
    records = replay(saved(tmp_path, "a.json", '[{"text": "a"}, {"text": oops}, null, {"text": "b"},]'))
    assert texts(records) == ["a", None, None, "b"]


@pytest.mark.parametrize("module", COMPRESSIONS)
def test_compressed_files_may_be_joined(tmp_path, module):
    assert texts(replay(saved(tmp_path, "posts", module.compress(LINES.encode()) * 2))) == TYPED * 2


@pytest.mark.parametrize("module", COMPRESSIONS)
def test_a_file_cut_short_keeps_what_was_read_and_fails_every_time(tmp_path, module):
    noise = random.Random(1).randbytes
    content = "".join(
        f'{{"id": {number}, "text": "{noise(300).hex()}"}}\n' for number in range(2000)
    ).encode()
    whole = bz2.compress(content, 1) if module is bz2 else module.compress(content)
    path, positions, records = saved(tmp_path, "a.jsonl", whole[: len(whole) // 2]), Positions(), []
    for _ in range(2):
        with pytest.raises(TagtideError, match="cut short"):
            records.extend(stream(path, positions=positions))
    assert 500 < len(records) < 1100
    path.write_bytes(whole)
    assert ids(records + replay(path, positions=positions)) == list(map(str, range(2000)))


def test_an_array_cut_short(tmp_path):
    records = []
    with pytest.raises(TagtideError, match="record 3: the JSON is cut short"):
        records.extend(stream(saved(tmp_path, "a.json", FORMATS["array"][:-9])))
    assert texts(records) == [*TYPED[:2], None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04rest", "save it as CSV"),
        (random.Random(1).randbytes(2000), "not text"),
        (gzip.compress(LINES.encode())[:10] + b"\xff" * 99, "damaged gzip"),
        (FORMATS["Parquet"][:-20], "cut short"),
        (parquet([{"a": 1, "b": "x"}]), "--text-field"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    with pytest.raises(TagtideError, match=cause):
        replay(saved(tmp_path, "posts", content))


def test_an_empty_file_is_warned_of(tmp_path, caplog):
    assert replay(saved(tmp_path, "a.csv", "")) == []
    assert "no posts" in only(caplog.messages)


def test_an_endless_line_is_rejected_without_being_held(tmp_path):
    megabyte = gzip.compress(b"x" * 2**20)
    content = gzip.compress(json_lines([1]).encode()) + megabyte * 128
    path = saved(tmp_path, "a.jsonl.gz", content + gzip.compress(b"\n" + json_lines([2]).encode()))
    tracemalloc.start()
    try:
        records = replay(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ids(records) == ["1", None, "2"]
    assert "16 MiB" in records[1].reason
    assert records[2].position.endswith(":3")
    assert peak < 4 * MAX_RECORD_BYTES


def test_an_array_may_be_larger_than_a_record_but_its_records_may_not(tmp_path):
    record = json.dumps({"text": "a", "padding": "x" * 2**20})
    array = f"[{','.join([record] * 24)}]"
    assert texts(replay(saved(tmp_path, "a.json", array))) == ["a"] * 24
    with pytest.raises(TagtideError, match="16 MiB"):
        replay(saved(tmp_path, "b.json", f'{{\n"posts": {array}}}'))


def test_parquet_types(tmp_path):
    rows = [{"id": 2**62 + 1, "text": "a\0", "date": datetime(1970, 1, 2, tzinfo=UTC), "n": [1], "x": 1}]
    post = only(replay(saved(tmp_path, "a.parquet", parquet(rows)), pass_through=("n",)))
    assert (post.id, post.text, post.created_at, post.extra) == (
        str(2**62 + 1),
        "a\ufffd",
        86_400,
        {"n": [1]},
    )


def test_parquet_made_from_a_service_s_records(tmp_path):
    tweet = {"id_str": "1", "text": "#a"}
    empty = dict.fromkeys(("id_str", "text", "retweeted_status", "delete"))
    rows = [{**empty, "id_str": "2", "text": "RT", "retweeted_status": tweet}, {"delete": {"status": tweet}}]
    assert list(map(type, replay(saved(tmp_path, "a.parquet", parquet(rows))))) == [Repost, Delete]


@given(
    st.lists(st.text('a"\\[]{},\né', max_size=9), max_size=8), st.sampled_from([None, 1]), st.integers(8, 40)
)
def test_any_array_is_read_back_whatever_the_size_of_a_block(tmp_path, monkeypatch, typed, indent, size):
    for module in (blocks, unpack):
        monkeypatch.setattr(module, "PIECE_BYTES", size)
    content = json.dumps([{"text": text, "x": [{}, [text]]} for text in typed], indent=indent)
    assert texts(replay(saved(tmp_path, "a.json", content))) == typed

import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from support.kafka import MockCluster, open_cluster
from tagtide.model.errors import TagtideError, Unavailable
from tagtide.stream.sinks import open_sink

PRODUCE, MESSAGE_TOO_LARGE, NOT_LEADER = 0, 10, 6


def messages(start, stop):
    return [(f"key {number % 7}", b'{"number": %d}' % number) for number in range(start, stop)]


def lines(start, stop):
    return b"".join(value + b"\n" for _, value in messages(start, stop))


def by_key(pairs):
    return sorted(((os.fsdecode(key), value) for key, value in pairs), key=lambda pair: pair[0])


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        (b"", b""),
        (lines(0, 2), lines(0, 2)),
        (lines(0, 2) + b'{"numb', lines(0, 2)),
        (b"{", b""),
        (lines(0, 2) + b'{"text": "' + b"long" * 100_000 + b"\xe2\x82", lines(0, 2)),
        (lines(0, 2)[:-1], lines(0, 2)),
        (b"somebody's notes", b"somebody's notes\n"),
    ],
    ids=range(7),
)
def test_a_file_is_appended_to_and_loses_only_half_a_record(tmp_path, found, kept):
    path = tmp_path / "out.jsonl"
    path.write_bytes(found)
    with closing(open_sink(str(path))) as sink:
        sink.write(messages(2, 5))
        sink.write([])
    assert path.read_bytes() == kept + lines(2, 5)


def test_a_file_can_be_rotated_and_an_outage_is_unavailable(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    sink = open_sink(str(folder / "out.jsonl"))
    sink.write(messages(0, 3))
    folder.rename(tmp_path / "old")
    with pytest.raises(Unavailable, match="No such file"):
        sink.write(messages(3, 6))
    folder.mkdir()
    sink.write(messages(3, 6))
    assert (folder / "out.jsonl").read_bytes() == lines(3, 6)


def test_writers_that_share_a_file_keep_their_lines_whole(tmp_path):
    def write(start):
        sink = open_sink(str(tmp_path / "out.jsonl"))
        for first in range(start, start + 20_000, 2000):
            sink.write(messages(first, first + 2000))

    threads = [threading.Thread(target=write, args=[start]) for start in (0, 20_000)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted((tmp_path / "out.jsonl").read_bytes().splitlines()) == sorted(lines(0, 40_000).splitlines())


def test_standard_output(capsysbinary):
    with closing(open_sink("-")) as sink:
        sink.write(messages(0, 3))
    assert capsysbinary.readouterr().out == lines(0, 3)


def test_a_pipe_whose_reader_has_gone_is_not_waited_for(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = subprocess.Popen([sys.executable, "-c", f"open({str(pipe)!r}).close()"])
    with closing(open_sink(str(pipe))) as sink, pytest.raises(TagtideError, match="Broken pipe") as error:
        reader.wait(30)
        sink.write(messages(0, 3))
    assert not isinstance(error.value, Unavailable)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("{}/absent/out.jsonl", "No such file"),
        ("{}", "directory"),
        ("{}/o.gz", "plain"),
        ("s3://a:b@c", "s3://: "),
    ],
)
def test_a_target_that_cannot_be_written_is_refused_at_once(tmp_path, target, message):
    with pytest.raises(TagtideError, match=message):
        open_sink(target.format(tmp_path))


@pytest.mark.parametrize("codec", [None, "gzip", "snappy", "lz4", "zstd"])
def test_kafka_has_every_message_in_the_order_of_its_key_when_write_returns(codec):
    with open_cluster() as kafka:
        topic = kafka.create_topic()
        with closing(open_sink(kafka.url(topic, **({"compression_type": codec} if codec else {})))) as sink:
            sink.write(messages(0, 200))
            sink.write(messages(200, 400))
            assert by_key(kafka.consume(topic)) == by_key(messages(0, 400))


def test_kafka_keeps_the_order_through_a_retry():
    with MockCluster() as kafka, closing(open_sink(kafka.url("made-on-first-use", batch_size=300))) as sink:
        kafka.fail_requests(PRODUCE, NOT_LEADER, times=2)
        sink.write(messages(0, 200))
        assert by_key(kafka.consume("made-on-first-use")) == by_key(messages(0, 200))


def test_kafka_is_unavailable_while_down_and_queues_nothing_for_later():
    with MockCluster() as kafka:
        topic = kafka.create_topic()
        with closing(open_sink(kafka.url(topic, request_timeout_ms=1500, bootstrap_timeout_ms=1500))) as sink:
            sink.write(messages(0, 10))
            kafka.stop()
            for _ in range(2):
                with pytest.raises(Unavailable, match=topic):
                    sink.write(messages(10, 20))
            kafka.start()
            sink.write(messages(10, 20))
            assert by_key(kafka.consume(topic)) == by_key(messages(0, 20))


def test_a_message_that_the_topic_refuses_names_the_limit():
    with MockCluster() as kafka, closing(open_sink(kafka.url(kafka.create_topic()))) as sink:
        kafka.fail_requests(PRODUCE, MESSAGE_TOO_LARGE)
        with pytest.raises(Unavailable, match=r"max\.message\.bytes"):
            sink.write(messages(0, 1))
        sink.write(messages(0, 1))

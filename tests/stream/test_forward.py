import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.kafka import MockCluster, open_cluster
from support.services import Mastodon
from support.sources import TOKEN, Keeper, numbered, plain, wait_until
from tagtide.model.errors import TagtideError
from tagtide.model.records import Delete, Post, Rejected
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.forward import forward

PRODUCE, DENIED = 0, 29


def test_the_command_sends_a_file_once_and_then_what_was_added(tmp_path):
    path = tmp_path / "posts.jsonl"
    with open_cluster() as kafka, Keeper() as keeper:
        url = kafka.url(kafka.create_topic())
        program = [sys.executable, "-c", "from tagtide.app.cli import main; main()"]
        for lines in ([*plain(numbered(0, 30)), b"{broken"], plain(numbered(30, 40))):
            with path.open("ab") as file:
                file.write(b"\n".join(lines) + b"\n")
            subprocess.run([*program, "forward", path, url, "--until-end"], cwd=tmp_path, check=True)
        keeper.finish(keeper.open(url, until_end=True))
    assert sorted(keeper.texts) == sorted(numbered(0, 40))
    assert [record.payload for record in keeper.records if isinstance(record, Rejected)] == [b"{broken"]


def test_a_live_post_and_its_delete_arrive_in_order_after_a_failed_write(store, caplog):
    stop = threading.Event()
    with MockCluster() as kafka, Mastodon() as mastodon, Keeper() as keeper, ThreadPoolExecutor() as pool:
        topic = kafka.create_topic()
        kafka.fail_requests(PRODUCE, DENIED)
        url = kafka.url(topic)
        sent = pool.submit(forward, store, [mastodon.spec()], url, ReadOptions(), stop, token=TOKEN)
        try:
            mastodon.wait_for_listener()
            mastodon.send(["post 7"])
            mastodon.send_raw(mastodon.frame(b"7", "delete"))
            wait_until(lambda: len(kafka.consume(topic)) == 2)
        finally:
            stop.set()
        assert sent.result() == 2
        assert {key for key, _ in kafka.consume(topic)} == {b"7"}
        keeper.finish(keeper.open(url, until_end=True))
    assert [type(record) for record in keeper.records] == [Post, Delete]
    assert "forwarding is unavailable" in caplog.text


def test_a_forgotten_topic_does_not_make_a_file_the_target(store, tmp_path):
    with pytest.raises(TagtideError, match="last argument"):
        forward(store, ["a.jsonl"], str(tmp_path / "b.jsonl"), ReadOptions(), threading.Event())

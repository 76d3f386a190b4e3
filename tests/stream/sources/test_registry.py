"""Addresses that are refused before any connection is made."""

import subprocess
import sys

import pytest

from tagtide.model.errors import TagtideError
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.kafka.address import parse_address
from tagtide.stream.sources.registry import open_source, service_of
from tagtide.stream.sources.x import XFeed


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("kafka://host:9092", "HOST:PORT/TOPIC"),
        ("kafka:/host/posts?sasl_plain_password=hunter2", "HOST:PORT/TOPIC"),
        ("kafka://ann:hunter2@host/posts", "SASL_PLAIN_PASSWORD"),
        ("kafka://host/posts?sasl_plain_pasword=hunter2", "did you mean sasl_plain_password"),
        ("kafka://host/posts?sasl_plain_password=a&hunter2", "setting 2 .*%26"),
        ("kafka://host/posts?enable_auto_commit=true", "not one that tagtide takes"),
        ("kafka://host/posts?linger_ms=hunter2", "linger_ms must be a whole number"),
        ("kafka://host/posts?compression_type=hunter2", "one of gzip"),
        ("kafka://host/posts?ssl_cafile=hunter2", "a file that can be read"),
        ("kafka://host/posts?sasl_plain_password=hunter2", "needs sasl_plain_username"),
    ],
)
def test_a_bad_kafka_address_is_explained_but_not_repeated(url, message):
    with pytest.raises(TagtideError, match=message) as error:
        parse_address(url)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("query", "token", "message"),
    [
        ("", None, "TAGTIDE_TOKEN"),
        ("", "hunter2\r\nHeader: 1", "copy it again"),
        ("token=hunter2", "t", "a token goes in TAGTIDE_TOKEN"),
        ("endpoint=https://ann:hunter2@host", "t", "no login"),
        ("silence=nan", "t", "seconds"),
        ("backfill=hunter2", "t", "true or false"),
    ],
)
def test_bad_settings_of_a_service_are_explained_but_not_repeated(query, token, message):
    with pytest.raises(TagtideError, match=message) as error:
        XFeed(query, token)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (["kafak://host/posts?sasl_plain_password=hunter2"], "cannot read from kafak://: "),
        (["posts.jsonl", "kafka://host/posts?sasl_plain_password=hunter2"], "only files"),
        (["mastodon://host"], "no end"),
        ([], "name a source"),
    ],
)
def test_a_source_that_cannot_be_opened(specs, message):
    with pytest.raises(TagtideError, match=message) as error:
        open_source(specs, {}.get, ReadOptions(), until_end=True, token=None, store_id="s", shared=False)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "name", ["-", "./x", "x.jsonl", "bluesky/", "kafka.jsonl", "12:00.jsonl", "what?.csv"]
)
def test_these_are_files(name):
    assert service_of(name) is None


def test_files_need_no_network_library():
    code = "import sys, tagtide.stream.sources.registry, tagtide.stream.sinks; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert not {"kafka", "httpx", "websockets"} & set(modules.split())

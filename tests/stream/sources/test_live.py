"""What is particular to Bluesky, Mastodon and X."""

import json
import socket
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.services import Jetstream, Mastodon, X
from support.sources import TOKEN, numbered, wait_until
from tagtide.model.errors import TagtideError
from tagtide.model.records import Delete, DeleteAuthor, Post, Rejected
from tagtide.stream.sources import live
from tagtide.stream.sources.feed import MAX_EVENT_BYTES, Dropped, backoff
from tagtide.stream.sources.http_stream import split_lines

MINUTE = 60_000_000


@pytest.fixture(params=[1, 2])
def jetstream(request):
    with Jetstream(request.param) as service:
        yield service


@pytest.fixture
def mastodon():
    with Mastodon() as service:
        yield service


@pytest.fixture
def x():
    with X() as service:
        yield service


@pytest.fixture(params=[Mastodon, X])
def service(request):
    with request.param() as service:
        yield service


@pytest.fixture
def waits(monkeypatch):
    """The back-offs that a source chose, none of which it has to sit through."""
    chosen = []
    monkeypatch.setattr(live, "backoff", lambda *arguments: chosen.append(backoff(*arguments)) or 0.01)
    return chosen


def connect(keeper, service, suffix="", **options):
    source = keeper.open(service.spec() + suffix, **options)
    service.wait_for_listener()
    return source


def test_bluesky_deletes_posts_and_accounts(keeper, jetstream):
    source = connect(keeper, jetstream)
    jetstream.send(["post 1"])
    jetstream.delete(1)
    jetstream.send_event("identity", {"did": "did:plc:ann", "handle": "ann.test"})
    jetstream.send_event("account", {"did": "did:plc:ann", "active": False, "status": "deleted"})
    keeper.pump(source, until=lambda: len(keeper.records) >= 3)
    post, delete, account = keeper.records
    assert [type(record) for record in keeper.records] == [Post, Delete, DeleteAuthor]
    assert (delete.id, account.author) == (post.id, post.author)


@pytest.mark.parametrize("refused", [False, True])
def test_bluesky_reports_a_cursor_that_is_too_old(keeper, jetstream, refused):
    keeper.positions["bluesky"] = f"{jetstream.clock - 60 * MINUTE} 1"
    jetstream.refusals = [(400, {}, '{"error": "CursorTooOld"}')] * refused
    source = connect(keeper, jetstream)
    jetstream.send(numbered(0, 3))
    keeper.pump(source, until=lambda: len(keeper.texts) == 3)
    (gap,) = keeper.gaps
    assert "missed 3600.0 s" in gap.reason


def test_bluesky_finds_the_version_of_a_bare_endpoint(keeper, jetstream):
    source = keeper.open(f"bluesky?endpoint={jetstream.endpoint}")
    jetstream.wait_for_listener()
    jetstream.send(["post 1"])
    keeper.pump(source, until=lambda: keeper.texts)
    assert jetstream.requests[-1][0] == Jetstream.PATHS[jetstream.version - 1]


def test_bluesky_takes_no_cursor_from_the_far_future(keeper, jetstream):
    source = connect(keeper, jetstream)
    jetstream.send(["post 1", f"post {10**12}"])
    keeper.pump(source, until=lambda: len(keeper.texts) == 2)
    assert int(keeper.positions["bluesky"].split()[0]) == jetstream.clock + 1000


def test_bluesky_until_end_catches_up_with_the_present(keeper, jetstream):
    keeper.positions["bluesky"] = f"{jetstream.clock} 1"
    jetstream.send([*numbered(0, 5), "post 7200000"])
    keeper.finish(keeper.open(jetstream.spec(), until_end=True))
    assert keeper.texts[:5] == numbered(0, 5)


def test_a_full_queue_holds_the_service_back_and_loses_nothing(keeper, jetstream, monkeypatch):
    monkeypatch.setattr(live, "MAX_WAITING_EVENTS", 20)
    source = connect(keeper, jetstream)
    jetstream.send(numbered(0, 200))
    time.sleep(0.3)
    reading = source.read(1000, 30)
    assert len(reading.records) == 20
    keeper.commit(source, reading)
    keeper.pump(source, until=lambda: len(keeper.texts) == 200)
    assert keeper.texts == numbered(0, 200)


def test_mastodon_edits_and_deletes_name_the_same_post(keeper, mastodon):
    source = connect(keeper, mastodon)
    mastodon.send(["post 7"])
    mastodon.send_raw(b":)\n" + Mastodon.HEARTBEAT + mastodon.frame(b"{}", "announcement"))
    mastodon.send(["edited post 7"], "status.update", edited_at="2024-05-02T00:00:00Z")
    mastodon.send_raw(mastodon.frame(b"7", "delete"))
    keeper.pump(source, until=lambda: len(keeper.records) >= 3)
    post, edit, delete = keeper.records
    assert (edit.id, edit.text, bool(edit.edited_at)) == (post.id, "edited post 7", True)
    assert (type(delete), delete.id, delete.platform) == (Delete, post.alias, post.platform)


def test_mastodon_streams_from_the_host_that_the_server_names(keeper, mastodon):
    with Mastodon() as streaming:
        address = streaming.endpoint.replace("http", "ws")
        mastodon.pages["/api/v2/instance"] = {"configuration": {"urls": {"streaming": address}}}
        keeper.open(mastodon.spec() + "&tag=Café&local=true")
        streaming.wait_for_listener()
    assert streaming.requests[0] == ("/api/v1/streaming/hashtag/local", {"tag": "café"})
    assert mastodon.logins[0] == ("/api/v2/instance", None)


def test_the_language_filter_applies(keeper, mastodon):
    source = connect(keeper, mastodon, languages=("de",))
    mastodon.send(["post 1"], language="en")
    mastodon.send(["post 2"], language="de")
    keeper.pump(source, until=lambda: keeper.texts)
    assert keeper.texts == ["post 2"]


def test_x_asks_for_whole_texts_and_originals(keeper, x):
    source = connect(keeper, x)
    x.send(["cut short 1"], note_tweet={"text": "the whole text"})
    keeper.pump(source, until=lambda: keeper.texts)
    ((_, query),) = x.requests
    assert {"note_tweet", "referenced_tweets", "created_at", "lang"} <= set(query["tweet.fields"].split(","))
    assert query["expansions"] == "referenced_tweets.id"
    assert keeper.texts == ["the whole text"]


@pytest.mark.parametrize(("away", "asked", "gaps"), [(1, "2", 0), (20, "5", 1)])
def test_x_backfills_up_to_five_minutes(keeper, x, away, asked, gaps):
    keeper.positions["x"] = f"{time.time_ns() // 1000 - away * MINUTE} 1"
    source = connect(keeper, x, "&backfill=true")
    x.send(["post 1"])
    keeper.pump(source, until=lambda: keeper.texts)
    assert (x.requests[0][1]["backfill_minutes"], len(keeper.gaps)) == (asked, gaps)


def test_x_says_why_it_hangs_up(keeper, x, caplog):
    source = connect(keeper, x)
    notice = {"errors": [{"title": "operational-disconnect", "detail": "Disconnected upstream."}]}
    x.send_raw(x.frame(json.dumps(notice).encode()))
    keeper.pump(source, until=lambda: keeper.records)
    assert keeper.records == keeper.gaps
    assert "Disconnected upstream." in caplog.text


def test_heartbeats_keep_a_quiet_connection_and_move_its_position(keeper, service):
    source = keeper.open(service.spec(silence=2))
    service.wait_for_listener()
    began = time.time()
    while time.time() - began < 2.5:
        service.send_raw(service.HEARTBEAT)
        keeper.commit(source, source.read(100, 0.1))
    assert (len(service.requests), keeper.records) == (1, [])
    assert int(keeper.positions[source.name].split()[0]) / 1e6 > began + 0.5


def test_half_a_message_from_a_broken_connection_is_left_to_the_gap(keeper, service):
    source = connect(keeper, service)
    service.send_raw(service.frame(b'{"id": "1", "text": "whole"}')[:-9])
    service.drop()
    keeper.pump(source, until=lambda: keeper.records)
    assert keeper.records == keeper.gaps


def test_an_endless_line_is_rejected_and_the_stream_goes_on(keeper, service):
    source = connect(keeper, service)
    service.send_raw(service.frame(b'{"text": "%s"}' % (b"a" * (MAX_EVENT_BYTES + 100))))
    service.send(["post 1"])
    keeper.pump(source, until=lambda: keeper.texts)
    rejected, _ = keeper.records
    assert isinstance(rejected, Rejected)
    assert "larger than the limit" in rejected.reason
    assert len(rejected.payload) < 10_000


def test_refusals_are_waited_out_as_the_service_asks(keeper, service, waits):
    service.refusals = [(503, {}, ""), (503, {}, ""), (429, {}, ""), (429, {"Retry-After": "2000"}, "")]
    connect(keeper, service)
    assert waits == [5, 10, 240, 2000]


def test_the_back_off_follows_the_published_rules():
    def series(status):
        return [backoff(Dropped("", status), attempt) for attempt in (1, 2, 3, 10_000)]

    assert series(None) == [0.25, 0.5, 0.75, 16]
    assert series(500) == [5, 10, 20, 320]
    assert series(429) == [60, 120, 240, 960]


def test_a_wrong_token_is_one_line_that_does_not_show_it(keeper, service, caplog):
    source = keeper.open(service.spec(), token="wr0ng")
    with pytest.raises(TagtideError, match=r"^.*HTTP 401.*TAGTIDE_TOKEN$") as error:
        keeper.pump(source, until=lambda: False)
    assert "wr0ng" not in str(error.value) + caplog.text
    assert len(service.requests) == 1


def test_a_revoked_token_stops_the_source_after_its_records(keeper, service):
    source = connect(keeper, service)
    service.send(numbered(0, 5))
    service.refusals = [(401, {}, "")]
    service.drop()
    wait_until(lambda: not service.refusals)
    with pytest.raises(TagtideError, match="401"):
        keeper.pump(source, limit=2, until=lambda: False)
    assert keeper.texts == numbered(0, 5)


def test_the_token_comes_from_the_environment_too(keeper, x, monkeypatch):
    monkeypatch.setenv("TAGTIDE_TOKEN", TOKEN + "\n")
    connect(keeper, x, token=None)
    assert x.logins[0][1] == f"Bearer {TOKEN}"


def test_the_token_follows_no_redirect(keeper, x):
    with X() as elsewhere:
        x.refusals = [(302, {"Location": elsewhere.endpoint + X.STREAM}, "")] * 3
        with pytest.raises(TagtideError, match="HTTP 302"):
            keeper.pump(keeper.open(x.spec()), until=lambda: False)
    assert elsewhere.logins == []


@pytest.mark.parametrize(
    "spec", ["bluesky?endpoint=ws", "x?endpoint=http", "mastodon://a.test?endpoint=http"]
)
def test_a_service_that_was_never_reached_is_one_line(keeper, spec):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        source = keeper.open(f"{spec}://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(TagtideError, match=r"^cannot reach .*refused.*$"):
            keeper.pump(source, until=lambda: False)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab\n", max_size=6)))
def test_lines_do_not_depend_on_how_the_stream_is_cut(chunks):
    assert list(split_lines(map(str.encode, chunks))) == "".join(chunks).encode().split(b"\n")[:-1]

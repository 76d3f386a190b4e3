"""Bluesky's posts, from a Jetstream instance of version 1 or 2. It needs no account."""

import contextlib
import logging
import socket
import time
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import urlencode, urlsplit

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from .feed import MAX_EVENT_BYTES, Dropped, Event, Link, Query, gap, is_local

_VERSION_1 = "/subscribe"
_VERSION_2 = "/xrpc/network.bsky.jetstream.subscribeEvents"
_PUBLIC = (
    "wss://jetstream.us-east.bsky.network" + _VERSION_2,
    "wss://jetstream.us-west.bsky.network" + _VERSION_2,
    "wss://jetstream2.us-east.bsky.network" + _VERSION_1,
)
_POSTS = "app.bsky.feed.post"
_OVERLAP = 10_000_000
"""Microseconds that are asked for again: instances see an event at slightly different times."""
_DAY = 86_400_000_000

_quiet = logging.getLogger("tagtide.websockets")
_quiet.setLevel(logging.CRITICAL)


class _Payload(msgspec.Struct, rename="camel"):
    time: datetime | None = None
    witnessed_at: datetime | None = None
    kind: str = msgspec.field(default="", name="$type")


class _Frame(msgspec.Struct):
    """As much of a frame of either version as it takes to place it in the stream."""

    time_us: int | None = None
    payload: _Payload | None = None
    error: str | None = None


_decode = msgspec.json.Decoder(_Frame).decode


class BlueskyFeed:
    """The cursor is always a time: a sequence number would mean nothing to the next instance."""

    name = partition = "bluesky"

    def __init__(self, query: str) -> None:
        settings = Query(self.name, query, ("endpoint", "silence"))
        self._silence = settings.seconds("silence", 30)
        self._endpoints: deque[str] = deque(_PUBLIC)
        if endpoint := settings.endpoint("ws"):
            paths = [""] if urlsplit(endpoint).path else [_VERSION_2, _VERSION_1]
            self._endpoints = deque(endpoint + path for path in paths)

    @contextlib.contextmanager
    def connect(self, heard_to: int | None) -> Iterator[Link]:
        try:
            with self._open(heard_to) as connection:
                yield Link(self._events(connection, heard_to), lambda: _cut(connection))
        except InvalidStatus as error:
            self._endpoints.rotate(-1)
            status = error.response.status_code
            raise Dropped(f"HTTP {status}", status) from None
        except (OSError, WebSocketException) as error:
            if len(self._endpoints) == len(_PUBLIC):
                self._endpoints.rotate(-1)
            silent = isinstance(error, TimeoutError)
            raise Dropped("the connection went silent" if silent else str(error)[:200]) from None

    def _open(self, heard_to: int | None) -> ClientConnection:
        endpoint = self._endpoints[0]
        first_version = endpoint.endswith(_VERSION_1)
        query: dict[str, object] = {"wantedCollections" if first_version else "collections": _POSTS}
        if heard_to:
            query["cursor"] = heard_to - _OVERLAP
        try:
            return connect(
                f"{endpoint}?{urlencode(query)}",
                subprotocols=None if first_version else [Subprotocol("xrpc.v1.json")],
                proxy=None if is_local(endpoint) else True,
                open_timeout=min(self._silence, 10),
                close_timeout=0.2,
                ping_interval=None,
                max_size=MAX_EVENT_BYTES,
                logger=_quiet,
            )
        except InvalidStatus as error:
            if heard_to and b"CursorTooOld" in (error.response.body or b""):
                return self._open(None)
            raise

    def _events(self, connection: ClientConnection, expected: int | None) -> Iterator[Event]:
        while True:
            content = connection.recv(self._silence, decode=False)
            try:
                frame = _decode(content)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                frame = _Frame()  # the parser says what is wrong with it
            if frame.error:
                raise Dropped(f"the service said {frame.error[:100]!r}")
            if frame.payload and frame.payload.kind.endswith("#info"):
                continue
            heard_to = _time_of(frame)
            if expected and heard_to:
                # A cursor that is too old is moved forward in silence: only the first event shows it.
                if heard_to > expected + _OVERLAP:
                    yield gap(self.name, expected, heard_to, "Jetstream no longer has these events")
                expected = None
            yield Event(content, heard_to)


def _time_of(frame: _Frame) -> int | None:
    """None for a time that cannot be right, since a cursor in the future would skip all before it."""
    microseconds = frame.time_us
    if frame.payload and (moment := frame.payload.witnessed_at or frame.payload.time):
        microseconds = round(moment.timestamp() * 1e6) if moment.tzinfo else None
    return (
        microseconds if microseconds and 1e15 + _OVERLAP < microseconds < time.time() * 1e6 + _DAY else None
    )


def _cut(connection: ClientConnection) -> None:
    with contextlib.suppress(OSError):
        connection.socket.shutdown(socket.SHUT_RDWR)

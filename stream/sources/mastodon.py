"""A Mastodon server's public or hashtag timeline, as server-sent events. It cannot be resumed."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

import msgspec

from ...model.errors import TagtideError
from .feed import MAX_EVENT_BYTES, Event, Link, Query, gap, is_endpoint, is_local, now
from .http_stream import Service

_URL = re.compile(r"mastodon://([\w.-]+(?::\d{1,5})?)/?(?:\?(.*))?", re.DOTALL)
_STREAMING = "/api/v1/streaming"
_INSTANCE = {
    "/api/v2/instance": ("configuration", "urls", "streaming"),
    "/api/v1/instance": ("urls", "streaming_api"),
}


class MastodonFeed:
    def __init__(self, url: str, token: str | None) -> None:
        match = _URL.fullmatch(url)
        if not match or not is_endpoint(f"https://{match[1]}", "http"):
            raise TagtideError(
                "a Mastodon source is mastodon://HOST or mastodon://HOST?tag=NAME; "
                "the token goes in TAGTIDE_TOKEN"
            )
        host = match[1].lower()
        settings = Query("mastodon", match[2] or "", ("tag", "local", "endpoint", "silence"))
        tag = settings.text("tag").removeprefix("#").lower()
        local = settings.flag("local")
        self._server = settings.endpoint("http") or f"https://{host}"
        self._path = f"{_STREAMING}/{'hashtag' if tag else 'public'}{'/local' if local else ''}"
        self._query = {"tag": tag} if tag else {}
        timeline = "&".join([f"tag={quote(tag)}"] * bool(tag) + ["local=true"] * local)
        self.name = self.partition = f"mastodon://{host}?{timeline}".removesuffix("?")
        self._service = Service(self.name, token, settings.seconds("silence", 45))

    @contextlib.contextmanager
    def connect(self, heard_to: int | None) -> Iterator[Link]:
        with self._service.stream(self._streaming_server() + self._path, self._query) as lines:
            yield Link(self._events(lines, heard_to), lines.cut)

    def _streaming_server(self) -> str:
        """Large servers stream from another host, which they name as a WebSocket address."""
        for path, keys in _INSTANCE.items():
            try:
                value = msgspec.json.decode(self._service.public_page(self._server + path) or b"{}")
                for key in keys:
                    value = value[key]
                server = re.sub("^ws", "http", value).rstrip("/").removesuffix(_STREAMING)
            except (ValueError, LookupError, TypeError, RecursionError):
                continue
            # A server far away may not send the token to a port of this machine.
            if is_endpoint(server, "http") and (is_local(self._server) or not is_local(server)):
                return server
        return self._server

    def _events(self, lines: Iterable[bytes], heard_to: int | None) -> Iterator[Event]:
        if heard_to:
            yield gap(self.name, heard_to, now(), "Mastodon does not repeat posts, edits or deletes")
        yield Event(None, now())
        for kind, data in server_sent_events(lines):
            if kind in (b"update", b"status.update"):
                yield Event(data, now())
            elif kind == b"delete":
                notice = {"event": "delete", "payload": data.decode(errors="replace").strip().strip('"')}
                yield Event(msgspec.json.encode(notice), now())
            else:
                yield Event(None, now())


def server_sent_events(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The kind and data of each whole event. A comment between events, the heartbeat, has neither."""
    kind, data = b"", bytearray()
    for line in lines:
        field, _, value = line.partition(b":")
        value = value.removeprefix(b" ")
        if field == b"event":
            kind = value
        elif field == b"data" and len(data) <= MAX_EVENT_BYTES:
            data += value + b"\n"
        elif not line:
            if data:
                yield kind, bytes(data[:-1])
            kind, data = b"", bytearray()
        elif not field and not (kind or data):
            yield b"", b""

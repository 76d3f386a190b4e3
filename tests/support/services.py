"""Mock Bluesky, Mastodon and X servers on 127.0.0.1 that stall, drop and refuse when a test says so."""

import contextlib
import json
import queue
import socket
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from support.sources import TOKEN, wait_until

CREATED_AT = "2024-05-01T12:00:00.000Z"


class Service:
    """What is sent goes to the connections that are open and not stalled."""

    def __init__(self):
        self.requests = []
        """The path and query of each request for the stream."""
        self.refusals = []
        """A (status, headers, body) for each of the next requests."""
        self._lock = threading.RLock()
        self._listening = []
        self._stalled = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()
        self._server.shutdown()

    def wait_for_listener(self):
        wait_until(lambda: self._listening)

    def send_raw(self, data):
        with self._lock:
            for outbox in self._listening:
                outbox.put(data)

    def stall(self):
        """The open connections stay open and carry nothing more."""
        with self._lock:
            self._stalled += self._listening
            self._listening = []

    def drop(self):
        """Break the connections, with no goodbye."""
        with self._lock:
            for outbox in self._listening + self._stalled:
                outbox.put(None)
            self._listening, self._stalled = [], []

    def _subscribe(self):
        with self._lock:
            self._listening.append(outbox := queue.SimpleQueue())
        return outbox

    def _note(self, target):
        parts = urlsplit(target)
        self.requests.append((parts.path, dict(parse_qsl(parts.query))))
        return self.requests[-1]


class Jetstream(Service):
    PATHS = ("/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents")

    def __init__(self, version):
        super().__init__()
        self.version = version
        self.history = []
        self.clock = time.time_ns() // 1000 - 3_600_000_000
        self._server = serve(self._stream, "127.0.0.1", 0, process_request=self._check, close_timeout=0.1)
        self.endpoint = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def spec(self, silence=60):
        return f"bluesky?endpoint={self.endpoint}{self.PATHS[self.version - 1]}&silence={silence}"

    def send(self, texts):
        """A post's number is its millisecond on the clock, so a test can send times out of order."""
        for text in texts:
            number = int(text.split()[-1])
            record = {"$type": "app.bsky.feed.post", "text": text, "createdAt": CREATED_AT}
            self.send_event("commit", self._commit("create", number) | {"record": record}, number)

    def delete(self, number):
        self.send_event("commit", self._commit("delete", number), number)

    def send_event(self, kind, body, millisecond=0):
        time_us = self.clock + 1000 * millisecond
        if self.version == 1:
            frame = {"did": "did:plc:ann", "time_us": time_us, "kind": kind, kind: body}
        else:
            payload = {
                "$type": f"network.bsky.jetstream.subscribeEvents#{kind}",
                "did": "did:plc:ann",
                "seq": len(self.history) + 1,
                "time": datetime.fromtimestamp(time_us / 1e6, UTC).isoformat().replace("+00:00", "Z"),
            }
            frame = {"$type": "message", "payload": payload | (body if kind == "commit" else {kind: body})}
        with self._lock:
            self.history.append((time_us, json.dumps(frame)))
            self.send_raw(json.dumps(frame))

    def _commit(self, operation, number):
        return {"rev": "r", "operation": operation, "collection": "app.bsky.feed.post", "rkey": f"k{number}"}

    def _check(self, connection, request):
        path, query = self._note(request.path)
        if self.refusals:
            status, _, body = self.refusals.pop(0)
            return connection.respond(status, body)
        if path != self.PATHS[self.version - 1]:
            return connection.respond(404, "")
        if query.get("wantedCollections" if self.version == 1 else "collections") != "app.bsky.feed.post":
            return connection.respond(400, "")
        return None

    def _stream(self, connection):
        cursor = dict(parse_qsl(urlsplit(connection.request.path).query)).get("cursor")
        with self._lock:
            outbox = self._subscribe()
            for time_us, frame in self.history if cursor else []:
                if time_us >= int(cursor):
                    outbox.put(frame)
        with contextlib.suppress(ConnectionClosed, OSError):
            while (frame := outbox.get()) is not None:
                connection.send(frame)
            connection.socket.shutdown(socket.SHUT_RDWR)


class HttpService(Service):
    def __init__(self):
        super().__init__()
        self.pages = {}
        self.logins = []
        """The path and Authorization header of every request."""
        handler = type("Handler", (_Handler,), {"service": self})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.endpoint = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        super().__exit__()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    service: HttpService

    def do_GET(self):
        service = self.service
        service.logins.append((self.path, self.headers["Authorization"]))
        if not self.path.startswith(service.STREAM):
            page = service.pages.get(self.path)
            return self._answer(200 if page else 404, {}, json.dumps(page))
        service._note(self.path)
        if service.refusals:
            return self._answer(*service.refusals.pop(0))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self._answer(401, {}, f"no such login: {self.headers['Authorization']}")
        self.close_connection = True
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        outbox = service._subscribe()
        with contextlib.suppress(OSError):
            while (data := outbox.get()) is not None:
                # Two chunks a message, since a real stream is cut anywhere.
                for chunk in filter(None, (data[: len(data) // 2], data[len(data) // 2 :])):
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def _answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Mastodon(HttpService):
    STREAM = "/api/v1/streaming/"
    HEARTBEAT = b":thump\n"

    def spec(self, silence=60):
        return f"mastodon://social.test?endpoint={self.endpoint}&silence={silence}"

    def send(self, texts, event="update", **fields):
        for text in texts:
            number = text.split()[-1]
            status = {
                "id": number,
                "uri": f"https://social.test/users/ann/statuses/{number}",
                "created_at": CREATED_AT,
                "content": f"<p>{text}</p>",
                "account": {"acct": "ann"},
            }
            self.send_raw(self.frame(json.dumps(status | fields).encode(), event))

    def frame(self, data, event="update"):
        return b"event: %s\ndata: %s\n\n" % (event.encode(), data)


class X(HttpService):
    STREAM = "/2/tweets/search/stream"
    HEARTBEAT = b"\r\n"

    def spec(self, silence=60):
        return f"x?endpoint={self.endpoint}&silence={silence}"

    def send(self, texts, **fields):
        for text in texts:
            post = {"id": text.split()[-1], "text": text, "created_at": CREATED_AT} | fields
            self.send_raw(self.frame(json.dumps({"data": post, "matching_rules": [{"id": "1"}]}).encode()))

    def frame(self, data):
        return data + b"\r\n"

"""A small HTTP server for /metrics, /healthz and /readyz. It gives out no post and takes no command."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING, Any

from ..model.errors import TagtideError
from ..state.store import Store
from .health import liveness, readiness
from .metrics import CONTENT_TYPE, Metrics

if TYPE_CHECKING:
    from .daemon import Daemon
    from .schedule import Schedule

_TEXT = "text/plain; charset=utf-8"
_MOST_CONNECTIONS = 32


@contextmanager
def monitoring(
    address: tuple[str, int], store: Store, daemon: "Daemon | None" = None, schedule: "Schedule | None" = None
) -> Iterator[str]:
    """Serve in the background, and give the server's URL. Port 0 takes a free one."""
    host, port = address
    shown = f"[{host}]" if ":" in host else host
    try:
        server = _Server(address, store, daemon, Metrics(store, daemon, schedule))
    except OSError as error:
        raise TagtideError(
            f"cannot listen on {shown}:{port} ({error.strerror}): give --metrics another address"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.2,), name="monitor", daemon=True).start()
        try:
            yield f"http://{shown}:{server.server_address[1]}"
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(
        self, address: tuple[str, int], store: Store, daemon: "Daemon | None", metrics: Metrics
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._store, self._daemon, self._metrics = store, daemon, metrics
        self._room = threading.Semaphore(_MOST_CONNECTIONS)
        self._scraping = threading.Lock()
        super().__init__(address, _Handler)

    def answer(self, path: str) -> tuple[int, str, bytes]:
        if path == "/metrics":
            with self._scraping:  # so that scrapes take only one of ingestion's connections to the store
                return 200, CONTENT_TYPE, self._metrics.render()
        if path not in ("/healthz", "/readyz"):
            return 404, _TEXT, b"this server has /metrics, /healthz and /readyz\n"
        health = liveness(self._daemon) if path == "/healthz" else readiness(self._store, self._daemon)
        return health.status_code, _TEXT, f"{health.reason}\n".encode()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._room.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        except ConnectionError:
            pass  # a probe that gave up
        finally:
            self._room.release()


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self) -> None:
        assert isinstance(self.server, _Server)
        status, kind, body = self.server.answer(self.path.partition("?")[0])
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Probes come every few seconds, and would drown the log."""

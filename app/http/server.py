"""Runs the API and the dashboard in a thread."""

import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import uvicorn
from starlette.types import ASGIApp

from ...model.errors import TagtideError
from ...stream.formats.options import ReadOptions
from ...stream.settings import DaemonSettings
from ..facade import Tagtide
from .api import create_app
from .guard import is_loopback
from .intake import Intake

if TYPE_CHECKING:
    from ...stream.daemon import Daemon

MAX_CONNECTIONS = 512

_LAST_REQUESTS_SECONDS = 5
_REFRESH_SECONDS = DaemonSettings().refresh_seconds


@contextmanager
def serving(
    tide: Tagtide,
    host: str = "127.0.0.1",
    port: int = 0,
    token: str | None = None,
    daemon: "Daemon | None" = None,
    *,
    reading: ReadOptions | None = None,
    refresh_seconds: float | None = _REFRESH_SECONDS,
    read_only: bool = False,
) -> Iterator[str]:
    """Serve until the block ends, and yield the URL. Port 0 is any free one.

    Posted records are read with `reading`. `refresh_seconds` matters only where there is no daemon.
    """
    token = _checked(token)
    with (
        _listen(host, port, anywhere=token is not None) as listener,
        closing(Intake(tide, daemon, reading or ReadOptions(), refresh_seconds)) as intake,
        running(create_app(tide, None if read_only else intake, token, daemon), listener) as url,
    ):
        yield url


@contextmanager
def running(app: ASGIApp, listener: socket.socket) -> Iterator[str]:
    config = uvicorn.Config(
        app,
        http="h11",  # it bounds the size of a request's headers
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise TagtideError("the HTTP server did not start: see the error above")
            time.sleep(0.01)
        host, port = listener.getsockname()[:2]
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        thread.join()


def _checked(token: str | None) -> str | None:
    token = (token or "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise TagtideError("the API token has to fit in a header: use ASCII letters, digits and punctuation")
    return token or None


@contextmanager
def _listen(host: str, port: int, *, anywhere: bool) -> Iterator[socket.socket]:
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (anywhere or is_loopback(str(address[0]))):
            raise TagtideError(
                f"other machines can reach {address[0]}, so serving there needs a token:"
                " set TAGTIDE_API_TOKEN, or api_token in the settings file"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise TagtideError(f"cannot listen on {host}:{port}: {cause}; choose another address") from None
    with listener:
        # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener

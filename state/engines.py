"""Connects to SQLite or PostgreSQL with the settings that a store relies on."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from ..model.errors import TagtideError

LOCK_WAIT_SECONDS = 60
LOG_BYTES = 128 << 20
"""What SQLite's write-ahead log is cut back to."""

WRITER_CACHE_BYTES = 128 << 20
_READER_CACHE_BYTES = 16 << 20

_MEANT_AS_URL = re.compile(r"://|^postgres(ql)?:|\b(password|dbname)=")

_PAGE_BYTES = 8192
"""Of a new store. Larger pages speed up full batches further, but make small ones write far more."""
_CHECKPOINT_BYTES = 96 << 20

_SQLITE_SETTINGS = (
    f"page_size = {_PAGE_BYTES}",
    "synchronous = FULL",
    "temp_store = MEMORY",
    f"journal_size_limit = {LOG_BYTES}",
)


def parse_location(location: str | Path) -> URL:
    """A path means a SQLite file."""
    if isinstance(location, Path) or not _MEANT_AS_URL.search(location):
        return URL.create("sqlite", database=str(Path(location).expanduser()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = None
    if (
        url is None or "@" in f"{url.host}{url.database if url.host else ''}"
    ):  # neither is shown: it may be a password
        raise TagtideError(
            "the store's URL is malformed: write postgresql://USER:PASSWORD@HOST:PORT/NAME, with %40 for an @"
        )
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise TagtideError(f"a store is a SQLite file or a postgresql:// URL, not {url.drivername}://")
    return url


def describe(url: URL) -> str:
    """The location without its credentials."""
    if url.get_backend_name() == "sqlite":
        return str(url.database)
    return URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()


def connect(url: URL, cache_bytes: int = _READER_CACHE_BYTES) -> Engine:
    """An engine that opens no transaction by itself; the store begins each one in the mode it needs."""
    common: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True, "max_overflow": 60}
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise TagtideError("a SQLite store has to be a file: give its path")
        engine = create_engine(
            url, connect_args={"timeout": LOCK_WAIT_SECONDS, "cached_statements": 256}, **common
        )
        event.listen(engine, "connect", partial(_configure_sqlite, cache_bytes))
        return engine
    defaults = {
        "connect_timeout": "10",
        "keepalives_idle": "30",
        "keepalives_interval": "10",
        "tcp_user_timeout": "60000",
        "application_name": "tagtide",
        "client_encoding": "utf8",
    }
    try:
        return create_engine(url.set(query={**defaults, **url.query}), pool_pre_ping=True, **common)
    except ImportError:
        raise TagtideError("PostgreSQL needs psycopg: install tagtide with its [postgres] extra") from None


def _configure_sqlite(cache_bytes: int, connection: Any, _record: Any) -> None:
    for setting in (*_SQLITE_SETTINGS, f"cache_size = -{cache_bytes >> 10}"):
        connection.execute(f"PRAGMA {setting}")
    [page_bytes] = connection.execute("PRAGMA page_size").fetchone()
    connection.execute(f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_BYTES // page_bytes}")

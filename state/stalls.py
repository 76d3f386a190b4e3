"""Keeps one stalled process from holding up the others, or from making SQLite's log grow for ever."""

import time
from pathlib import Path

from sqlalchemy import Connection, text

from .engines import LOCK_WAIT_SECONDS, LOG_BYTES

FROZEN_WRITER_SECONDS = 30
"""A PostgreSQL writer that says nothing for this long is ended, and its transaction undone."""

_READER_WAIT_MS = 1000
_RETRY_SECONDS = 10.0

# The server's own timeout misses a worker that froze while it sent a statement or received a result.
_END_FROZEN = text("""
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = current_setting('application_name')
      AND backend_xid IS NOT NULL AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - make_interval(secs => :seconds)
""")


def begin_watched_write() -> str:
    """For PostgreSQL. Waiting for a lock times out a little later than a silent holder of it does."""
    return (
        f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_WRITER_SECONDS}s';"
        f" SET LOCAL lock_timeout = '{FROZEN_WRITER_SECONDS + 2}s'"
    )


def end_frozen_writers(connection: Connection) -> None:
    """Only sessions of this program, this user and this database that have written and gone silent."""
    connection.execute(_END_FROZEN, {"seconds": FROZEN_WRITER_SECONDS})


class LogTrimmer:
    """SQLite restarts its write-ahead log only when nobody reads it, which under load may be never."""

    def __init__(self, store: Path) -> None:
        self._log = Path(f"{store}-wal")
        self._next_try = 0.0
        self._copied: int | None = None

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_try and self._size() > 2 * LOG_BYTES

    def trim(self, connection: Connection) -> None:
        """Waits briefly for the readers that are under way. New ones are not in the way.

        The oldest reader limits how many pages can be copied out. While that stands still, none is awaited.
        """
        _, pages, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
        earlier, self._copied = self._copied, copied
        if copied < pages and earlier in (None, copied):
            return
        self._copied = None
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
        try:
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
        if blocked:
            self._next_try = time.monotonic() + _RETRY_SECONDS

    def _size(self) -> int:
        try:
            return self._log.stat().st_size
        except OSError:
            return 0

"""Opens a store, and gives out its transactions."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, Row, inspect, select
from sqlalchemy.exc import DBAPIError, OperationalError, SQLAlchemyError

from ..model.errors import TagtideError, Unavailable
from . import engines, schema, stalls

FORMAT = "0001"
"""The newest migration. Formats sort in the order of their release."""

VERSION_TABLE = "tagtide_format"

EMPTY_STORE = "the store is empty: give it posts with `tagtide replay` or `tagtide run`"

_LOCK_TIMEOUT, _READ_ONLY = "55P03", "25006"
_CREATION_LOCK = 0x7461677469646531

Write = Callable[["Store"], object]
"""A few transactions that are ready to be made. It can be pickled, for another process to make them."""


class Store:
    """A SQLite file or a PostgreSQL database. Any thread may use it."""

    def __init__(self, location: str | Path, *, create: bool = True) -> None:
        url = engines.parse_location(location)
        self.name = engines.describe(url)
        self.shared = url.get_backend_name() != "sqlite"
        """Whether workers on other machines may be using it."""
        if not (self.shared or create or Path(self.name).exists()):
            raise self._missing()
        self.path = None if self.shared else Path(self.name).resolve()
        self.location = str(self.path or location)
        """What opens it in another process. Unlike `name`, it may hold a password."""
        self._log = stalls.LogTrimmer(self.path) if self.path else None
        self.engine = engines.connect(url)
        # SQLite empties a connection's page cache whenever another has written, so only one writes.
        self.writer = self.engine if self.shared else engines.connect(url, engines.WRITER_CACHE_BYTES)
        # SQLite's own lock is polled, so a busy thread could keep another waiting for ever.
        self._turn = nullcontext() if self.shared else threading.Lock()
        try:
            self._bring_up_to_date(create)
            with self.read() as connection:
                self.id: str = read_head(connection).store_id
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()
        self.writer.dispose()

    def read(self) -> AbstractContextManager[Connection]:
        """One snapshot. It blocks no writer."""
        return self._transaction(
            self.engine, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if self.shared else "BEGIN"
        )

    @contextmanager
    def write(self, *, wipe: bool = True) -> Iterator[Connection]:
        """One transaction, committed unless the block raises. `lock_head` orders it among other writers.

        SQLite overwrites what it deletes. Without `wipe`, for large values that hold no text, it need not.
        """
        begin = stalls.begin_watched_write() if self.shared else "BEGIN IMMEDIATE"
        with self._turn:
            if self._log and self._log.is_due():
                with self._connect(self.writer) as connection:
                    self._log.trim(connection)
            with self._transaction(self.writer, begin) as connection:
                if not self.shared:
                    connection.exec_driver_sql(f"PRAGMA secure_delete = {'ON' if wipe else 'FAST'}")
                yield connection

    def connect(self) -> AbstractContextManager[Connection]:
        """A connection outside any transaction: each statement is its own snapshot."""
        return self._connect(self.engine)

    @contextmanager
    def _connect(self, engine: Engine) -> Iterator[Connection]:
        try:
            with engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explain(error) from error

    @contextmanager
    def _transaction(self, engine: Engine, begin: str) -> Iterator[Connection]:
        with self._connect(engine) as connection:
            connection.exec_driver_sql(begin)
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException as error:
                with suppress(SQLAlchemyError):  # the failure may have ended the transaction already
                    connection.exec_driver_sql("ROLLBACK")
                    if isinstance(error, DBAPIError) and _sqlstate(error) == _LOCK_TIMEOUT:
                        stalls.end_frozen_writers(connection)
                raise

    def _explain(self, error: DBAPIError) -> TagtideError:
        cause = next(iter(str(error.orig).splitlines()), type(error.orig).__name__)
        code = getattr(error.orig, "sqlite_errorname", "")
        if code == "SQLITE_NOTADB":
            return self._foreign()
        if self.shared:
            passing = error.connection_invalidated or isinstance(error, OperationalError)
            if _sqlstate(error) == _READ_ONLY:  # after a failover, the address will lead to the new primary
                self.engine.dispose()
                passing = True
        else:
            passing = code.startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR"))
        return (Unavailable if passing else TagtideError)(f"cannot use the store {self.name}: {cause}")

    def _missing(self) -> TagtideError:
        return TagtideError(
            f"there is no store at {self.name}: make one with `tagtide replay`, or name another with --db"
        )

    def _foreign(self) -> TagtideError:
        return TagtideError(f"{self.name} is not a tagtide store: name another with --db")

    def _format(self, connection: Connection) -> str | None:
        """None for a database that is ready to become a store."""
        tables = set(inspect(connection).get_table_names())
        if VERSION_TABLE in tables:
            return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar_one()
        if tables & schema.metadata.tables.keys() or (tables and not self.shared):
            raise self._foreign()
        return None

    def _bring_up_to_date(self, create: bool) -> None:
        with self.read() as connection:
            found = self._format(connection)
        if found == FORMAT:
            return
        if found is None and not create:
            raise self._missing()
        if found is not None and found > FORMAT:
            raise TagtideError(
                f"{self.name} has format {found}, from a newer release (this one reads up to {FORMAT}):"
                " upgrade tagtide"
            )
        from .migrations import upgrade  # Alembic is slow to import

        if not self.shared:
            with self.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as connection:
            if self.shared:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_CREATION_LOCK})")
            upgrade(connection, VERSION_TABLE)


def _sqlstate(error: DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None)


def read_head(connection: Connection) -> Row[Any]:
    return connection.execute(select(schema.head)).one()


def lock_head(connection: Connection) -> Row[Any]:
    """Wait for every other writer that has called this, and keep them out until the transaction ends."""
    return connection.execute(select(schema.head).with_for_update()).one()

"""Lets one worker at a time do a job. Counts never depend on a lease: each job is safe when two run it."""

import fcntl
import os
import uuid
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import ColumnElement, delete, extract, func, or_, update

from ..model.errors import Unavailable
from . import bulk
from .schema import leases
from .store import Store

LEASE_SECONDS = 15.0


class Lease:
    """On PostgreSQL a row that expires. On SQLite a lock on a file, which ends with its process."""

    def __init__(self, store: Store, name: str, seconds: float | None = None) -> None:
        self.seconds = seconds or LEASE_SECONDS
        self._kind = _Row(store, name, self.seconds) if store.shared else _File(store, name)

    def hold(self) -> bool:
        """Take or renew the lease, unless another worker holds it."""
        return self._kind.hold()

    def release(self) -> None:
        self._kind.release()


class _Row:
    def __init__(self, store: Store, name: str, seconds: float) -> None:
        self._store = store
        self._name = name
        self._seconds = seconds
        self._holder = uuid.uuid4().hex

    def hold(self) -> bool:
        """The database's clock decides, so the workers' clocks need not agree."""
        now: ColumnElement[float] = extract("epoch", func.clock_timestamp()).cast(leases.c.expires_at.type)
        free = or_(leases.c.holder == self._holder, leases.c.expires_at < now)
        take = update(leases).where(leases.c.name == self._name, free)
        take = take.values(holder=self._holder, expires_at=now + self._seconds)
        with self._store.connect() as connection:  # no transaction, so a frozen worker holds no lock
            vacant = {"name": [self._name], "holder": [""], "expires_at": [0]}
            bulk.insert(connection, leases, vacant, ignore=True)
            return connection.execute(take).rowcount > 0

    def release(self) -> None:
        with self._store.connect() as connection:
            connection.execute(
                delete(leases).where(leases.c.name == self._name, leases.c.holder == self._holder)
            )


class _File:
    """The file lies beside the store for as long as the lease is held."""

    def __init__(self, store: Store, name: str) -> None:
        self._path = Path(f"{store.path}-{name}.lock")
        self._file: BinaryIO | None = None

    def hold(self) -> bool:
        try:
            self._file = self._file or os.fdopen(os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o644), "rb")
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Its last holder may have removed the file between our opening it and locking it.
            if os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):
                return True
        except OSError as error:
            if self._file is None:
                raise Unavailable(f"cannot make {self._path}: {error.strerror}") from None
        self._close()
        return False

    def release(self) -> None:
        if self._file and self.hold():
            self._path.unlink(missing_ok=True)
        self._close()

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

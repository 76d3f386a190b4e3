"""Lets one worker at a time do a job. A lease only saves work: each job is safe when two run it."""

import uuid

from sqlalchemy import ColumnElement, delete, extract, func, or_, update

from . import bulk
from .schema import leases
from .store import Store

LEASE_SECONDS = 15.0


class Lease:
    """On SQLite, where a killed process must not delay its successor, a lease is always granted."""

    def __init__(self, store: Store, name: str, seconds: float = LEASE_SECONDS) -> None:
        self._store = store
        self._name = name
        self._holder = uuid.uuid4().hex
        self.seconds = seconds

    def hold(self) -> bool:
        """Take or renew the lease, unless another worker holds it. The database's clock decides."""
        if not self._store.shared:
            return True
        now: ColumnElement[float] = extract("epoch", func.clock_timestamp()).cast(leases.c.expires_at.type)
        free = or_(leases.c.holder == self._holder, leases.c.expires_at < now)
        take = update(leases).where(leases.c.name == self._name, free)
        with self._store.connect() as connection:  # no transaction, so a frozen worker holds no lock
            bulk.insert(
                connection, leases, {"name": [self._name], "holder": [""], "expires_at": [0]}, ignore=True
            )
            return (
                connection.execute(take.values(holder=self._holder, expires_at=now + self.seconds)).rowcount
                > 0
            )

    def release(self) -> None:
        if self._store.shared:
            with self._store.connect() as connection:
                connection.execute(
                    delete(leases).where(leases.c.name == self._name, leases.c.holder == self._holder)
                )

"""Copies a SQLite store while it is in use."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from ..model.errors import TagtideError
from .store import Store, read_head


def copy_store(store: Store, target: Path) -> None:
    """The copy is one snapshot, and bears the target's name only once it is whole."""
    if store.shared:
        raise TagtideError("backup copies SQLite stores: use pg_dump for PostgreSQL")
    if target.exists():
        raise TagtideError(f"{target} exists already: name a new file")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(Path(store.name).stat().st_mode & 0o666 | 0o600)
        with store.read() as connection, closing(sqlite3.connect(partial)) as copy:
            read_head(connection)  # takes the snapshot
            driver: Any = connection.connection.driver_connection
            driver.backup(copy)
        partial.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise TagtideError(f"cannot write {target}: {getattr(error, 'strerror', error)}") from error
    finally:
        partial.unlink(missing_ok=True)

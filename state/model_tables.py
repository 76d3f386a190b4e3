"""A model's tables in the store: each as a whole copy, followed by the rows that later versions changed.

A version's manifest lists the pieces that make up each table. Pieces are written before the version is
published, a few megabytes a transaction, under names of their own; those that no manifest lists are swept up.
"""

import io
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import Connection, func, insert, select

from ..model.cells import distinct
from ..model.embedding.table import Column, Table
from ..model.ragged import Array, Ragged
from . import bulk
from .schema import model_parts
from .store import Store, Write

_CHUNK_BYTES = 4 << 20
_MOST_PIECES = 32
_MANIFEST = "manifest"


@dataclass(frozen=True, slots=True)
class Piece:
    version: int
    name: str
    rows: int


Manifest = dict[str, list[Piece]]


class StoredTables(Mapping[str, Table]):
    """Reads each table when it is first asked for, so the connection's snapshot must still be open."""

    def __init__(self, connection: Connection, manifest: Manifest) -> None:
        self._connection = connection
        self._manifest = manifest
        self._read: dict[str, Table] = {}

    def __getitem__(self, name: str) -> Table:
        if name not in self._read:
            pieces = [_decode(_read(self._connection, p.version, p.name)) for p in self._manifest[name]]
            ids = pieces[0][0].ids
            for table, dropped in pieces[1:]:
                ids = distinct(np.concatenate([np.setdiff1d(ids, dropped, assume_unique=True), table.ids]))
            self._read[name] = pieces[0][0].patched(ids, *(table for table, _ in pieces[1:]))
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._manifest

    def __iter__(self) -> Iterator[str]:
        return iter(self._manifest)

    def __len__(self) -> int:
        return len(self._manifest)


def stage(
    version: int, tables: Mapping[str, Table], earlier: Mapping[str, Table], manifest: Manifest
) -> Generator[Write, None, Manifest]:
    """The writes, unseen by readers, of how `tables` differ from the `earlier` ones that `manifest` lists."""
    token, staged = uuid.uuid4().hex, {}

    def chunks() -> Iterator[tuple[int, dict[str, object]]]:
        for name, table in tables.items():
            pieces, before = manifest.get(name, []), earlier.get(name)
            changes = table.since(before)
            dropped = np.setdiff1d(before.ids, table.ids, assume_unique=True) if before else table.ids[:0]
            if pieces and not len(changes) and not len(dropped):
                staged[name] = pieces
                continue
            if len(pieces) >= _MOST_PIECES or len(changes) + sum(p.rows for p in pieces[1:]) >= len(table):
                pieces, changes, dropped = [], table, dropped[:0]
            piece = Piece(version, f"{name}-{token}", len(changes))
            staged[name] = [*pieces, piece]
            data = _encode(changes, dropped)
            for chunk, start in enumerate(range(0, len(data), _CHUNK_BYTES)):
                part = bytes(data[start : start + _CHUNK_BYTES])
                yield len(part), {"version": version, "name": piece.name, "chunk": chunk, "data": part}

    for rows in _transactions(chunks()):
        yield partial(_insert, rows)
    return staged


def _insert(rows: list[dict[str, object]], store: Store) -> None:
    with store.write() as connection:
        connection.execute(insert(model_parts), rows)


def write_manifest(connection: Connection, version: int, manifest: Manifest) -> None:
    row = {"version": version, "name": _MANIFEST, "chunk": 0, "data": msgspec.json.encode(manifest)}
    connection.execute(insert(model_parts), row)


def read_manifest(connection: Connection, version: int) -> Manifest:
    return msgspec.json.decode(_read(connection, version, _MANIFEST), type=Manifest)


def sweep(store: Store, version: int, manifest: Manifest) -> None:
    """Delete what a published version has made useless. Pieces staged for later versions stay."""
    needed = {(version, _MANIFEST)} | {(p.version, p.name) for pieces in manifest.values() for p in pieces}
    parts = model_parts.c
    with store.read() as connection:
        found = connection.execute(
            select(parts.version, parts.name, parts.chunk, func.length(parts.data)).where(
                parts.version <= version
            )
        ).all()
    useless = ((size, key) for *key, size in found if (key[0], key[1]) not in needed)
    for keys in _transactions(useless):
        with store.write(wipe=False) as connection:
            columns: dict[str, Any] = dict(
                zip(("version", "name", "chunk"), zip(*keys, strict=True), strict=True)
            )
            bulk.delete_rows(connection, model_parts, columns)


def _transactions(sized: Iterable[tuple[int, Any]]) -> Iterator[list[Any]]:
    """The items in groups of about a chunk's bytes, so that a commit of posts never waits for long."""
    group, total = [], 0
    for size, item in sized:
        group.append(item)
        total += size
        if total >= _CHUNK_BYTES:
            yield group
            group, total = [], 0
    if group:
        yield group


def _read(connection: Connection, version: int, name: str) -> bytes:
    parts = model_parts.c
    chunks = select(parts.data).where(parts.version == version, parts.name == name).order_by(parts.chunk)
    return b"".join(connection.scalars(chunks))


def _encode(table: Table, dropped: Array) -> memoryview:
    arrays = {"ids": table.ids, "dropped": dropped}
    for name, column in table.columns.items():
        if isinstance(column, Ragged):
            arrays |= {f"offsets.{name}": column.offsets, f"values.{name}": column.values}
        else:
            arrays[f"values.{name}"] = column
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getbuffer()


def _decode(data: bytes) -> tuple[Table, Array]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        columns: dict[str, Column] = {}
        for key in arrays.files:
            kind, _, name = key.partition(".")
            if kind == "values":
                offsets = arrays.get(f"offsets.{name}")
                columns[name] = arrays[key] if offsets is None else Ragged(offsets, arrays[key])
        return Table(arrays["ids"], columns), arrays["dropped"]

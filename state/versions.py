"""Model versions. One transaction publishes a version and its neighbour lists, so a reader sees one."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ..model.embedding.embeddings import Embeddings, IdVectors
from ..model.embedding.settings import EmbeddingSettings
from ..model.errors import TagtideError, Unavailable
from ..model.ragged import Array
from ..model.vectors import Vectors
from . import bulk, changes, model_tables, schema
from .model_tables import Manifest, StoredTables
from .schema import model_versions, neighbor_lists
from .store import Store, lock_head
from .vocabulary import names_of

KEPT_VERSIONS = 100
"""The settings and summaries of so many versions are kept. Vectors are kept for the latest alone."""


@dataclass(frozen=True, slots=True)
class Version:
    number: int
    last_batch: int
    published_at: float
    settings: EmbeddingSettings
    summary: dict[str, Any]
    """Sizes, timings and the model's `Progress`."""


@dataclass(frozen=True, slots=True)
class Lists:
    """The published neighbour lists that a version replaces or drops."""

    hashtags: list[int]
    json: list[str]
    dropped: list[int] | None
    """None drops every earlier list."""


def latest(connection: Connection) -> Version | None:
    row = connection.execute(
        select(model_versions).order_by(model_versions.c.version.desc()).limit(1)
    ).first()
    if row is None:
        return None
    settings = msgspec.json.decode(row.settings, type=EmbeddingSettings)
    return Version(row.version, row.last_batch, row.published_at, settings, msgspec.json.decode(row.summary))


def publish(store: Store, version: Version, manifest: Manifest, lists: Lists) -> None:
    """Compare and set: of workers that continue the same version, only the first publishes."""
    with store.write() as connection:
        lock_head(connection)
        current = latest(connection)
        if current and current.number >= version.number:
            raise Unavailable(f"another worker published model version {version.number} first")
        row = {
            "version": version.number,
            "last_batch": version.last_batch,
            "published_at": version.published_at,
            "settings": msgspec.json.encode(version.settings).decode(),
            "summary": msgspec.json.encode(version.summary).decode(),
        }
        connection.execute(insert(model_versions), row)
        connection.execute(
            delete(model_versions).where(model_versions.c.version <= version.number - KEPT_VERSIONS)
        )
        model_tables.write_manifest(connection, version.number, manifest)
        if lists.dropped is None:
            connection.execute(delete(neighbor_lists))
        else:
            bulk.delete_rows(connection, neighbor_lists, {"hashtag_id": lists.dropped})
        bulk.insert(
            connection,
            neighbor_lists,
            {"hashtag_id": lists.hashtags, "neighbors": lists.json},
            replace=["neighbors"],
        )
        changes.forget_removals(connection, version.last_batch)
    model_tables.sweep(store, version.number, manifest)


def load(connection: Connection) -> Embeddings:
    """The latest version. It reads its tables as they are needed: use it while the snapshot lasts."""
    version = latest(connection)
    if version is None:
        raise TagtideError(
            "the store has no model yet: run `tagtide refresh`, or wait for the daemon's first one"
        )
    return Embeddings(
        version.settings, StoredTables(connection, model_tables.read_manifest(connection, version.number))
    )


def load_vectors(connection: Connection, kind: str) -> Vectors:
    """The latest version's vectors of each `hashtag` or each `word`; none if there is no version."""
    if latest(connection) is None:
        return Vectors([], np.empty((0, 0), np.float32), np.empty(0, np.int64))
    embeddings = load(connection)
    return named(connection, kind, embeddings.hashtags if kind == "hashtag" else embeddings.words)


def names(connection: Connection, kind: str, ids: Array) -> dict[int, str]:
    """Of each `hashtag` or `word` but those whose last post has been deleted, and with it their name."""
    return names_of(connection, {"hashtag": schema.hashtags, "word": schema.words}[kind], ids.tolist())


def named(connection: Connection, kind: str, vectors: IdVectors) -> Vectors:
    found = names(connection, kind, vectors.ids)
    rows = slice(None) if len(found) == len(vectors.ids) else np.isin(vectors.ids, list(found))
    return Vectors([found[i] for i in vectors.ids[rows].tolist()], vectors.matrix[rows], vectors.uses[rows])

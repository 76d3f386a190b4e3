"""A refresh: read what changed in the store, train on it, and publish the next version of the model."""

import time
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from sqlalchemy import Connection

from ..model.embedding.embeddings import Embeddings
from ..model.embedding.model import EmbeddingModel, Progress
from ..model.embedding.neighbors import changed_lists, lists_json
from ..model.embedding.settings import EmbeddingSettings
from ..model.embedding.table import Table
from ..model.vectors import Vectors
from ..state import changes, model_tables, versions
from ..state.model_tables import Manifest
from ..state.past import PastPosts
from ..state.status import has_changed, last_post
from ..state.store import Store, Write, read_head
from ..state.versions import Lists, Version
from .memory import release_freed


@dataclass(frozen=True, slots=True)
class _Published:
    version: Version
    manifest: Manifest
    model: EmbeddingModel


class Refresher:
    """Keeps the model in memory between refreshes. The store is the authority; memory only saves reading."""

    def __init__(self, store: Store, settings: EmbeddingSettings | None = None) -> None:
        self.settings = settings or EmbeddingSettings()
        self._store = store
        self._published: _Published | None = None

    @property
    def embeddings(self) -> Embeddings | None:
        """The version that this refresher last published."""
        published = self._published
        return published.model.embeddings if published else None

    @property
    def version(self) -> int:
        """The number of that version; 0 if there is none."""
        return self._published.version.number if self._published else 0

    @property
    def last_post(self) -> int:
        """The number of the last post that it has learned."""
        return self._published.model.progress.last_post if self._published else 0

    def word_vectors(self) -> Vectors | None:
        """Those of the store's latest version, whoever published it."""
        published = self._published
        with self._store.read() as connection:
            version = versions.latest(connection)
            if published and published.version == version:
                return versions.named(connection, "word", published.model.word_vectors())
            return versions.load_vectors(connection, "word") if version else None

    def prepare(self, neighbors: bool = True) -> Callable[[], int] | None:
        """The job that learns the store as it is now, whatever comes meanwhile; None if nothing is new.

        The job may run in another thread, once, and one at a time. It returns the number of its version,
        or raises Unavailable if another worker published first. Without `neighbors` the version is cheaper,
        and leaves the earlier lists standing until a refresh with them.
        """
        if (writes := self.writes(neighbors)) is None:
            return None

        def job() -> int:
            for write in writes:
                write(self._store)
            return self.version

        return job

    def writes(self, neighbors: bool = True) -> Iterator[Write] | None:
        """As `prepare`, but the caller makes each write before it asks for the next, or else gives up."""
        started = time.perf_counter()
        with self._store.read() as connection:
            head, version = read_head(connection), versions.latest(connection)
            base = version if version and version.settings == self.settings else None
            owed = neighbors and base is not None and base.summary["lists_changed"] is None
            since = base.last_batch if base else 0
            if not owed and not has_changed(connection, since):
                return None
            posts, known = PastPosts(self._store, head), last_post(connection, since)
            removed = [changes.removed_since(connection, since)] if base else []
            resume = self._resuming(connection, base, posts) if base else lambda: None

        def learn() -> Iterator[Write]:
            release_freed()
            before = resume()
            model = copy(before.model) if before else EmbeddingModel(self.settings)
            model.read(posts.after(known), removed, posts)
            release_freed()
            model.train(neighbors)
            release_freed()
            yield from self._publish(model, before, version.number + 1 if version else 1, head.batch, started)

        return learn()

    def _resuming(
        self, connection: Connection, version: Version, posts: PastPosts
    ) -> Callable[[], _Published]:
        """Reads what the snapshot alone has, and returns the function that does the rest."""
        if self._published and self._published.version == version:
            return partial(copy, self._published)
        self._published = None
        tables = dict(versions.load(connection).tables)
        manifest = model_tables.read_manifest(connection, version.number)

        def restore() -> _Published:
            held = posts.numbered(tables["windows"].ragged("posts").values)
            progress = Progress(**version.summary["progress"])
            model = EmbeddingModel.restore(Embeddings(self.settings, tables), progress, held)
            return _Published(version, manifest, model)

        return restore

    def _publish(
        self, model: EmbeddingModel, before: _Published | None, number: int, batch: int, started: float
    ) -> Iterator[Write]:
        tables, earlier = model.embeddings.tables, before.model.embeddings.tables if before else {}
        stored = before.manifest if before else {}
        manifest = yield from model_tables.stage(number, tables, earlier, stored)
        lists = (
            _lists(tables["neighbors"], earlier.get("neighbors"))
            if "neighbors" in tables
            else Lists([], [], [])
        )
        summary = {
            "hashtags": len(tables["hashtags"]),
            "words": len(tables["words"]),
            "posts": len(model.windows.posts),
            "lists_changed": len(lists.hashtags) if "neighbors" in tables else None,
            "warm": before is not None,
            "seconds": round(time.perf_counter() - started, 3),
            "progress": asdict(model.progress),
        }
        version = Version(number, batch, time.time(), self.settings, summary)
        yield partial(versions.publish, version=version, manifest=manifest, lists=lists)
        self._published = _Published(version, manifest, model)


def _lists(lists: Table, earlier: Table | None) -> Lists:
    hashtags, neighbors, scores = changed_lists(lists, earlier)
    dropped = None if earlier is None else np.setdiff1d(earlier.ids, lists.ids, assume_unique=True).tolist()
    return Lists(hashtags.tolist(), lists_json(lists.ids, neighbors, scores), dropped)

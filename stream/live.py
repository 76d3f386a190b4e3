"""Keeps a conceptualizer in step with the store, whichever worker wrote to it."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

import numpy as np
from sqlalchemy import Connection

from ..model.cells import Cells, distinct, pack
from ..model.concepts.conceptualizer import Conceptualizer, fit_topics
from ..model.concepts.settings import RankingSettings
from ..model.concepts.topics import WordTopics
from ..model.ragged import Array
from ..model.vectors import Vectors
from ..state import schema, segments
from ..state.knowledge import load_base
from ..state.segments import Relation
from ..state.store import Store, read_head
from ..state.vocabulary import names_of
from .threads import started

_NOT_LOOKED_UP = -2


class LiveConcepts:
    """The store's knowledge base and term-term counts, with the word vectors it was last given."""

    def __init__(self, store: Store, settings: RankingSettings) -> None:
        self._store = store
        self._settings = settings
        self._conceptualizer: Conceptualizer | None = None
        self._knowledge = self._batch = self._posts = 0
        self._base_ids = np.empty(0, np.int64)  # the base's id of each term id of the store
        self._topics: WordTopics | None = None
        self._offered = 0
        self._fitting: Future[WordTopics] | None = None
        self.model_version = 0

    def use_model(self, version: int, words: Vectors | None, *, wait: bool = True) -> None:
        """Its topics take a while to fit. Without `wait`, the last model stays in use until a later call."""
        if version != self._offered and words is not None:
            fit = partial(fit_topics, words, self._settings)
            self._offered, self._fitting = version, started(fit, "topics")
        if self._fitting and (wait or self._conceptualizer is None or self._fitting.done()):
            self.model_version, self._topics, self._fitting = self._offered, self._fitting.result(), None
            if self._conceptualizer is not None:
                self._conceptualizer.use_topics(self._topics)

    def current(self, meanwhile: Callable[[], object] = lambda: None) -> Conceptualizer:
        """The conceptualizer, having taken in every batch committed so far.

        `meanwhile` is called once the snapshot is taken, so a commit that it starts is not among them.
        """
        with self._store.read() as connection:
            head = read_head(connection)
            meanwhile()
            # Should this be cut short, the next call starts afresh and counts nothing twice.
            conceptualizer, self._conceptualizer = self._conceptualizer, None
            pieces: Iterable[Cells] | None = None
            if conceptualizer is not None and head.knowledge == self._knowledge:
                behind = head.batch > self._batch
                pieces = segments.changes(connection, Relation.TERM_TERM, self._batch) if behind else ()
            if conceptualizer is None or pieces is None:
                conceptualizer = self._start_afresh()
                pieces = segments.scan(connection, Relation.TERM_TERM)
            if head.posts != self._posts:
                conceptualizer.observe(Cells.empty(), head.posts - self._posts)
            for cells in pieces:
                conceptualizer.observe(self._in_base_ids(connection, conceptualizer, cells), 0)
        self._knowledge, self._batch, self._posts = head.knowledge, head.batch, head.posts
        self._conceptualizer = conceptualizer
        return conceptualizer

    def _start_afresh(self) -> Conceptualizer:
        conceptualizer = Conceptualizer(load_base(self._store), self._settings)
        if self._topics is not None:
            conceptualizer.use_topics(self._topics)
        self._posts, self._base_ids = 0, np.empty(0, np.int64)
        return conceptualizer

    def _in_base_ids(self, connection: Connection, conceptualizer: Conceptualizer, cells: Cells) -> Cells:
        ids = self._look_up(connection, conceptualizer, np.concatenate([cells.rows, cells.columns]))
        first, second = ids.reshape(2, -1)
        low, high = np.minimum(first, second), np.maximum(first, second)
        return Cells.gather(pack(low, high)[low >= 0], cells.values[low >= 0])

    def _look_up(self, connection: Connection, conceptualizer: Conceptualizer, ids: Array) -> Array:
        if (short := int(ids.max()) + 1 - len(self._base_ids)) > 0:
            self._base_ids = np.concatenate([self._base_ids, np.full(short, _NOT_LOOKED_UP)])
        if len(new := distinct(ids[self._base_ids[ids] == _NOT_LOOKED_UP])):
            names = names_of(connection, schema.terms, new.tolist())
            self._base_ids[new] = -1
            self._base_ids[list(names)] = conceptualizer.base.term_ids(list(names.values()))
        return self._base_ids[ids]

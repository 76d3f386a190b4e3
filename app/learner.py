"""The facade's writing half: records from Python go through the same pipeline as the daemon's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

from ..batch.replay import BATCH_SIZE, replaying
from ..model.concepts.settings import RankingSettings
from ..model.embedding.settings import EmbeddingSettings
from ..model.errors import TagtideError
from ..model.portions import portions
from ..model.records import ANY_PLATFORM, Delete, Record
from ..state.faults import list_rejected
from ..state.status import model_version
from ..state.store import Store
from ..stream.daemon import Progress
from ..stream.formats.options import ReadOptions
from ..stream.formats.parser import Parser
from ..stream.formats.values import storable
from ..stream.pipeline import Pipeline
from ..stream.refresh import Refresher
from ..stream.schedule import Model, merge_segments, stored_model
from ..stream.service import Plan

Item = TypeVar("Item")

_BATCHES_BETWEEN_MERGES = 16


@dataclass(frozen=True, slots=True)
class Learned:
    """What became of the records of one call."""

    posts: int
    reposts: int
    duplicates: int
    removed: int
    rejected: int

    @classmethod
    def of(cls, done: Progress) -> "Learned":
        return cls(done.posts, done.reposts, done.duplicates, done.removed, done.rejected)


class Learner:
    """For one thread at a time."""

    def __init__(self, store: Store, ranking: RankingSettings) -> None:
        self._store = store
        self._ranking = ranking
        self._pipeline = Pipeline(store, ranking)
        self._parser = Parser()
        self._model: Model = (0, None)
        self._refresher: Refresher | None = None

    def learn(self, values: Iterable[str | Mapping[str, Any]], options: ReadOptions | None) -> Learned:
        if hasattr(values, "columns"):
            raise TagtideError('iterating over a table gives no records: pass `table.to_dict("records")`')
        if self._parser.options != (options or ReadOptions()):
            self._parser = Parser(options)
        parser, done = self._parser, Progress()
        for chunk in _chunks(enumerate(values, 1)):
            self._ingest(
                [r for place, value in chunk for r in parser.parse_value(value, f"record {place}")], done
            )
        return Learned.of(done)

    def replay(
        self, paths: Sequence[str | Path], options: ReadOptions | None, embedding: EmbeddingSettings
    ) -> Learned:
        reading = options or ReadOptions()
        plan = Plan(list(map(str, paths)), reading=reading, embedding=embedding, ranking=self._ranking)
        with replaying(self._store, plan) as daemon:
            daemon.run()
        return Learned.of(daemon.progress)

    def refresh(self, embedding: EmbeddingSettings) -> int:
        if self._refresher is None or self._refresher.settings != embedding:
            self._refresher = Refresher(self._store, embedding)
        if job := self._refresher.prepare():
            self._model = (job(), self._refresher.word_vectors())
        with self._store.connect() as connection:
            return model_version(connection)

    def forget(self, ids: Sequence[str]) -> int:
        if not all(isinstance(post_id, str | Integral) for post_id in ids):
            raise TagtideError("ids are strings, one an argument: write `forget(*ids)` for a list")
        done = Progress()
        for chunk in _chunks(ids):
            self._ingest([Delete(storable(str(post_id).strip()), ANY_PLATFORM) for post_id in chunk], done)
        return done.removed

    def retry_rejected(self, options: ReadOptions | None) -> Learned:
        parser, done = Parser(options or ReadOptions()), Progress()
        with self._store.read() as connection:
            stored = list_rejected(connection)
        done.rejected = sum(not old.record.payload for old in stored)  # there is nothing to read again
        for chunk in _chunks(old for old in stored if old.record.payload):
            records = [r for old in chunk for r in parser.parse(old.record.payload, old.record.position)]
            self._ingest(records, done, [old.digest for old in chunk])
        return Learned.of(done)

    def _ingest(self, records: list[Record], done: Progress, retried: Sequence[int] = ()) -> None:
        self._model = stored_model(self._store, self._model)
        self._pipeline.concepts.use_model(*self._model)
        *first, last = portions(records)
        for part, cleared in [*((part, ()) for part in first), (last, retried)]:
            outcome = self._pipeline.ingest(part, retried=cleared)
            done.add(outcome)
            if outcome.batch % _BATCHES_BETWEEN_MERGES == 0:
                merge_segments(self._store)


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, BATCH_SIZE)):
        yield chunk

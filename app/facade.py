"""The one object that learns and answers. What needs numpy is imported when first used."""

import threading
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..model.concepts.settings import RankingSettings
from ..model.embedding.settings import EmbeddingSettings
from ..state.status import Status, read_status
from ..state.store import Store
from ..stream.formats.options import ReadOptions
from .queries.analysing import Analysing
from .queries.asking import Asking

if TYPE_CHECKING:
    from ..model.concepts.results import Conceptualization, HashtagConcepts, Imported, TermEntry
    from ..model.knowledge.tables import Layout
    from ..model.vectors import Vectors
    from ..state.check import Discrepancy
    from ..state.faults import StoredRejection
    from .concepts import ConceptQueries
    from .embeddings import Suggestion, Topic
    from .learner import Learned, Learner
    from .settings import Chosen


class Tagtide(Asking, Analysing):
    """A store, opened for learning and for questions. Any thread may use it, while a daemon writes too."""

    def __init__(
        self,
        db: str | Path | Store = "tagtide.db",
        *,
        create: bool = True,
        embedding: "Chosen" = None,
        ranking: RankingSettings | None = None,
    ) -> None:
        self._given: dict[str, Any] = {}
        if embedding is not None:
            from .settings import given_settings

            self._given = given_settings(embedding)
        self.store = db if isinstance(db, Store) else Store(db, create=create)
        self.ranking = ranking or RankingSettings()
        self._learning = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def embedding(self) -> EmbeddingSettings:
        """The settings of the next refresh: those that were given, and otherwise the latest model's."""
        from .settings import settings_for

        return settings_for(self.store, self._given)[0]

    # Learning

    def learn(
        self,
        records: Iterable[str | Mapping[str, Any]] | str | Mapping[str, Any],
        options: ReadOptions | None = None,
    ) -> "Learned":
        """Count texts, or records in any known shape. A bad one is stored as rejected.

        Counts and concepts are current on return; neighbours are after the next `refresh`.
        """
        several: Any = [records] if isinstance(records, str | Mapping) else records
        with self._learning:
            return self._learner.learn(several, options)

    def replay(self, *paths: str | Path, options: ReadOptions | None = None) -> "Learned":
        """Read files or folders from where the last replay of them stopped, and refresh the model."""
        with self._learning:
            return self._learner.replay(paths, options, self.embedding)

    def refresh(self) -> int:
        """Bring the model up to date with the counts. Returns its version."""
        with self._learning:
            return self._learner.refresh(self.embedding)

    def forget(self, *ids: str) -> int:
        """Delete the posts with these ids, on any platform, now and should they come again. Says how many."""
        with self._learning:
            return self._learner.forget(ids)

    def retry_rejected(self, options: ReadOptions | None = None) -> "Learned":
        """Read the rejected records again. Those that still fail stay."""
        with self._learning:
            return self._learner.retry_rejected(options)

    def import_knowledge(
        self,
        path: str | Path,
        *,
        replace: bool = False,
        layout: "Layout" = "auto",
        encoding: str | None = None,
        skip_malformed: bool = False,
    ) -> "Imported":
        """Add a file of isA facts to the knowledge base, or `replace` it. Old posts keep their concepts."""
        from .knowledge import import_file

        return import_file(self.store, Path(path), replace, layout, encoding or "utf-8-sig", skip_malformed)

    def reset_knowledge(self) -> None:
        """Go back to the built-in knowledge base."""
        from ..state.knowledge import reset_base

        reset_base(self.store)

    # Questions

    def suggest(self, text: str, k: int = 10) -> list["Suggestion"]:
        """The `k` likeliest hashtags for a text, besides any that it has; none if nothing in it is known."""
        return self._embeddings.suggest([text], k)[0]

    def suggest_many(self, texts: Iterable[str], k: int = 10) -> list[list["Suggestion"]]:
        """As `suggest` for each text, and much faster."""
        return self._embeddings.suggest([texts] if isinstance(texts, str) else list(texts), k)

    def topics(self, count: int = 20, top: int = 10, by: str = "cluster") -> list["Topic"]:
        """Clusters of hashtags, or the paper's topics `by="dimension"`, with top words and hashtags."""
        return self._embeddings.topics(count, top, by)

    def vectors(self, kind: str = "hashtag") -> "Vectors":
        """The names and the matrix of the vectors of each `hashtag`, `word` or `post`."""
        return self._embeddings.vectors(kind)

    def vector_lines(self, kind: str = "hashtag") -> Generator[str, None, None]:
        """The same vectors as the lines of a file in word2vec's text format."""
        return self._embeddings.vector_lines(kind)

    def concepts(self, text: str) -> "Conceptualization":
        """The text's concepts and key terms, best first, with each term's sense in it."""
        return self._concepts.concepts([text])[0]

    def concepts_many(self, texts: Iterable[str]) -> list["Conceptualization"]:
        """The same for many texts, several times faster a text."""
        return self._concepts.concepts([texts] if isinstance(texts, str) else list(texts))

    def hashtag_concepts(self, hashtag: str, k: int = 10) -> "HashtagConcepts":
        """The mean concept scores of the hashtag's latest posts. Raises UnknownHashtag."""
        from .concepts import hashtag_concepts

        return hashtag_concepts(self.store, hashtag, k)

    def term(self, name: str) -> "TermEntry":
        """Its senses in the knowledge base, or else those inferred from the stream. Raises UnknownTerm."""
        return self._concepts.term(name)

    def status(self) -> Status:
        with self.store.read() as connection:
            return read_status(connection)

    def counts(self, relation: str) -> Iterator[tuple[Any, ...]]:
        """Rows of names and a value, sorted by name, from one snapshot."""
        from ..state.tables import read_counts

        with self.store.read() as connection:
            yield from read_counts(connection, relation)

    def rejected(self, limit: int | None = None) -> list["StoredRejection"]:
        """The records that could not be read, oldest first."""
        from ..state.faults import list_rejected

        with self.store.read() as connection:
            return list_rejected(connection, limit)

    def check(self) -> list["Discrepancy"]:
        """Count the stored posts afresh. The list is empty when every stored count agrees."""
        from ..state.check import check

        with self.store.read() as connection:
            return check(connection)

    @cached_property
    def _concepts(self) -> "ConceptQueries":
        from .concepts import ConceptQueries

        return ConceptQueries(self.store, self.ranking)

    @cached_property
    def _learner(self) -> "Learner":
        from .learner import Learner

        return Learner(self.store, self.ranking)


def open(
    db: str | Path = "tagtide.db",
    *,
    embedding: "Chosen" = None,
    ranking: RankingSettings | None = None,
) -> Tagtide:
    """Open a SQLite file or a postgresql:// URL, making the store if it is not there.

    The model keeps its settings, but for those in `embedding`: a dict of some, or an object with all.
    """
    return Tagtide(db, embedding=embedding, ranking=ranking)

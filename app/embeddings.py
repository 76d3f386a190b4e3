"""Questions to the embedding model, in names: suggestions, topics and vectors."""

import re
import threading
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec
import numpy as np
from sqlalchemy import Connection, Table

from ..model.embedding.embeddings import Embeddings
from ..model.embedding.table import locate
from ..model.errors import TagtideError
from ..model.ragged import Array, Named, Ragged
from ..model.text.tokenizer import Tokenizer
from ..model.vectors import Vectors
from ..state import schema, versions
from ..state.archive import StoredPosts
from ..state.queries.curation import Rules, read_rules
from ..state.status import model_version
from ..state.store import Store, read_head
from ..state.vocabulary import ids_of
from .queries.arguments import MAX_RESULTS, checked_count

_POSTS_A_HASHTAG = 30
"""The usual spellings of a topic's stems are looked up in these."""

_UNSAFE_IN_KEY = re.compile(r"[\s%\x00-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Suggestion:
    hashtag: str
    score: float
    """The model's estimate of the chance that this is the text's hashtag."""


@dataclass(frozen=True, slots=True)
class Topic:
    words: list[str]
    """The most telling first."""
    hashtags: list[str]
    uses: int
    """Of all the topic's hashtags, not only those shown."""


class EmbeddingQueries:
    """Answers from the store's latest version, which it keeps in memory until there is a newer one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._tokenizer = Tokenizer()
        self._loaded: tuple[int, Embeddings] | None = None

    def suggest(self, texts: Sequence[str], k: int) -> list[list[Suggestion]]:
        checked_count(k)
        with self._lock:
            tokens = self._tokenizer.tokenize(texts)
            named_words, named_hashtags = tokens.words(), tokens.hashtags()
        with self._store.read() as connection:
            embeddings = self.current(connection)
            words = _ids(connection, schema.words, named_words)
            hashtags = _ids(connection, schema.hashtags, named_hashtags)
            rules = read_rules(connection)
            spare = min(len(rules.muted) + len(rules.merged), MAX_RESULTS)
            ids, chances = embeddings.suggest(words, k + spare, hashtags)
            names = versions.names(connection, "hashtag", np.unique(ids))
        # With nothing known in a text, the model could only name what is popular.
        ids[~(_any_known(embeddings.words.ids, words) | _any_known(embeddings.hashtags.ids, hashtags))] = 0
        results = []
        for row, row_chances, own in zip(ids.tolist(), chances.tolist(), named_hashtags.lists(), strict=True):
            shown = _shown(zip(map(names.get, row), row_chances, strict=True), rules)
            for name in own:
                del shown[rules.canonical(name)]
            results.append(
                [Suggestion(name, float(f"{chance:.4g}")) for name, chance in shown.most_common(k)]
            )
        return results

    def topics(self, count: int, top: int, by: str) -> list[Topic]:
        from ..model.embedding.topics import by_cluster, by_dimension  # scipy.cluster is slow to import
        from .queries.snapshot import Snapshot

        checked_count(count, "the number of topics")
        checked_count(top, "top")
        finders = {"cluster": by_cluster, "dimension": by_dimension}
        if by not in finders:
            raise TagtideError(f"topics are found by cluster or by dimension, not by {by!r}")

        with self._store.read() as connection:
            found = finders[by](self.current(connection), count, top)
            none = np.empty(0, np.int64)
            hashtags = np.unique(np.concatenate([none, *(topic.hashtags for topic in found)]))
            names, rules = versions.names(connection, "hashtag", hashtags), read_rules(connection)
            words = Snapshot(connection).readable(
                [word for topic in found for word in topic.words.tolist()],
                StoredPosts(connection).latest(hashtags, _POSTS_A_HASHTAG),
            )
        return [
            Topic(
                [words[word] for word in topic.words.tolist() if word in words],
                list(_shown(((names.get(hashtag), 1) for hashtag in topic.hashtags.tolist()), rules)),
                topic.uses,
            )
            for topic in found
        ]

    def vectors(self, kind: str) -> Vectors:
        """Those of hashtags and words come most used first, as word2vec's readers expect."""
        with self._store.read() as connection:
            count, dimensions, chunks = _vectors(connection, kind)
            names, matrix, uses = [], np.empty((count, dimensions), np.float32), np.empty(count, np.int64)
            for chunk in chunks:
                rows = slice(len(names), len(names) + len(chunk.names))
                matrix[rows], uses[rows] = chunk.matrix, chunk.uses
                names += chunk.names
        return Vectors(names, matrix, uses)

    def vector_lines(self, kind: str) -> Generator[str, None, None]:
        """word2vec's text format. In a name, white space and `%` are percent-encoded."""
        with self._store.read() as connection:
            count, dimensions, chunks = _vectors(connection, kind)
            yield f"{count} {dimensions}\n"
            for chunk in chunks:
                for name, vector in zip(chunk.names, chunk.matrix, strict=True):
                    key = _UNSAFE_IN_KEY.sub(lambda match: quote(match[0]), name)
                    values = msgspec.json.encode(vector.astype(np.float64).round(6).tolist())
                    yield f"{key} {values[1:-1].replace(b',', b' ').decode()}\n"

    def current(self, connection: Connection) -> Embeddings:
        """The latest version in this snapshot, for suggestions, topics and the vectors of texts."""
        version = model_version(connection)
        with self._lock:
            if self._loaded is None or self._loaded[0] != version:
                self._loaded = version, versions.load(connection).for_texts()
            return self._loaded[1]


def _vectors(connection: Connection, kind: str) -> tuple[int, int, Iterable[Vectors]]:
    """Their number, their length, and the vectors a chunk at a time."""
    if kind not in ("hashtag", "word", "post"):
        raise TagtideError(f"there are vectors of each hashtag, word and post, not of {kind!r}")
    embeddings = versions.load(connection)
    dimensions = embeddings.settings.dimensions
    if kind == "post":
        chunks = (
            Vectors(keys, embeddings.post_vectors(posts), np.ones(len(posts), np.int64))
            for keys, posts in StoredPosts(connection).keyed()
        )
        return read_head(connection).posts, dimensions, chunks
    vectors = versions.named(connection, kind, embeddings.hashtags if kind == "hashtag" else embeddings.words)
    order = np.argsort(-vectors.uses, kind="stable")
    ordered = Vectors(
        [vectors.names[row] for row in order.tolist()], vectors.matrix[order], vectors.uses[order]
    )
    return len(order), dimensions, [ordered]


def _ids(connection: Connection, table: Table, named: Named) -> Ragged:
    """The store's ids; 0 for a name that it does not have."""
    ids = ids_of(connection, table, named.names)
    return named.ids.through(np.array([ids.get(name, 0) for name in named.names], np.int32))


def _shown(scored: Iterable[tuple[str | None, float]], rules: Rules) -> Counter[str]:
    """Without erased and muted hashtags, and with merged spellings added up."""
    totals: Any = Counter()
    for name, score in scored:
        if name and (shown := rules.shown(name)):
            totals[shown] += score
    return totals


def _any_known(ids: Array, rows: Ragged) -> Array:
    return rows.where(locate(ids, rows.values) >= 0).lengths > 0

"""Texts as vectors, for clustering or as features: their concepts, topic and embeddings."""

import numpy as np
from scipy import sparse

from ..knowledge.base import KnowledgeBase
from ..knowledge.english import english
from ..ragged import Array, Named, Ragged
from ..text.names import fold
from ..text.scanner import Kind
from ..text.tokenizer import Tokens
from ..vectors import Vectors, unit
from .conceptualizer import Conceptualizer, Ranking
from .segmenter import Segments
from .senses import Readings

DIMENSIONS = 64
MAX_COLUMNS = 1000
"""The most used concepts, and function words, get a column."""

WEIGHTS = {
    "concepts": 0.7,
    "senses": 0.7,
    "topic": 1.0,
    "function words": 0.6,
    "question": 1.5,
    "stream": 0.7,
}

ASKS_FOR = {
    "who": 0, "whom": 0, "whose": 0, "who's": 0, "where": 1, "where's": 1, "when": 2, "why": 3,
    "how": 4, "how's": 4,
}  # fmt: skip
"""A question is about what it asks for, which no noun in it names: a person, place, time, cause or manner."""


def concept_scores(ranking: Ranking, base: KnowledgeBase) -> sparse.csr_array:
    """A row for each text and a column for each concept of the base."""
    return _matrix(ranking.concepts, ranking.concept_scores, len(base.concept_sizes))


def represent(conceptualizer: Conceptualizer, tokens: Tokens, words: Vectors | None = None) -> Array:
    """One row a text: the weighted `parts`, on their principal axes.

    Weights, centres and axes come from these texts, so compare only rows of one call.
    """
    rows = unit(
        np.hstack([WEIGHTS[name] * part for name, part in parts(conceptualizer, tokens, words).items()])
    )
    rows -= rows.sum(axis=0) / max(len(rows), 1)
    return rows @ np.linalg.eigh(rows.T @ rows)[1][:, : -DIMENSIONS - 1 : -1]


def parts(conceptualizer: Conceptualizer, tokens: Tokens, words: Vectors | None = None) -> dict[str, Array]:
    """Blocks of columns, each with rows of length one or zero."""
    segments = conceptualizer.segmenter.segment(tokens)
    readings = conceptualizer.read_segments(segments)
    ranking = conceptualizer.rank_readings(readings)
    blocks = {
        "concepts": _commonest(_with_idf(concept_scores(ranking, conceptualizer.base).power(0.5))),
        "senses": _sense_topics(conceptualizer.base, readings, ranking),
        "topic": _word_topics(segments),
        "function words": _function_words(tokens),
        "question": _questions(tokens),
    }
    return blocks | ({"stream": _stream_topics(tokens, words)} if words is not None and words.names else {})


def _sense_topics(base: KnowledgeBase, readings: Readings, ranking: Ranking) -> Array:
    own = (readings.senses >= 0) & (readings.senses < len(base.sense_topics))
    rows = Ragged(
        ranking.terms.offsets, np.where(own, readings.senses, len(base.sense_topics) + ranking.senses)
    )
    topics = np.concatenate([base.sense_topics, base.concept_topics])
    known = rows.values < len(topics)
    return _centered(_matrix(rows.where(known), np.sqrt(ranking.term_scores[known]), len(topics)) @ topics)


def _word_topics(segments: Segments) -> Array:
    known, rows = english(), segments.pieces.through(segments.records["row"])
    rows = rows.where(rows.values >= 0)
    return _centered(_with_idf(_matrix(rows, known.weights[rows.values], len(known.topics))) @ known.topics)


def _function_words(tokens: Tokens) -> Array:
    stops = tokens.forms.where(tokens.lexicon.kind_column()[tokens.forms.values] == Kind.STOP.value)
    folded = Named.from_lists(map(fold, row) for row in Named(tokens.lexicon.spellings, stops).lists())
    return _commonest(_with_idf(_matrix(folded.ids, np.ones(len(folded.ids.values)), len(folded.names))))


def _questions(tokens: Tokens) -> Array:
    rows = tokens.forms.lengths.nonzero()[0]
    firsts = tokens.forms.values[tokens.forms.offsets[rows]].tolist()
    asked = np.full(len(tokens), -1)
    asked[rows] = [ASKS_FOR.get(fold(tokens.lexicon.spellings[form]), -1) for form in firsts]
    return (asked[:, None] == np.arange(max(ASKS_FOR.values()) + 1)).astype(np.float32)


def _stream_topics(tokens: Tokens, words: Vectors) -> Array:
    stems, places = tokens.words(), {name: place for place, name in enumerate(words.names)}
    ids = stems.ids.through(np.array([places.get(name, -1) for name in stems.names], np.int32))
    ids = ids.where(ids.values >= 0)
    used = _with_idf(_matrix(ids, np.ones(len(ids.values)), len(words.names)))
    return _centered(used @ unit(words.matrix - words.matrix.mean(axis=0)))


def _matrix(ids: Ragged, values: Array, columns: int) -> sparse.csr_array:
    cells = (ids.rows.astype(np.int32), ids.values.astype(np.int32))
    return sparse.csr_array((values.astype(np.float32), cells), shape=(len(ids), columns))


def _texts_with(matrix: sparse.csr_array) -> Array:
    return np.bincount(matrix.indices)


def _with_idf(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data *= (1 + np.log(len(matrix.indptr) / (1 + _texts_with(matrix))))[matrix.indices]
    return matrix


def _commonest(matrix: sparse.csr_array) -> Array:
    uses = _texts_with(matrix)
    columns = (-uses).argsort(kind="stable")[:MAX_COLUMNS]
    return unit(matrix[:, columns[uses[columns] > 0]].toarray())


def _centered(vectors: Array) -> Array:
    vectors = unit(vectors)
    present = np.count_nonzero(vectors, axis=1) > 0
    return unit(vectors - vectors.sum(axis=0) / max(int(present.sum()), 1)) * present[:, None]

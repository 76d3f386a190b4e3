"""Texts as vectors, for clustering or as features: their concepts, their topic and the stream's embeddings."""

import numpy as np
from scipy import sparse

from ..knowledge.base import KnowledgeBase
from ..knowledge.english import english, unit
from ..ragged import Array, Named, Ragged
from ..text.names import fold
from ..text.scanner import Kind
from ..text.tokenizer import Tokens
from ..vectors import Vectors
from .conceptualizer import Conceptualizer, Ranking

MAX_COLUMNS = 1000
"""The most used concepts, and function words, get a column."""

WEIGHTS = {"concepts": 0.5, "senses": 0.7, "topic": 1.0, "function words": 0.3, "stream": 0.5}


def concept_scores(ranking: Ranking, base: KnowledgeBase) -> sparse.csr_array:
    """A row for each text and a column for each concept of the base."""
    return _matrix(ranking.concepts, ranking.concept_scores, len(base.concept_sizes))


def represent(conceptualizer: Conceptualizer, tokens: Tokens, words: Vectors | None = None) -> Array:
    """One row a text. Weights and centres come from these texts, so compare only rows of one call."""
    blocks = parts(conceptualizer, tokens, words)
    return np.hstack([WEIGHTS[name] * block for name, block in blocks.items()])


def parts(conceptualizer: Conceptualizer, tokens: Tokens, words: Vectors | None = None) -> dict[str, Array]:
    """The blocks of `represent`, each with rows of length one or zero."""
    base, lexicon = conceptualizer.base, tokens.lexicon
    readings = conceptualizer.read(tokens)
    ranking = conceptualizer.rank_readings(readings)
    concepts = _with_idf(concept_scores(ranking, base).sqrt())

    own = (readings.senses >= 0) & (readings.senses < len(base.sense_topics))
    rows = np.where(own, readings.senses, len(base.sense_topics) + ranking.senses)
    topics = np.concatenate([base.sense_topics, base.concept_topics])
    known = rows < len(topics)
    senses = _matrix(
        Ragged(ranking.terms.offsets, rows).where(known), np.sqrt(ranking.term_scores[known]), len(topics)
    )

    segments = conceptualizer.segmenter.segment(tokens)
    word_rows = segments.pieces.through(segments.records["row"])
    word_rows = word_rows.where(word_rows.values >= 0)
    spoken = _with_idf(_matrix(word_rows, english().weights[word_rows.values], len(english().topics)))

    stops = Named(
        lexicon.spellings, tokens.forms.where(lexicon.kind_column()[tokens.forms.values] == Kind.STOP.value)
    )
    stops = Named.from_lists(map(fold, row) for row in stops.lists())
    blocks = {
        "concepts": _commonest(concepts),
        "senses": _centered(senses @ topics),
        "topic": _centered(spoken @ english().topics),
        "function words": _commonest(
            _with_idf(_matrix(stops.ids, np.ones(len(stops.ids.values)), len(stops.names)))
        ),
    }
    if words is not None and words.names:
        stems = tokens.words()
        places = {name: place for place, name in enumerate(words.names)}
        ids = stems.ids.through(np.array([places.get(name, -1) for name in stems.names], np.int32))
        ids = ids.where(ids.values >= 0)
        used = _with_idf(_matrix(ids, np.ones(len(ids.values)), len(places)))
        blocks["stream"] = _centered(used @ unit(words.matrix - words.matrix.mean(axis=0)))
    return blocks


def _matrix(ids: Ragged, values: Array, columns: int) -> sparse.csr_array:
    cells = (ids.rows.astype(np.int32), ids.values.astype(np.int32))
    return sparse.csr_array((values.astype(np.float32), cells), (len(ids), columns))


def _texts_with(matrix: sparse.csr_array) -> Array:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _with_idf(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data *= (1 + np.log((1 + matrix.shape[0]) / (1 + _texts_with(matrix))))[matrix.indices]
    return matrix


def _commonest(matrix: sparse.csr_array) -> Array:
    uses = _texts_with(matrix)
    columns = (-uses).argsort(kind="stable")[:MAX_COLUMNS]
    return unit(matrix[:, columns[uses[columns] > 0]].toarray())


def _centered(vectors: Array) -> Array:
    vectors = unit(vectors)
    present = vectors.any(axis=1)
    return unit(vectors - vectors.sum(axis=0) / max(present.sum(), 1)) * present[:, None]

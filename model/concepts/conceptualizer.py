"""Gives texts their terms, senses and concepts."""

from dataclasses import dataclass

import numpy as np

from ..cells import Cells
from ..knowledge.base import KnowledgeBase
from ..ragged import Array, Ragged
from ..text.tokenizer import Tokens
from ..vectors import Vectors
from .coranking import PARAMETERS, corank
from .live_counts import LiveCounts
from .segmenter import Segmenter, Segments
from .senses import Readings, choose_senses
from .settings import RankingSettings
from .topics import WordTopics


@dataclass(frozen=True, slots=True)
class Ranking:
    terms: Ragged
    """The terms of each text in order, repeats included. `term_scores` and `senses` run parallel to them."""
    term_scores: Array
    senses: Array
    """The concept that the term stands for in this text."""
    concepts: Ragged
    """The best concepts of each text, best first."""
    concept_scores: Array


def fit_topics(words: Vectors, settings: RankingSettings) -> WordTopics:
    """The slow part of taking up a model's word vectors. The paper's ranking reads no topics."""
    if settings.ranking == "paper":
        return WordTopics.builtin()
    return WordTopics.adapted(words, settings.stream_weight)


class Conceptualizer:
    """For one thread at a time."""

    def __init__(self, base: KnowledgeBase, settings: RankingSettings | None = None) -> None:
        self.base = base
        self.settings = settings = settings or RankingSettings()
        self.segmenter = Segmenter(base)
        self._counts = LiveCounts(settings.max_pairs)
        self._parameters = np.array(
            [tuple(getattr(settings, name) for name in PARAMETERS.names or ())], PARAMETERS
        )
        self._topics = WordTopics.builtin()
        self._paper = None
        if settings.ranking == "paper":
            from .paper import PaperGraph  # SciPy is slow to import

            self._paper = PaperGraph(base, self._counts, settings.eta_cc)

    def observe(self, pairs: Cells, posts: int) -> None:
        """Add signed changes to the counts of `cooccurrence.term_term` and to the number of posts."""
        self._counts.add(pairs, posts)

    def use_vectors(self, words: Vectors) -> None:
        """Judge context with the stream's word vectors too, from the next text on."""
        self.use_topics(fit_topics(words, self.settings))

    def use_topics(self, topics: WordTopics) -> None:
        """As `use_vectors`, where `fit_topics` has been called elsewhere."""
        self._topics = topics
        if self._paper:
            self._paper.expire()

    def read(self, tokens: Tokens) -> Readings:
        """The terms of each text and their candidate concepts, not yet ranked."""
        return self.read_segments(self.segmenter.segment(tokens))

    def read_segments(self, segments: Segments) -> Readings:
        if self._paper:
            return self._paper.readings(self.segmenter.plain_terms(segments))
        return choose_senses(self.base, segments, self._topics, self.settings)

    def rank(self, tokens: Tokens) -> Ranking:
        return self.rank_readings(self.read(tokens))

    def rank_readings(self, readings: Readings) -> Ranking:
        terms, links = readings.terms, readings.links
        blocks = (
            self._paper.blocks(terms.values)
            if self._paper
            else (np.empty(0, np.int64), np.empty(0, np.float32))
        )
        term_scores, senses = np.empty(len(terms.values), np.float32), np.empty(len(terms.values), np.int32)
        offsets = np.zeros(len(terms) + 1, np.int64)
        concepts, scores = np.empty(len(links.values), np.int32), np.empty(len(links.values), np.float32)
        corank(
            terms.offsets, terms.values, readings.costs, readings.weights, links.offsets, links.values,
            readings.strengths, *blocks, self.base.concept_sizes, self._counts.table, self._counts.posts,
            self._parameters, self._paper is not None, term_scores, senses, offsets, concepts, scores,
        )  # fmt: skip
        return Ranking(
            terms, term_scores, senses, Ragged(offsets, concepts[: offsets[-1]]), scores[: offsets[-1]]
        )

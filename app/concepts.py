"""Questions about concepts, in names: of a text, of a hashtag and of a term."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from ..model.concepts.conceptualizer import Conceptualizer, Ranking, fit_topics
from ..model.concepts.inference import MIN_SHARE, Inference, unknown_words, with_terms
from ..model.concepts.results import Concept, Conceptualization, HashtagConcepts, Sense, Term, TermEntry
from ..model.concepts.segmenter import Segments
from ..model.concepts.senses import Readings
from ..model.concepts.settings import RankingSettings
from ..model.errors import TagtideError
from ..model.knowledge.base import KnowledgeBase
from ..model.text.names import fold
from ..model.text.tokenizer import Tokenizer, Tokens
from ..model.vectors import Vectors
from ..state.concepts import StampWatch, latest_concepts, pairs_among, read_stamp
from ..state.knowledge import read_base
from ..state.store import Store, read_head
from ..state.versions import load_vectors
from ..stream.live import LiveConcepts
from ..stream.threads import started

HASHTAG_POSTS = 2000
"""A hashtag's concepts come from this many of its latest posts."""

MAX_TEXT_LENGTH = 1_000_000


class UnknownTerm(TagtideError):
    """The knowledge base lacks the term, and the stream says too little about it."""


class ConceptQueries:
    """Follows the store, if there is one. Any thread may use it.

    With `once`, only the counts between the terms of the first texts are read: quick, for a single question.
    """

    def __init__(self, store: Store | None, settings: RankingSettings, *, once: bool = False) -> None:
        self._store, self._settings = store, settings
        self._lock = threading.Lock()
        self._tokenizer = Tokenizer()
        self._live = (
            LiveConcepts(store, settings) if store and not (once and settings.ranking == "default") else None
        )
        self._conceptualizer: Conceptualizer | None = None
        self._stamp = (-1, -1, 0)
        self._watch = StampWatch(store) if store and self._live else None
        self._words: Vectors | None = None
        self._inference: Inference | None = None

    def concepts(self, texts: Sequence[str]) -> list[Conceptualization]:
        if any(len(text) > MAX_TEXT_LENGTH for text in texts):
            raise TagtideError(f"a text may have up to {MAX_TEXT_LENGTH:,} characters")
        with self._lock:
            conceptualizer, fitting = self._current(), None
            if self._words is not None and not self._live:  # on the other core, while the kernels load
                fitting = started(partial(fit_topics, self._words, self._settings), "topics")
            tokens = self._tokenizer.tokenize(texts)
            segments = conceptualizer.segmenter.segment(tokens)
            if fitting:
                conceptualizer.use_topics(fitting.result())
            readings = conceptualizer.read_segments(segments)
            if self._store and not self._live:
                self._read_counts(self._store, conceptualizer, readings)
            extended, inferred = self._with_inferred(conceptualizer.base, tokens, segments, readings)
            return _in_names(conceptualizer.base, conceptualizer.rank_readings(extended), readings, inferred)

    def term(self, name: str) -> TermEntry:
        with self._lock:
            conceptualizer, tokens = self._current(), self._tokenizer.tokenize([name[:MAX_TEXT_LENGTH]])
            base, segments = conceptualizer.base, conceptualizer.segmenter.segment(tokens)
            terms, matches = base.term_ids([name]).tolist(), segments.matches.values
            # A plural, a possessive or a hashtag is a single match over the whole of the name.
            if (matches["end"] - matches["start"]).tolist() == [len(segments.pieces.values)]:
                terms += [int(matches["term"][0]), int(matches["root_term"][0])]
            for term in terms:
                if term >= 0:
                    return TermEntry(base.terms[term], _senses(base, term), base.version)
            stems = tokens.words().names
            voted = self._inferred(base, stems[0]) if len(stems) == 1 else []
        if not voted:
            raise UnknownTerm(
                f"the knowledge base lacks {name[:80]!r}, and the stream says too little about it"
            )
        senses = [Sense([base.concepts[concept]], round(share, 4), True) for concept, share in voted]
        return TermEntry(fold(name.strip()), senses, base.version)

    def _with_inferred(
        self, base: KnowledgeBase, tokens: Tokens, segments: Segments, readings: Readings
    ) -> tuple[Readings, list[str]]:
        """The readings with the words that the base lacks, and those words. Their ids follow the base's."""
        if self._words is None or self._settings.ranking == "paper":
            return readings, []
        ids: dict[str, int] = {}
        guesses = [
            (text, ids.setdefault(fold(spelling).removesuffix("'s"), len(base) + len(ids)), concept, share)
            for text, spelling, stem in unknown_words(tokens, segments)
            for concept, share in self._inferred(base, stem)[:1]
            if share >= MIN_SHARE
        ]
        columns = map(np.array, zip(*guesses, strict=True))
        return with_terms(readings, *columns) if guesses else readings, list(ids)

    def _current(self) -> Conceptualizer:
        if self._store is None:
            self._conceptualizer = self._conceptualizer or Conceptualizer(
                KnowledgeBase.builtin(), self._settings
            )
            return self._conceptualizer
        if self._watch and self._conceptualizer and self._watch.stamp() == self._stamp:
            return self._conceptualizer
        with self._store.read() as connection:
            stamp = read_stamp(connection)
            if stamp[1:] != self._stamp[1:]:
                self._inference = None
            if stamp[2] != self._stamp[2]:
                self._words = load_vectors(connection, "word")
            if not self._live:
                self._conceptualizer = Conceptualizer(read_base(connection, stamp[1]), self._settings)
        if self._live:
            self._live.use_model(stamp[2], self._words)
            self._conceptualizer = self._live.current()
        self._stamp = stamp
        assert self._conceptualizer is not None
        return self._conceptualizer

    def _read_counts(self, store: Store, conceptualizer: Conceptualizer, readings: Readings) -> None:
        ids = np.array(sorted(set(readings.terms.values.tolist())), np.int64)
        with store.read() as connection:
            pairs = pairs_among(connection, conceptualizer.base.term_names(ids), ids)
            conceptualizer.observe(pairs, read_head(connection).posts)

    def _inferred(self, base: KnowledgeBase, stem: str) -> list[tuple[int, float]]:
        if self._words is None or not self._words.names:
            return []
        if self._inference is None or self._inference.base is not base:
            self._inference = Inference(base, self._words)
        return self._inference.concepts(stem)


def hashtag_concepts(store: Store, hashtag: str, k: int) -> HashtagConcepts:
    """The mean of the concept scores of its latest posts. A text that is repeated counts once."""
    from .queries.snapshot import Snapshot  # a question about a text need not wait for it

    if k < 1:
        raise TagtideError(f"k must be at least 1, not {k}")
    with store.read() as connection:
        view = Snapshot(connection)
        found = view.find(hashtag)
        name, stored = view.name(found), latest_concepts(connection, view.spellings([found]), HASHTAG_POSTS)
    different = {fingerprint or scores: scores for fingerprint, scores in stored}
    sums: Counter[str] = Counter()
    for scores in different.values():
        sums.update(msgspec.json.decode(scores))
    concepts = [Concept(concept, round(total / len(different), 4)) for concept, total in sums.most_common(k)]
    return HashtagConcepts(name, len(different), concepts)


def _senses(base: KnowledgeBase, term: int) -> list[Sense]:
    """Senses with the same concepts are shown as one."""
    entries = slice(*base.term_senses.offsets[term : term + 2])
    concepts, counts = base.concepts_of(base.term_senses.values[entries]), base.counts[entries].tolist()
    sums: Counter[tuple[str, ...]] = Counter()
    for names, count in zip(concepts.split(base.concept_names(concepts.values)), counts, strict=True):
        sums[tuple(names)] += count
    total = sum(counts)
    return [Sense(list(names), round(count / total, 4)) for names, count in sums.most_common()]


def _in_names(
    base: KnowledgeBase, ranking: Ranking, stated: Readings, inferred: list[str]
) -> list[Conceptualization]:
    """Term ids past the base's own are places in `inferred`."""
    size, sense_names = len(base), base.concept_names(ranking.senses)
    terms = [
        Term(base.terms[term] if term < size else inferred[term - size], round(score, 4), sense, term >= size)
        for term, score, sense in zip(
            ranking.terms.values.tolist(), ranking.term_scores.tolist(), sense_names, strict=True
        )
    ]
    concepts = list(zip(ranking.concepts.values.tolist(), ranking.concept_scores.tolist(), strict=True))
    links = stated.links.values.tolist()
    bounds = stated.links.offsets[stated.terms.offsets].tolist()
    return [
        Conceptualization(
            [
                Concept(base.concepts[concept], round(score, 4), concept not in links[start:end])
                for concept, score in scored
            ],
            sorted(dict.fromkeys(found), key=lambda term: -term.score),
        )
        for scored, found, start, end in zip(
            ranking.concepts.split(concepts), ranking.terms.split(terms), bounds, bounds[1:], strict=False
        )
    ]

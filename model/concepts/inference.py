"""Concepts for a word that the knowledge base lacks, voted by its nearest neighbours in the stream."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..knowledge.base import Case, KnowledgeBase
from ..knowledge.english import Rival, Role, english
from ..knowledge.keys import find_all
from ..ragged import Array, Ragged, spans
from ..text.lexicon import hash64
from ..text.scanner import Kind
from ..text.tokenizer import Tokens
from ..vectors import Vectors, unit
from .pieces import UNKNOWN_COST
from .segmenter import Segments
from .senses import Readings

NEIGHBORS = 30
MIN_USES = 5
MIN_COSINE = 0.3
MIN_SHARE = 0.4
"""The share of the votes that a concept needs to be given to a word in a text."""

_CLEAR_SENSE = 0.7
"""Only a term whose first sense has this share of its counts may vote."""
_COMMON_NOUN_VOTE = 0.1
"""A word that the base lacks is most often a name, so names say more about it than common nouns do."""
_COMMON_WORD_COST = 110


class Inference:
    """For one base and one model version."""

    def __init__(self, base: KnowledgeBase, words: Vectors) -> None:
        self.base = base
        self._words = words
        self._places = {name: place for place, name in enumerate(words.names)}
        self._known: dict[str, list[tuple[int, float]]] = {}
        terms = _terms_of_stems(base, words.names)
        voters = ((terms >= 0) & (words.uses >= MIN_USES)).nonzero()[0]
        starts = base.term_senses.offsets[terms[voters]]
        sizes = base.term_senses.offsets[terms[voters] + 1] - starts
        totals = np.bincount(np.arange(len(voters)).repeat(sizes), base.counts[spans(starts, sizes)])
        concepts = base.main_concepts(terms[voters])
        clear = (base.counts[starts] >= _CLEAR_SENSE * totals) & (base.concept_weights[concepts] == 1)
        self._voters, self._concepts = voters[clear], concepts[clear]
        self._votes = np.where(base.cases[starts[clear]] == Case.COMMON, _COMMON_NOUN_VOTE, 1.0)
        self._matrix = unit(words.matrix[self._voters])

    def known_names(self) -> list[tuple[str, int]]:
        """The stems and concepts of the names that vote. None votes for itself, so they are a test."""
        names = self._votes == 1
        stems = map(self._words.names.__getitem__, self._voters[names].tolist())
        return list(zip(stems, self._concepts[names].tolist(), strict=True))

    def concepts(self, stem: str) -> list[tuple[int, float]]:
        """Each with its share of the votes, best first. Empty for a word that is seldom seen."""
        place = self._places.get(stem)
        if place is None or self._words.uses[place] < MIN_USES or not len(self._voters):
            return []
        if stem not in self._known:
            cosines = (self._matrix @ unit(self._words.matrix[place : place + 1])[0]) * (
                self._voters != place
            )
            count = min(NEIGHBORS, len(cosines))
            tally: dict[int, float] = defaultdict(float)
            for voter in np.sort(cosines.argpartition(-count)[-count:]).tolist():
                if cosines[voter] >= MIN_COSINE:
                    tally[int(self._concepts[voter])] += float(self._votes[voter] * cosines[voter] ** 2)
            ranked = sorted(tally.items(), key=lambda item: -item[1])
            self._known[stem] = [(concept, votes / sum(tally.values())) for concept, votes in ranked]
        return self._known[stem]


def unknown_words(tokens: Tokens, segments: Segments) -> list[tuple[int, str, str]]:
    """The text, spelling and stem of each word that is in no term and is no ordinary English word."""
    records, pieces, matches = segments.records, segments.pieces, segments.matches.values
    stems = records["stem"][pieces.values]
    stems[spans(matches["start"], matches["end"] - matches["start"])] = 0
    places = stems.nonzero()[0]
    found = records[pieces.values[places]]
    rare = (
        (found["rival"] == Rival.NONE.value)
        & (found["role"] == Role.NOUN.value)
        & (found["cost"] > _COMMON_WORD_COST)
    )
    if not rare.any():
        return []
    lexicon, forms = tokens.lexicon, tokens.forms
    forms = forms.values[lexicon.kind_column()[forms.values] == Kind.WORD.value]
    forms = forms[(records["stem"][pieces.values] != 0).cumsum()[places[rare]] - 1].tolist()
    texts = (pieces.offsets.searchsorted(places[rare], "right") - 1).tolist()
    return [
        (text, lexicon.spellings[form], lexicon.words[lexicon.name_ids[form]])
        for text, form in zip(texts, forms, strict=True)
    ]


def with_terms(readings: Readings, texts: Array, terms: Array, concepts: Array, weights: Array) -> Readings:
    """More terms, each with one concept, after the others of its text."""
    places = readings.terms.offsets[texts + 1]
    link_places = readings.links.offsets[places]
    sizes = readings.terms.lengths + np.bincount(texts, minlength=len(readings.terms))
    return replace(
        readings,
        terms=Ragged.from_lengths(sizes, np.insert(readings.terms.values, places, terms)),
        costs=np.insert(readings.costs, places, UNKNOWN_COST),
        links=Ragged.from_lengths(
            np.insert(readings.links.lengths, places, 1),
            np.insert(readings.links.values, link_places, concepts),
        ),
        strengths=np.insert(readings.strengths, link_places, 1),
        senses=np.insert(readings.senses, places, ~concepts),
        weights=np.insert(readings.weights, places, weights),
    )


def _terms_of_stems(base: KnowledgeBase, stems: list[str]) -> Array:
    """The term that each stem stands for: its commonest English noun, or else the stem itself; or -1."""
    known = english()
    forms = (known.singulars < 0).nonzero()[0]
    forms = forms[np.lexsort((known.costs[forms], known.stems[known.rows[forms]]))]
    keys, firsts = np.unique(known.stems[known.rows[forms]], return_index=True)
    places = find_all(keys, np.fromiter(map(hash64, stems), np.int64, len(stems)))
    forms = forms[firsts[places]]
    nouns = np.where(known.nouns[forms] > 0, find_all(base.term_keys, known.keys[forms]), -1)
    rest = (places < 0).nonzero()[0]
    nouns[rest] = base.term_ids([stems[at] for at in rest.tolist()])
    return nouns

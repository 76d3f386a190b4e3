"""Terms, their senses and the concepts of those, in arrays that scale to tens of millions of facts."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from ..cells import Cells, pack
from ..ragged import Array, Ragged, spans
from .archive import read_shipped
from .keys import bare_phrase, find_all, phrase_keys
from .strings import Strings

MAX_SENSES = 32
"""Ranking considers this many of a term's senses, the most frequent."""

LEVEL_DECAY = 0.5
"""Each of a sense's concepts weighs this much of the narrower one before it."""


class Case(IntEnum):
    """How a term is written in one of its senses."""

    COMMON = 0
    NAME = 1
    ACRONYM = 2
    ANY = 3


@dataclass(frozen=True, slots=True)
class Facts:
    """A row for each term: its concepts, most frequent first, and the paper's n_ins of each."""

    concepts: Ragged
    counts: Array


@dataclass(frozen=True, eq=False)
class KnowledgeBase:
    """A term's id is its place in `term_keys`.

    A sense from 0 up is a row of `sense_concepts`. A negative sense is an imported fact, and stands for the
    one concept `~sense`. The first senses and the first concepts have a topic vector of their own.
    """

    version: str
    term_keys: Array
    terms: Strings
    beginnings: Array
    """A filter that holds every phrase and its first two or more words."""
    term_senses: Ragged
    """Most frequent first. `counts` and `cases` run parallel to its values."""
    counts: Array
    cases: Array
    sense_concepts: Ragged
    """Narrowest first."""
    sense_cues: Ragged
    """Words that speak for the sense, as rows of `English.topics`."""
    sense_topics: Array
    concepts: Strings
    concept_sizes: Array
    """The number of terms under each concept."""
    concept_weights: Array
    """How much a concept says about a text, from 0 to 1: "disease" more than "time period"."""
    concept_places: Array
    """Whether a concept's terms are names of places, which follow "in" and take no article."""
    concept_topics: Array

    @staticmethod
    @cache
    def builtin() -> "KnowledgeBase":
        return read_shipped(KnowledgeBase, "base.bin")

    def __len__(self) -> int:
        return len(self.term_keys)

    def term_ids(self, names: Sequence[str]) -> Array:
        """-1 where the base lacks the term. Case, accents and punctuation do not matter."""
        return find_all(self.term_keys, phrase_keys(list(map(bare_phrase, names))))

    def term_names(self, ids: Array | Sequence[int]) -> list[str]:
        return self.terms.take(ids)

    def concept_names(self, ids: Array | Sequence[int]) -> list[str]:
        return self.concepts.take(ids)

    def concepts_of(self, senses: Array) -> Ragged:
        """A row for each sense, narrowest concept first."""
        listed = senses >= 0
        lists = self.sense_concepts.take(senses[listed])
        lengths = np.ones(len(senses), np.int64)
        lengths[listed] = lists.lengths
        values = (~senses).repeat(lengths)
        values[listed.repeat(lengths)] = lists.values
        return Ragged.from_lengths(lengths, values)

    def main_concepts(self, terms: Array | Sequence[int]) -> Array:
        """The narrowest concept of each term's most frequent sense."""
        concepts = self.concepts_of(self.term_senses.values[self.term_senses.offsets[terms]])
        return concepts.values[concepts.offsets[:-1]]

    def facts(self, terms: Array | None = None) -> Facts:
        """The isA facts of these terms, or of all, with the senses of a term run together."""
        terms = np.arange(len(self)) if terms is None else terms
        starts = self.term_senses.offsets[terms].astype(np.int64)
        lengths = np.minimum(self.term_senses.offsets[terms + 1] - starts, MAX_SENSES)
        entries = spans(starts, lengths)
        concepts = self.concepts_of(self.term_senses.values[entries])
        owners = concepts.rows
        levels = np.arange(len(owners)) - concepts.offsets[owners]
        cells = Cells.gather(
            pack(np.arange(len(terms)).repeat(lengths)[owners], concepts.values),
            self.counts[entries][owners] * LEVEL_DECAY**levels,
        )
        cells = cells[np.lexsort((-cells.values, cells.rows))]
        sizes = np.bincount(cells.rows, minlength=len(terms))
        return Facts(Ragged.from_lengths(sizes, cells.columns.astype(np.int32)), cells.values)

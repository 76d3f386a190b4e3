"""Puts a knowledge base together from its entries: for the built-in base, an import or an experiment."""

from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Self

import numpy as np

from ..ragged import Array, Ragged
from .archive import raw, to_parts
from .base import KnowledgeBase
from .english import DIMENSIONS
from .keys import bare_phrase, new_filter, phrase_keys
from .strings import Strings

_SLICE = 1_000_000


@dataclass(frozen=True, slots=True)
class Entries:
    """Entry `i` gives the term `names[terms[i]]` the sense `senses[i]`. Names with one key are one term."""

    names: list[str]
    terms: Array
    senses: Array
    counts: Array
    cases: Array

    @classmethod
    def of(cls, base: KnowledgeBase) -> Self:
        senses = base.term_senses
        return cls(list(base.terms.in_order()), senses.rows, senses.values, base.counts, base.cases)

    def __add__(self, other: "Entries") -> "Entries":
        return Entries(
            self.names + other.names,
            np.concatenate([self.terms, other.terms + len(self.names)], dtype=np.int32),
            np.concatenate([self.senses, other.senses], dtype=np.int32),
            np.concatenate([self.counts, other.counts], dtype=np.float32),
            np.concatenate([self.cases, other.cases], dtype=np.uint8),
        )

    def where(self, keep: Array) -> "Entries":
        return Entries(self.names, self.terms[keep], self.senses[keep], self.counts[keep], self.cases[keep])


def empty_base() -> KnowledgeBase:
    nothing, topics = Ragged.from_lists([]), np.empty((0, DIMENSIONS), np.int8)
    return KnowledgeBase(
        version="empty",
        term_keys=np.empty(0, np.int64),
        terms=Strings.pack([]),
        beginnings=new_filter(0),
        term_senses=Ragged(np.zeros(1, np.int32), nothing.values),
        counts=np.empty(0, np.float32),
        cases=np.empty(0, np.uint8),
        sense_concepts=nothing,
        sense_cues=nothing,
        sense_topics=topics,
        concepts=Strings.pack([]),
        concept_sizes=np.empty(0, np.int32),
        concept_weights=np.empty(0, np.float32),
        concept_places=np.empty(0, np.bool_),
        concept_topics=topics,
    )


def assemble(base: KnowledgeBase, entries: Entries, label: str) -> KnowledgeBase:
    """The senses and concepts of `base` under these terms. Counts of a repeated entry add up."""
    beginnings = new_filter(len(entries.names))
    keys = np.zeros(len(entries.names), np.int64)
    for at in range(0, len(keys), _SLICE):
        phrases = list(map(bare_phrase, entries.names[at : at + _SLICE]))
        keys[at : at + _SLICE] = phrase_keys(phrases, beginnings)
    used = np.zeros(len(keys), bool)
    used[entries.terms] = True
    used &= keys != 0
    if not used.all():
        entries = entries.where(used[entries.terms])
    term_keys, firsts, places = np.unique(keys[used], return_index=True, return_inverse=True)
    ids = np.zeros(len(keys), np.int64)
    ids[used] = places
    names = Strings.pack([entries.names[at] for at in used.nonzero()[0][firsts].tolist()])
    terms, senses, counts, cases = _sorted(ids[entries.terms], entries)
    concepts = len(base.concept_weights)
    sizes = np.bincount(base.concepts_of(senses[senses >= 0]).values, minlength=concepts)
    sizes += np.bincount(~senses[senses < 0], minlength=concepts)
    base = replace(
        base,
        version="",
        term_keys=term_keys,
        terms=names,
        beginnings=beginnings,
        term_senses=Ragged(terms.searchsorted(np.arange(len(term_keys) + 1)).astype(np.int32), senses),
        counts=counts,
        cases=cases,
        concept_sizes=sizes.astype(np.int32),
    )
    digest = blake2b(digest_size=4)
    for part in to_parts(base).values():
        digest.update(raw(part).data)
    return replace(base, version=f"{label}-{digest.hexdigest()}")


def _sorted(terms: Array, entries: Entries) -> tuple[Array, Array, Array, Array]:
    """Terms, senses, counts and cases: each sense of a term once, by term and then by falling count."""
    pairs = terms << 32 | entries.senses.astype(np.int32, copy=False).view(np.uint32)
    order = pairs.argsort(kind="stable")
    pairs = pairs[order]
    starts = np.diff(pairs, prepend=-1).nonzero()[0]
    counts = np.add.reduceat(entries.counts[order], starts, dtype=np.float32)
    pairs, cases = pairs[starts], entries.cases[order[starts]].astype(np.uint8)
    del order, starts
    # Positive floats sort as their bits do.
    order = (pairs >> 32 << 32 | ~counts.view(np.uint32)).argsort(kind="stable")
    return pairs >> 32, pairs[order].astype(np.int32), counts[order], cases[order]

"""Pseudo-words: two terms merged into one, which makes an ambiguity whose right answer is known."""

from collections.abc import Sequence

import numpy as np

from ..ragged import spans
from .assembly import Entries, assemble
from .base import Case, KnowledgeBase


def merge_terms(base: KnowledgeBase, merges: Sequence[tuple[str, str, str]]) -> KnowledgeBase:
    """For each `(first, second, name)`, replace two terms by one that has the senses of both.

    The two halves are equally likely, and neither keeps its letter case. Concept ids stay as they are.
    """
    originals = base.term_ids([term for first, second, _ in merges for term in (first, second)])
    if (originals < 0).any():
        raise ValueError("only terms of the knowledge base can be merged")
    lengths = base.term_senses.lengths[originals]
    moved = spans(base.term_senses.offsets[originals], lengths)
    halves = np.arange(len(originals)).repeat(lengths)
    counts = base.counts[moved]
    merged = Entries(
        [name for _, _, name in merges],
        halves // 2,
        base.term_senses.values[moved],
        counts / np.bincount(halves, counts)[halves],
        np.full(len(moved), Case.ANY, np.uint8),
    )
    old = Entries.of(base)
    return assemble(base, old.where(~np.isin(old.terms, originals)) + merged, "pseudowords")

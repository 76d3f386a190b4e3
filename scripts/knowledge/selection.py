"""Decides which of the sources' senses a term keeps, and how likely each is before any context."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tagtide.model.knowledge.base import Case
from tagtide.model.knowledge.keys import MAX_PHRASE_WORDS, bare_phrase
from tagtide.model.text.lexicon import STOP_WORDS

from .sources import Entry, Sense
from .topics import Topics
from .vocabulary import Vocabulary

FAMILIARITY = 4.0
"""WordNet's counts are old and sparse, so a sense also gains by its cosine with the word's own vector."""
MIN_SHARE = 0.01
UNLISTED_SHARE = 0.1
"""What is left to WordNet's senses of a word that senses/*.txt lists."""

_LABELLED = ("everyday", "name", "famous")
_GIVEN_NAME = Sense(("person",), setting="mr mrs said friend thanks met born his her")


def given_names(vocabulary: Vocabulary) -> list[Entry]:
    return [Entry(name.title(), _GIVEN_NAME, 4, "name") for name in sorted(vocabulary.first_names)]


def select(entries: list[Entry], vocabulary: Vocabulary, topics: Topics) -> list[Entry]:
    by_term: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_term[bare_phrase(entry.name)].append(entry)
    kept = []
    for term, candidates in by_term.items():
        if term and not term.replace(" ", "").isdigit() and term.count(" ") < MAX_PHRASE_WORDS:
            chosen = _select(term, candidates, vocabulary, topics)
            kept += chosen
            joined = term.replace(" ", "")
            if joined not in by_term and not vocabulary.is_everyday(joined):  # covid19 for COVID-19
                kept += [
                    replace(each, name=each.name.replace("-", ""))
                    for each in chosen
                    if "-" in each.name and each.source in _LABELLED
                ]
    return kept


def _select(term: str, candidates: list[Entry], vocabulary: Vocabulary, topics: Topics) -> list[Entry]:
    words = term.split()
    rows = vocabulary.rows(term) if len(words) == 1 else []

    def cosine(entry: Entry) -> float:
        row = topics.rows.get(entry.sense)
        return float(topics.words[rows[0]] @ topics.senses[row]) if rows and row is not None else 0.0

    everyday = all(map(vocabulary.is_everyday, words))
    labelled = [entry for entry in candidates if entry.source in _LABELLED]
    people = sum(entry.source == "person" for entry in candidates)
    chosen = list(labelled)
    for entry in sorted(candidates, key=lambda entry: -entry.count):
        if entry.source in _LABELLED:
            continue
        if entry.case is Case.COMMON:
            keep = len(term) > 2 or entry.count > 2 or (len(term) == 2 and cosine(entry) > 0.5)
            keep &= len(words) == 1 or not STOP_WORDS & {words[0], words[-1]}
            keep &= not any(
                other.source == "name" and (other.case is Case.COMMON or len(words) > 1) for other in labelled
            ) or (everyday and len(words) == 1)
        elif any(other.case is not Case.COMMON and _same(other, entry) for other in chosen):
            keep = False
        elif entry.source == "brand":
            keep = not chosen and not everyday and (len(words) > 1 or term not in vocabulary.ranks)
        elif entry.source == "person":
            keep = not labelled and (len(words) > 1 or (not everyday and (people < 3 or entry.count > 2)))
        elif len(words) == 1 and (everyday or len(term) <= 3):
            keep = (
                len(term) > 1
                and cosine(entry) > (0.25 if entry.count > 2 else 0.45)
                and term not in STOP_WORDS
            )
            keep |= entry.count > 2 and entry.case is Case.ACRONYM and len(term) > 1
        else:
            keep = entry.source != "place" or not everyday or entry.count > 2
        if keep:
            chosen.append(entry)

    usual = max(
        sum(entry.count for entry in chosen if entry.case is Case.COMMON and entry.source == "wordnet"), 3
    )
    listed = any(entry.source == "everyday" and entry.case is Case.COMMON for entry in chosen)
    counts = np.array([entry.count for entry in chosen], np.float64)
    for at, entry in enumerate(chosen):
        if entry.source == "everyday":
            counts[at] *= usual
            continue
        if entry.source in _LABELLED:
            counts[at] = max(counts[at], usual * (0.5 if entry.case is Case.COMMON else 0.2))
        elif listed and entry.case is Case.COMMON:
            counts[at] *= UNLISTED_SHARE
        counts[at] *= np.exp(FAMILIARITY * (cosine(entry) - max(map(cosine, chosen))))
    return [
        replace(entry, count=count)
        for entry, count in zip(chosen, counts.tolist(), strict=True)
        if count >= MIN_SHARE * counts.max() or entry.source in _LABELLED or entry.case is not Case.COMMON
    ]


def _same(kept: Entry, entry: Entry) -> bool:
    """Whether a second source only repeats a name, as far as concepts can tell."""
    if kept.source in ("name", "everyday") and entry.source == "wordnet":
        return (
            not {"city", "country", "us state", "province", "island", "river", "planet"}
            & {*entry.sense.concepts}
            or kept.sense.concepts[0] == entry.sense.concepts[0]
        )
    return kept.sense.concepts[0] == entry.sense.concepts[0]

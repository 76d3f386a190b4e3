"""Decides which of the sources' senses a term keeps, and how likely each is before any context."""

from collections import defaultdict
from dataclasses import replace
from math import exp

from tagtide.model.knowledge.base import Case
from tagtide.model.knowledge.keys import MAX_PHRASE_WORDS, bare_phrase
from tagtide.model.text.lexicon import STOP_WORDS

from .sources import Entry, Sense
from .topics import Topics
from .vocabulary import Vocabulary

FAMILIARITY = 4.0
"""WordNet's counts are old and sparse, so a sense also gains by its cosine with the word's own vector."""
SHARPENING = 0.4
"""Posts use WordNet's rarer senses less than its literary sample does."""
MIN_SHARE = 0.015
UNLISTED_SHARE = 0.05
"""What is left to WordNet's senses of a word that senses/*.txt lists."""

_OVERSHADOWED = {"wood": 0.05, "tree": 0.2, "plant": 0.2, "color": 0.3}
"""Beside a food, as in "cherry", these senses are rarer than WordNet has them."""
_PLACES = {"city", "country", "us state", "province", "island", "river", "planet"}
_LABELLED = ("everyday", "name", "famous")
_GIVEN_NAME = Sense(("person",), setting="mr mrs said friend thanks met born his her")


def given_names(vocabulary: Vocabulary) -> list[Entry]:
    return [Entry(name.title(), _GIVEN_NAME, 1, "given") for name in sorted(vocabulary.first_names)]


class Selection:
    def __init__(self, vocabulary: Vocabulary, topics: Topics, vague: set[str]) -> None:
        self._vocabulary, self._topics, self._vague = vocabulary, topics, vague
        self._by_term: dict[str, list[Entry]] = defaultdict(list)

    def select(self, entries: list[Entry]) -> list[Entry]:
        for entry in sorted(entries, key=lambda entry: (entry.source not in _LABELLED, -entry.count)):
            self._by_term[bare_phrase(entry.name)].append(entry)
        kept = []
        for term, candidates in self._by_term.items():
            joined = term.replace(" ", "")
            if not joined or joined.isdigit() or term.count(" ") >= MAX_PHRASE_WORDS:
                continue
            chosen: list[Entry] = []
            for entry in candidates:
                if (self._keeps_word if entry.case is Case.COMMON else self._keeps_name)(term, entry, chosen):
                    chosen.append(entry)
            chosen = self._weighed(term, chosen) if chosen else []
            kept += chosen
            if joined not in self._by_term and not self._vocabulary.is_everyday(
                joined
            ):  # covid19 for COVID-19
                hyphenated = [each for each in chosen if "-" in each.name and each.source in _LABELLED]
                kept += [replace(each, name=each.name.replace("-", "")) for each in hyphenated]
        return kept

    def _cosine(self, term: str, entry: Entry) -> float:
        """Between a one-word term and one of its senses."""
        rows, row = [] if " " in term else self._vocabulary.rows(term), self._topics.rows.get(entry.sense)
        return (
            float(self._topics.words[rows[0]] @ self._topics.senses[row]) if rows and row is not None else 0
        )

    def _keeps_word(self, term: str, entry: Entry, chosen: list[Entry]) -> bool:
        words, listed = term.split(), _listed_share(self._by_term[term])
        if entry.source in _LABELLED:
            return entry.source == "everyday" or not listed
        if listed > 0.65 and entry.sense.concepts[0] in self._vague:
            return False
        if len(words) > 1:
            return not (
                STOP_WORDS & {words[0], words[-1]} or any(each.source in _LABELLED for each in chosen)
            )
        if any(each.source == "name" and each.case is Case.COMMON for each in chosen):
            return self._vocabulary.is_everyday(term)
        # "Numbers" is a plural far more often than a lottery.
        root = self._vocabulary.singulars.get(term)
        singular = self._by_term.get(root, []) if root else []
        if sum(each.count for each in singular) > 10:
            return entry.count > 2 and all(
                each.sense.concepts[0] != entry.sense.concepts[0] for each in singular
            )
        return len(term) > 2 or entry.count > 2 or (len(term) == 2 and self._cosine(term, entry) > 0.5)

    def _keeps_name(self, term: str, entry: Entry, chosen: list[Entry]) -> bool:
        """A name that is also an everyday word has to be well known."""
        alone, everyday = " " not in term, all(map(self._vocabulary.is_everyday, term.split()))
        if entry.source in (*_LABELLED, "given"):
            return True
        if any(other.case is not Case.COMMON and _repeats(other, entry) for other in chosen):
            return False
        if entry.source == "brand":
            return not chosen and not everyday and not (alone and term in self._vocabulary.ranks)
        if entry.source == "person":
            known = not everyday and self._cosine(term, entry) > (0.2 if entry.count > 2 else 0.35)
            return not any(each.source in _LABELLED for each in chosen) and (not alone or known)
        if alone and (everyday or len(term) <= 3):
            familiar = (
                self._cosine(term, entry) > (0.25 if entry.count > 2 else 0.45) and term not in STOP_WORDS
            )
            return len(term) > 1 and (familiar or (entry.count > 2 and entry.case is Case.ACRONYM))
        return entry.source != "place" or not everyday or entry.count > 2

    def _weighed(self, term: str, chosen: list[Entry]) -> list[Entry]:
        tagged = [
            each.count
            for each in self._by_term[term]
            if each.case is Case.COMMON and each.source == "wordnet"
        ]
        usual, edible = max(sum(tagged), 3), any("food" in each.sense.concepts for each in chosen)
        cosines = [self._cosine(term, entry) for entry in chosen]
        counts = []
        for entry, cosine in zip(chosen, cosines, strict=True):
            count = entry.count
            if entry.source in _LABELLED and entry.source != "everyday":
                count = max(count, usual * (0.5 if entry.case is Case.COMMON else 0.2))
            elif entry.source == "given":
                count = usual * 0.2
            elif entry.source == "wordnet" and entry.case is Case.COMMON:
                count *= UNLISTED_SHARE if _listed_share(chosen) else (count / max(tagged)) ** SHARPENING
                count *= _OVERSHADOWED.get(entry.sense.concepts[0], 1) if edible else 1
            count *= usual if entry.source == "everyday" else exp(FAMILIARITY * (cosine - max(cosines)))
            counts.append(count)
        return [
            replace(entry, count=count)
            for entry, count in zip(chosen, counts, strict=True)
            if count >= MIN_SHARE * max(counts) or entry.source in _LABELLED or entry.case is not Case.COMMON
        ]


def _listed_share(entries: list[Entry]) -> float:
    return sum(entry.count for entry in entries if entry.source == "everyday" and entry.case is Case.COMMON)


def _repeats(kept: Entry, entry: Entry) -> bool:
    """Whether a second source only repeats a name. WordNet's places may stand beside a listed name."""
    stale = (
        kept.source in ("name", "everyday")
        and entry.source == "wordnet"
        and not _PLACES & {*entry.sense.concepts}
    )
    return stale or kept.sense.concepts[0] == entry.sense.concepts[0]

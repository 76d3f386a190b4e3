"""Chooses each term's sense from its frequency, its capitals, its part of speech and the words around it."""

from dataclasses import dataclass

import numpy as np

from ..kernel import kernel
from ..knowledge.base import LEVEL_DECAY, MAX_SENSES, Case, KnowledgeBase
from ..knowledge.english import DIMENSIONS, TOPIC_NORM, Rival
from ..knowledge.keys import find
from ..ragged import Array, Ragged
from .grammar import Written
from .records import Records
from .segmenter import Segments
from .settings import RankingSettings
from .topics import WordTopics

REACH = 24
"""Words further from a term than this say nothing about its sense."""

MAX_LINKS = 4
"""The concepts that one term passes on to the ranking."""

# The log odds that each way of writing adds to a common noun, a name, an acronym and an imported fact.
CASE_ODDS = np.array(
    [
        [0, -3.5, -6, 0],  # lower
        [0, -0.7, -2.5, 0],  # careless
        [0, 0, -3.5, 0],  # neutral
        [0, 3.5, -3, 3.5],  # capital
        [0, 1, 4, 4],  # upper
        [0, 0, -1, 0],  # shouted
        [-2.5, 0, -6, -2.5],  # surname
    ],
    np.float32,
)

# What a sense's log odds gain from the log of its share, from its cosine with all the other words, from that
# with the nearest of them, and from each of its cue words.
PRIOR, TOPIC, NEAREST, CUE = 0.7, 10.0, 10.0, 1.5

NO_TERM_ODDS = np.array([4, 4, 4, 1.5, 2, 4, 3], np.float32)
"""What a name must reach where the word may well be a verb, an adjective or somebody's surname, for each
way of writing it."""

_PLURAL_NAME = -3.0
_CLOSE_ODDS = -1.5
_CLOSE_TOPIC = 0.3

_CHOICE = np.dtype(
    [("term", np.int32), ("sense", np.int32), ("concept", np.int32), ("odds", np.float32)], align=True
)


@dataclass(frozen=True, slots=True)
class Readings:
    """The terms of a batch with the concepts that each may stand for: the subordination graph."""

    terms: Ragged
    costs: Array
    """Minus the log of each term's share of ordinary English, in tenths."""
    links: Ragged
    """A row of concepts for each of `terms.values`, best first."""
    strengths: Array
    """The paper's n_ins for each link."""
    senses: Array
    weights: Array
    """How much each term says about its text, from 0 to 1."""


def choose_senses(
    base: KnowledgeBase, segments: Segments, words: WordTopics, settings: RankingSettings
) -> Readings:
    """Matches that are better read as a verb, an adjective or an unknown name are left out."""
    matches, pieces, listed = segments.matches, segments.pieces, base.term_senses
    found, concepts, cues = matches.values, base.sense_concepts, base.sense_cues
    size = len(found)

    starts, needed = np.zeros(size + 1, np.int64), np.empty(size, np.float32)
    choices = np.empty(_room(found, listed.offsets), _CHOICE)
    _list_choices(
        found, listed.offsets, listed.values, base.counts, base.cases, concepts.offsets, concepts.values,
        base.concept_places, CASE_ODDS, PRIOR, starts, needed, choices,
    )  # fmt: skip

    rows = _topic_rows(segments.records, pieces.values, words.extra_stems, len(words.matrix))
    context = settings.context_weight
    _hear_context(
        matches.offsets, found, pieces.offsets, rows, words.matrix, words.weights,
        base.sense_topics, base.concept_topics, cues.offsets, cues.values,
        np.array([TOPIC * context, NEAREST * context, CUE * settings.cue_weight], np.float32),
        starts, needed, choices,
    )  # fmt: skip

    best, link_offsets = np.empty(size, np.int64), np.zeros(size + 1, np.int64)
    links, strengths = np.empty(size * MAX_LINKS, np.int32), np.empty(size * MAX_LINKS, np.float32)
    kept = _decide(
        starts, needed, choices, concepts.offsets, concepts.values, base.concept_topics,
        best, link_offsets, links, strengths,
    )  # fmt: skip
    places = (best >= 0).nonzero()[0]
    chosen, used = choices.take(best[places]), link_offsets[kept]
    return Readings(
        Ragged(places.searchsorted(matches.offsets), chosen["term"].copy()),
        found["cost"][places].astype(np.int32),
        Ragged(link_offsets[: kept + 1], links[:used]),
        strengths[:used],
        chosen["sense"].copy(),
        base.concept_weights[chosen["concept"]],
    )


@kernel
def _room(matches: Records, offsets: Array) -> int:
    room = 0
    for match in matches:
        for term in (match.term, match.root_term):
            if term >= 0:
                room += min(int(offsets[term + 1] - offsets[term]), MAX_SENSES)
    return room


@kernel
def _list_choices(
    matches: Records, offsets: Array, senses: Array, counts: Array, cases: Array, concept_offsets: Array,
    concepts: Array, is_place: Array, case_odds: Array, prior: float, starts: Array, needed: Array,
    choices: Records,
) -> None:  # fmt: skip
    """The senses that grammar allows each match, with their odds before the context is heard."""
    size = 0
    for number in range(len(matches)):
        match, total, common = matches[number], 0.0, False
        everyday = match.rival != Rival.NONE.value
        for term in (match.term, match.root_term):
            if term < 0:
                continue
            for entry in range(offsets[term], min(offsets[term + 1], offsets[term] + MAX_SENSES)):
                total += counts[entry]
                named = cases[entry] == Case.NAME.value or cases[entry] == Case.ACRONYM.value
                if not named and match.noun <= 0:
                    continue
                common |= not named
                choice, sense = choices[size], senses[entry]
                choice.term, choice.sense = term, sense
                choice.concept = ~sense if sense < 0 else concepts[concept_offsets[sense]]
                choice.odds = prior * np.log(counts[entry]) + case_odds[match.written, cases[entry]]
                choice.odds += match.place * is_place[choice.concept]
                if named and match.plural and term == match.root_term:
                    choice.odds += _PLURAL_NAME
                size += 1
        doubtful = (everyday and not common) or match.written == Written.SURNAME.value
        needed[number] = NO_TERM_ODDS[match.written] + prior * np.log(total) if doubtful else -np.inf
        starts[number + 1] = size


@kernel
def _topic_rows(records: Records, pieces: Array, extra_stems: Array, size: int) -> Array:
    rows = np.empty(len(pieces), np.int32)
    for at in range(len(pieces)):
        piece = records[pieces[at]]
        rows[at] = piece.row
        if piece.row < 0 and piece.stem != 0:
            extra = find(extra_stems, piece.stem)
            rows[at] = size - len(extra_stems) + extra if extra >= 0 else -1
    return rows


@kernel
def _cosine(first: Array, row: int, second: Array, other: int) -> float:
    total = np.int16(0)  # holds any product of two topic vectors, and packs twice as many to an instruction
    for at in range(DIMENSIONS):
        total = np.int16(total + first[row, at] * second[other, at])
    return total * (1 / TOPIC_NORM**2)


@kernel
def _hear_context(
    match_offsets: Array, matches: Records, piece_offsets: Array, rows: Array, words: Array, weights: Array,
    sense_topics: Array, concept_topics: Array, cue_offsets: Array, cues: Array, gains: Array, starts: Array,
    needed: Array, choices: Records,
) -> None:  # fmt: skip
    """Add to the odds of each choice what the other words of its text say for it."""
    near, pull = np.empty(2 * REACH, np.int32), np.empty(2 * REACH, np.float32)
    cue_pull = np.zeros(len(words) if len(cues) else 0, np.float32)
    for text in range(len(match_offsets) - 1):
        first, last = piece_offsets[text], piece_offsets[text + 1]
        for number in range(match_offsets[text], match_offsets[text + 1]):
            match, size = matches[number], starts[number + 1] - starts[number]
            if size == 0 or (size == 1 and needed[number] == -np.inf):
                continue
            count, mass, own_row = 0, 1.0, rows[match.end - 1]
            for at in range(max(first, match.start - REACH), min(last, match.end + REACH)):
                distance = max(match.start - at, at - match.end + 1)
                if rows[at] >= 0 and distance > 0 and rows[at] != own_row:
                    near[count], pull[count] = rows[at], weights[rows[at]] * (0.6 + 0.8 / (1 + distance))
                    mass += pull[count] ** 2
                    count += 1
            for word in range(count if len(cues) else 0):
                cue_pull[near[word]] = pull[word]
            for choice in choices[starts[number] : starts[number + 1]]:
                own = 0 <= choice.sense < len(sense_topics)
                topic = nearest = cued = 0.0
                for word in range(count if own or choice.concept < len(concept_topics) else 0):
                    if own:
                        cosine = _cosine(sense_topics, choice.sense, words, near[word])
                    else:
                        cosine = _cosine(concept_topics, choice.concept, words, near[word])
                    topic += pull[word] * cosine
                    nearest = max(nearest, pull[word] * cosine)
                if choice.sense >= 0:
                    for cue in range(cue_offsets[choice.sense], cue_offsets[choice.sense + 1]):
                        cued += cue_pull[cues[cue]]
                choice.odds += gains[0] * topic / np.sqrt(mass) + gains[1] * nearest + gains[2] * cued
            for word in range(count if len(cues) else 0):
                cue_pull[near[word]] = 0


@kernel
def _decide(
    starts: Array, needed: Array, choices: Records, concept_offsets: Array, concepts: Array, topics: Array,
    best: Array, link_offsets: Array, links: Array, strengths: Array,
) -> int:  # fmt: skip
    """Each match's best choice or -1, and the concepts of those chosen. Returns how many there are."""
    kept = used = 0
    for number in range(len(best)):
        best[number], odds = -1, needed[number]
        for at in range(starts[number], starts[number + 1]):
            if choices[at].odds > odds:
                best[number], odds = at, choices[at].odds
        if best[number] < 0:
            continue
        winner, full = choices[best[number]], used + MAX_LINKS
        links[used], strengths[used] = winner.concept, 1
        used += 1
        if winner.sense >= 0:
            for at in range(concept_offsets[winner.sense] + 1, concept_offsets[winner.sense + 1]):
                if used < full:
                    links[used], strengths[used] = concepts[at], strengths[used - 1] * LEVEL_DECAY
                    used += 1
        # Imported facts are not grouped into senses: take those nearly as likely and on the same topic.
        for at in range(starts[number], starts[number + 1]):
            other = choices[at]
            if min(other.sense, winner.sense) >= 0 or other.odds < odds + _CLOSE_ODDS or used == full:
                continue
            fits = max(other.concept, winner.concept) >= len(topics)
            fits = fits or _cosine(topics, other.concept, topics, winner.concept) >= _CLOSE_TOPIC
            for link in range(link_offsets[kept], used):
                fits &= links[link] != other.concept
            if fits:
                links[used], strengths[used] = other.concept, np.exp(other.odds - odds)
                used += 1
        kept += 1
        link_offsets[kept] = used
    return kept

"""Chooses each term's sense from its frequency, its capitals, its part of speech and the words around it."""

from dataclasses import dataclass

import numpy as np

from ..kernel import kernel
from ..knowledge.base import LEVEL_DECAY, MAX_SENSES, Case, KnowledgeBase
from ..knowledge.english import DIMENSIONS, TOPIC_NORM, Rival
from ..knowledge.keys import find
from ..ragged import Array, Ragged
from .segmenter import Segments, Written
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

# Prior, topic, nearest word, cue, and the topic that a word has by chance when it is no term at all.
WEIGHTS = np.array([0.7, 12.0, 8.0, 1.5, 3.0], np.float32)

_PLURAL_NAME = -3.0
_CLOSE_ODDS = -1.5
_CLOSE_TOPIC = 0.3
_SCALE = 1 / TOPIC_NORM**2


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
    size = len(segments.matches.values)
    offsets, link_offsets = np.zeros_like(segments.matches.offsets), np.zeros(size + 1, np.int64)
    terms, senses, costs = np.empty((3, size), np.int32)
    links, strengths = np.empty(size * MAX_LINKS, np.int32), np.empty(size * MAX_LINKS, np.float32)
    weights = WEIGHTS * np.array([1, *[settings.context_weight] * 2, settings.cue_weight, 1], np.float32)
    _choose(
        segments.records, segments.pieces.offsets, segments.pieces.values,
        segments.matches.offsets, segments.matches.values,
        words.matrix, words.weights, words.extra_stems,
        base.term_senses.offsets, base.term_senses.values, base.counts, base.cases,
        base.sense_concepts.offsets, base.sense_concepts.values, base.sense_cues.offsets, base.sense_cues.values,
        base.sense_topics, base.concept_topics, CASE_ODDS, weights,
        offsets, terms, senses, costs, link_offsets, links, strengths,
    )  # fmt: skip
    kept = offsets[-1]
    used = link_offsets[kept]
    return Readings(
        Ragged(offsets, terms[:kept]),
        costs[:kept],
        Ragged(link_offsets[: kept + 1], links[:used]),
        strengths[:used],
        senses[:kept],
        base.concept_weights[links[link_offsets[:kept]]],
    )


@kernel
def _cosine(first: Array, row: int, second: Array, other: int) -> float:
    total = np.int32(0)
    for at in range(DIMENSIONS):
        total = np.int32(total + np.int32(first[row, at]) * np.int32(second[other, at]))
    return total * _SCALE


@kernel
def _choose(
    records: Array, piece_offsets: Array, pieces: Array, match_offsets: Array, matches: Array,
    word_topics: Array, word_weights: Array, extra_stems: Array,
    sense_offsets: Array, term_senses: Array, counts: Array, cases: Array,
    concept_offsets: Array, sense_concepts: Array, cue_offsets: Array, cues: Array,
    sense_topics: Array, concept_topics: Array, case_odds: Array, weights: Array,
    offsets: Array, terms: Array, senses: Array, costs: Array, link_offsets: Array, links: Array, strengths: Array,
) -> None:  # fmt: skip
    rows = np.empty(len(pieces), np.int32)
    for at in range(len(pieces)):
        piece = records[pieces[at]]
        rows[at] = piece.row
        if piece.row < 0 and piece.stem != 0:
            extra = find(extra_stems, piece.stem)
            rows[at] = len(word_topics) - len(extra_stems) + extra if extra >= 0 else -1
    near, pull = np.empty(2 * REACH, np.int32), np.empty(2 * REACH, np.float32)
    entries, odds = np.empty(2 * MAX_SENSES, np.int64), np.empty(2 * MAX_SENSES, np.float32)
    kept = used = 0
    for text in range(len(offsets) - 1):
        for number in range(match_offsets[text], match_offsets[text + 1]):
            match = matches[number]
            head = records[pieces[match.end - 1]]
            alone = match.end == match.start + 1

            # The senses that grammar allows, each with its odds before the context is heard.
            size, total, common = 0, 0.0, False
            for term in (match.term, match.root_term):
                if term < 0:
                    continue
                for entry in range(
                    sense_offsets[term], min(sense_offsets[term + 1], sense_offsets[term] + MAX_SENSES)
                ):
                    total += counts[entry]
                    named = cases[entry] == Case.NAME.value or cases[entry] == Case.ACRONYM.value
                    if named or match.noun > 0:
                        common |= not named
                        entries[size], odds[size] = entry, case_odds[match.written, cases[entry]]
                        if (
                            named
                            and term == match.root_term
                            and head.plural
                            and head.rival != Rival.NONE.value
                        ):
                            odds[size] += _PLURAL_NAME
                        size += 1
            doubtful = (
                alone and not common and head.rival != Rival.NONE.value
            ) or match.written == Written.SURNAME.value
            if size == 0:
                continue

            best = 0
            if size > 1 or doubtful:
                words, mass = 0, 1.0
                for at in range(
                    max(piece_offsets[text], match.start - REACH),
                    min(piece_offsets[text + 1], match.end + REACH),
                ):
                    if rows[at] >= 0 and not match.start <= at < match.end and rows[at] != head.row:
                        distance = match.start - at if at < match.start else at - match.end + 1
                        near[words], pull[words] = (
                            rows[at],
                            word_weights[rows[at]] * (0.6 + 0.8 / (1 + distance)),
                        )
                        mass += pull[words] ** 2
                        words += 1
                for choice in range(size):
                    sense = term_senses[entries[choice]]
                    concept = ~sense if sense < 0 else sense_concepts[concept_offsets[sense]]
                    own = 0 <= sense < len(sense_topics)
                    topic = nearest = cued = 0.0
                    for word in range(words if own or concept < len(concept_topics) else 0):
                        if own:
                            cosine = _cosine(sense_topics, sense, word_topics, near[word])
                        else:
                            cosine = _cosine(concept_topics, concept, word_topics, near[word])
                        topic += pull[word] * cosine
                        nearest = max(nearest, pull[word] * cosine)
                    if sense >= 0:
                        for cue in range(cue_offsets[sense], cue_offsets[sense + 1]):
                            for word in range(words):
                                if cues[cue] == near[word]:
                                    cued += pull[word]
                    odds[choice] += weights[0] * np.log(counts[entries[choice]] / total) + weights[3] * cued
                    odds[choice] += weights[1] * topic / np.sqrt(mass) + weights[2] * nearest
                    if odds[choice] > odds[best]:
                        best = choice
                if doubtful and odds[best] < weights[4]:
                    continue

            entry, sense = entries[best], term_senses[entries[best]]
            typed = match.term >= 0 and sense_offsets[match.term] <= entry < sense_offsets[match.term + 1]
            terms[kept], senses[kept] = match.term if typed else match.root_term, sense
            costs[kept] = head.cost if alone else max(head.cost, 125)
            if sense >= 0:
                strength = 1.0
                for at in range(
                    concept_offsets[sense],
                    min(concept_offsets[sense + 1], concept_offsets[sense] + MAX_LINKS),
                ):
                    links[used], strengths[used] = sense_concepts[at], strength
                    strength *= LEVEL_DECAY
                    used += 1
            else:
                # Imported facts are not grouped into senses: take those nearly as likely and on the same topic.
                links[used], strengths[used] = ~sense, 1.0
                used += 1
                for choice in range(size):
                    other = ~term_senses[entries[choice]]
                    if other < 0 or other == ~sense or odds[choice] < odds[best] + _CLOSE_ODDS:
                        continue
                    known = max(other, ~sense) < len(concept_topics)
                    if known and _cosine(concept_topics, other, concept_topics, ~sense) < _CLOSE_TOPIC:
                        continue
                    if used < link_offsets[kept] + MAX_LINKS:
                        links[used], strengths[used] = other, np.exp(odds[choice] - odds[best])
                        used += 1
            kept += 1
            link_offsets[kept] = used
        offsets[text + 1] = kept

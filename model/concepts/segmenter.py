"""Finds a text's terms by longest match, with what grammar and capitals say about each."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..kernel import kernel
from ..knowledge.base import KnowledgeBase
from ..knowledge.english import Rival, Role
from ..knowledge.keys import MAX_PHRASE_WORDS, extend_key, find, may_begin
from ..ragged import Array, Ragged, spans
from ..text.tokenizer import Tokens
from .pieces import SURE_NOUN, Pieces, Shape


class Written(IntEnum):
    """What a term's capitals tell, given how the rest of the text uses them."""

    LOWER = 0
    CARELESS = 1
    """Lower case in a hashtag, or in a text with no capitals."""
    NEUTRAL = 2
    """A capital that any word would have there."""
    CAPITAL = 3
    UPPER = 4
    SHOUTED = 5
    SURNAME = 6
    """A capital after a title or a first name."""


MATCH = np.dtype(
    [
        ("term", np.int32),  # as typed; -1 if the base has only the root
        ("root_term", np.int32),  # without a plural or possessive ending, or -1
        ("start", np.int64),
        ("end", np.int64),
        ("noun", np.float32),  # the log odds that it is a noun here
        ("written", np.uint8),
    ],
    align=True,
)

# What the word before and the word after add to the log odds of a noun, for each rival reading.
_BEFORE = {
    Rival.VERB: {
        "DETERMINER": 6, "ADJECTIVE": 4, "PREPOSITION": 5, "OF": 5, "NUMBER": 3, "VERB": 2, "PAST": 3, "BE": 3,
        "NOUN": 0.7, "TO": -2.7, "MODAL": -6, "SUBJECT": -6, "ADVERB": -2, "OBJECT": -3, "END": -0.5,
    },
    Rival.VERB_S: {
        "DETERMINER": 5, "ADJECTIVE": 4, "PREPOSITION": 5, "OF": 5, "NUMBER": 4, "VERB": 3, "PAST": 3, "BE": 4,
        "TO": 5, "SUBJECT": -6, "ADVERB": -2, "OBJECT": -2, "END": 3, "PAUSE": 1, "OTHER": 0.5,
    },
    Rival.PARTICIPLE: {
        "DETERMINER": 3, "ADJECTIVE": 2.5, "OF": 1, "TO": 1, "BE": -4, "SUBJECT": -4, "MODAL": -3, "ADVERB": -2,
        "OBJECT": -3,
    },
    Rival.ADJECTIVE: {"DETERMINER": 0.7, "ADJECTIVE": 1, "BE": -2.5, "ADVERB": -2, "OF": 1, "PREPOSITION": 0.5},
}  # fmt: skip
_AFTER = {
    Rival.VERB: {
        "DETERMINER": -2.5, "OBJECT": -3.5, "OF": 3, "BE": 3, "MODAL": 2, "PAST": 2, "END": 0.7, "PAUSE": 0.7,
        "ADJECTIVE": -1,
    },
    Rival.VERB_S: {
        "DETERMINER": -2.5, "OBJECT": -3.5, "OF": 3, "BE": 3, "MODAL": 2, "PAST": 2, "VERB": 2, "END": 1,
        "PAUSE": 1, "ADJECTIVE": -1.5, "NOUN": -1,
    },
    Rival.PARTICIPLE: {"DETERMINER": -3, "OBJECT": -4, "OF": 2.5, "BE": 2.5, "END": 1, "PAUSE": 1, "ADJECTIVE": -1},
    Rival.ADJECTIVE: {
        "NOUN": -2, "ADJECTIVE": -2.5, "OF": 2, "BE": 3, "MODAL": 2, "PAST": 2, "END": 1, "PAUSE": 1,
        "PREPOSITION": 1,
    },
}  # fmt: skip
_GRAMMAR = np.array(
    [
        [[side.get(rival, {}).get(role.name, 0) for role in Role] for rival in Rival]
        for side in (_BEFORE, _AFTER)
    ],
    np.float32,
)
_CAPITAL_NOUN = 1.0
_TAG_NOUN = 2.0


@dataclass(frozen=True, slots=True)
class Segments:
    records: Array
    """`PIECE` records."""
    pieces: Ragged
    """The pieces of each text, as places in `records`."""
    matches: Ragged
    """The `MATCH` records of each text; `start` and `end` are places in `pieces.values`."""


class Segmenter:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._pieces: Pieces | None = None

    def segment(self, tokens: Tokens) -> Segments:
        if self._pieces is None or self._pieces.lexicon is not tokens.lexicon:
            self._pieces = Pieces(self._base, tokens.lexicon)
        table, forms = self._pieces.table(), tokens.forms
        starts = table.offsets[forms.values]
        lengths = table.offsets[forms.values + 1] - starts
        pieces = Ragged(np.append(0, lengths.cumsum())[forms.offsets], spans(starts, lengths))
        matches, offsets = np.empty(len(pieces.values), MATCH), np.zeros(len(forms) + 1, np.int64)
        base = self._base
        _match(
            table.values,
            pieces.offsets,
            pieces.values,
            base.term_keys,
            base.beginnings,
            _GRAMMAR,
            offsets,
            matches,
        )
        return Segments(table.values, pieces, Ragged(offsets, matches[: offsets[-1]]))

    def terms(self, tokens: Tokens) -> Ragged:
        """Plain look-up: every match, whatever its part of speech; of a plural and its root, the commoner."""
        return self.plain_terms(self.segment(tokens))

    def plain_terms(self, segments: Segments) -> Ragged:
        matches = segments.matches
        typed, root = matches.values["term"], matches.values["root_term"]
        offsets, counts = self._base.term_senses.offsets, self._base.counts
        use_root = (typed < 0) | (
            (root >= 0) & (counts[offsets[root.clip(0)]] > counts[offsets[typed.clip(0)]])
        )
        return Ragged(matches.offsets, np.where(use_root, root, typed))


@kernel
def _match(
    records: Array, piece_offsets: Array, pieces: Array, term_keys: Array, beginnings: Array, grammar: Array,
    offsets: Array, matches: Array,
) -> None:  # fmt: skip
    found = 0
    for text in range(len(offsets) - 1):
        first, last = piece_offsets[text], piece_offsets[text + 1]
        lower = capital = upper = 0
        for at in range(first, last):
            piece = records[pieces[at]]
            if piece.role < Role.PAUSE.value and piece.role != Role.NUMBER.value and not piece.tagged:
                lower += piece.shape == Shape.LOWER.value and not piece.stop
                capital += piece.shape == Shape.CAPITAL.value
                upper += piece.shape == Shape.UPPER.value
        at, before = first, Role.END.value
        while at < last:
            piece = records[pieces[at]]
            term, root, end = piece.term, piece.root_term, at + 1
            if piece.role >= Role.PAUSE.value:
                if not (piece.role == Role.END.value and before == Role.TITLE.value):
                    before = piece.role
                at += 1
                continue
            key, shape, previous = piece.key, piece.shape, piece.role
            for ahead in range(at + 1, min(at + MAX_PHRASE_WORDS, last)):
                word = records[pieces[ahead]]
                if word.role == Role.END.value and previous == Role.TITLE.value:
                    continue
                if word.role >= Role.PAUSE.value or word.opens_tag:
                    break
                rooted = extend_key(key, word.root)
                key, previous = extend_key(key, word.key), word.role
                goes_on = may_begin(beginnings, key)
                phrase = find(term_keys, key) if goes_on else -1
                stem = find(term_keys, rooted) if word.root != 0 and may_begin(beginnings, rooted) else -1
                # "The Office" and "This Is Us" need their capitals: in lower case they are ordinary words.
                plain = (piece.stop or word.stop) and word.shape == Shape.LOWER.value and not word.tagged
                if (phrase >= 0 or stem >= 0) and not plain:
                    term, root, end, shape = phrase, stem, ahead + 1, max(piece.shape, word.shape)
                if not goes_on:
                    break

            written = Written.NEUTRAL.value
            if shape == Shape.LOWER.value:
                written = (
                    Written.CARELESS.value if piece.tagged or capital + upper == 0 else Written.LOWER.value
                )
            elif shape == Shape.UPPER.value:
                written = Written.SHOUTED.value if upper > max(lower + capital, 2) else Written.UPPER.value
            elif not piece.tagged and 2 * lower >= capital - 1 and before != Role.END.value:
                named = before == Role.TITLE.value or before == Role.FIRST_NAME.value
                written = Written.SURNAME.value if named and end == at + 1 else Written.CAPITAL.value
            alone = end == at + 1
            if alone and (piece.role == Role.NUMBER.value or (piece.stop and written != Written.UPPER.value)):
                term = root = -1
            if term >= 0 or root >= 0:
                noun = SURE_NOUN / 10
                if alone:
                    after = Role.END.value
                    if end < last and not records[pieces[end]].opens_tag:
                        after = records[pieces[end]].role
                    noun = piece.noun / 10 + grammar[1, piece.rival, after]
                    noun += _TAG_NOUN if piece.opens_tag else grammar[0, piece.rival, before]
                    noun += _CAPITAL_NOUN * (written == Written.CAPITAL.value)
                match = matches[found]
                match.term, match.root_term, match.start, match.end = term, root, at, end
                match.noun, match.written = noun, written
                found += 1
            before = piece.role if alone else Role.NOUN.value
            if before == Role.FIRST_NAME.value and shape != Shape.CAPITAL.value:
                before = Role.NOUN.value
            at = end
        offsets[text + 1] = found

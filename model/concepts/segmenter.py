"""Finds a text's terms by longest match, with what grammar and capitals say about each."""

from dataclasses import dataclass

import numpy as np

from ..kernel import kernel
from ..knowledge.base import KnowledgeBase
from ..knowledge.english import Rival, Role
from ..knowledge.keys import MAX_PHRASE_WORDS, extend_key, find, may_begin
from ..ragged import Array, Ragged
from ..text.tokenizer import Tokens
from . import grammar
from .grammar import Written
from .pieces import SURE_NOUN, Pieces, Shape
from .records import Records

PHRASE_COST = 125
"""A phrase is taken to be at least this rare."""

MATCH = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("term", np.int32),  # as typed; -1 if the base has only the root
        ("root_term", np.int32),  # without a plural or possessive ending, or -1
        ("noun", np.float32),  # the log odds that it is a noun here
        ("place", np.float32),  # what its neighbours add to the log odds that it names a place
        ("written", np.uint8),
        ("rival", np.uint8),
        ("cost", np.uint8),
        ("plural", np.bool_),
    ],
    align=True,
)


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
            self._pieces = Pieces(self._base, tokens.lexicon, self._pieces)
        table, forms, base = self._pieces.table(), tokens.forms, self._base
        pieces = Ragged(*_pieces_of(forms.offsets, forms.values, table.offsets))
        matches, offsets = np.empty(len(pieces.values), MATCH), np.zeros(len(forms) + 1, np.int64)
        _match(table.values, pieces.offsets, pieces.values, base.term_keys, base.beginnings, offsets, matches)
        _judge(table.values, pieces.offsets, pieces.values, grammar.NOUN_ODDS, offsets, matches)
        return Segments(table.values, pieces, Ragged(offsets, matches[: offsets[-1]]))

    def terms(self, tokens: Tokens) -> Ragged:
        """Plain look-up: every match, whatever its part of speech; of a plural and its root, the commoner."""
        return self.plain_terms(self.segment(tokens))

    def plain_terms(self, segments: Segments) -> Ragged:
        found, offsets, counts = segments.matches.values, self._base.term_senses.offsets, self._base.counts
        matches = segments.matches.where((found["term"] >= 0) | (found["root_term"] >= 0))
        typed, root = matches.values["term"], matches.values["root_term"]
        commoner = counts[offsets[root.clip(0)]] > counts[offsets[typed.clip(0)]]
        return Ragged(matches.offsets, np.where((typed < 0) | ((root >= 0) & commoner), root, typed))


@kernel
def _pieces_of(form_offsets: Array, forms: Array, table_offsets: Array) -> tuple[Array, Array]:
    size = 0
    for form in forms:
        size += table_offsets[form + 1] - table_offsets[form]
    offsets, pieces = np.empty(len(form_offsets), np.int64), np.empty(size, np.int32)
    offsets[0] = size = 0
    for text in range(len(form_offsets) - 1):
        for at in range(form_offsets[text], form_offsets[text + 1]):
            for piece in range(table_offsets[forms[at]], table_offsets[forms[at] + 1]):
                pieces[size] = piece
                size += 1
        offsets[text + 1] = size
    return offsets, pieces


@kernel
def _match(
    records: Records, piece_offsets: Array, pieces: Array, term_keys: Array, beginnings: Array,
    offsets: Array, matches: Records,
) -> None:  # fmt: skip
    """From left to right, the longest term that starts at each piece."""
    found = 0
    for text in range(len(offsets) - 1):
        at, last = piece_offsets[text], piece_offsets[text + 1]
        while at < last:
            piece = records[pieces[at]]
            term, root, end = piece.term, piece.root_term, at + 1
            # A function word is a term only as an acronym: US, WHO.
            if piece.role >= Role.NUMBER.value or (piece.stop and piece.shape != Shape.UPPER.value):
                term = root = -1
            key, previous = piece.key, piece.role
            for ahead in range(at + 1, min(at + MAX_PHRASE_WORDS, last) if key != 0 else 0):
                word = records[pieces[ahead]]
                if word.role == Role.END.value and previous == Role.TITLE.value:
                    continue
                if word.role >= Role.PAUSE.value or word.opens_tag:
                    break
                rooted = extend_key(key, word.root)
                key, previous = extend_key(key, word.key), word.role
                goes_on = may_begin(beginnings, key)
                phrase = find(term_keys, key) if goes_on else -1
                # "the Bears" are not "The Bear".
                has_root = word.root != 0 and not (piece.stop and word.plural)
                stem = find(term_keys, rooted) if has_root and may_begin(beginnings, rooted) else -1
                # "The Office" and "This Is Us" need their capitals: in lower case they are ordinary words.
                plain = (piece.stop or word.stop) and word.shape == Shape.LOWER.value and not word.tagged
                plain |= piece.stop and word.stop and word.shape == Shape.UPPER.value  # the WHO
                if (phrase >= 0 or stem >= 0) and not plain:
                    term, root, end = phrase, stem, ahead + 1
                if not goes_on:
                    break
            if term >= 0 or root >= 0:
                match = matches[found]
                match.term, match.root_term, match.start, match.end = term, root, at, end
                found += 1
            at = end
        offsets[text + 1] = found


@kernel
def _judge(
    records: Records, piece_offsets: Array, pieces: Array, noun_odds: Array, offsets: Array, matches: Records
) -> None:
    """Fill in what each match's capitals and neighbours say."""
    for text in range(len(offsets) - 1):
        first, last = piece_offsets[text], piece_offsets[text + 1]
        lower = capital = upper = 0
        for at in range(first, last):
            piece = records[pieces[at]]
            if piece.role < Role.NUMBER.value and not piece.tagged:
                lower += piece.shape == Shape.LOWER.value and not piece.stop
                capital += piece.shape == Shape.CAPITAL.value
                upper += piece.shape == Shape.UPPER.value
        taken = first
        for match in matches[offsets[text] : offsets[text + 1]]:
            piece, head = records[pieces[match.start]], records[pieces[match.end - 1]]
            before = after = Role.END.value
            if match.start > first:
                earlier = records[pieces[match.start - 1]]
                before = earlier.role
                if before == Role.END.value and match.start - 1 > first:
                    if records[pieces[match.start - 2]].role == Role.TITLE.value:
                        before = Role.TITLE.value
                elif before == Role.FIRST_NAME.value and earlier.shape != Shape.CAPITAL.value:
                    before = Role.NOUN.value
                elif earlier.root != 0 and not earlier.plural:  # a possessive
                    before = Role.DETERMINER.value
                elif match.start == taken:  # the end of a phrase
                    before = Role.NOUN.value
            if match.end < last and not records[pieces[match.end]].opens_tag:
                after = records[pieces[match.end]].role
            alone, shape = match.end == match.start + 1, max(piece.shape, head.shape)
            taken = first if alone else match.end

            match.written = Written.NEUTRAL.value
            if shape == Shape.LOWER.value:
                careless = piece.tagged or capital + upper == 0
                match.written = Written.CARELESS.value if careless else Written.LOWER.value
            elif shape == Shape.UPPER.value:
                shouted = upper > max(lower + capital, 2)
                match.written = Written.SHOUTED.value if shouted else Written.UPPER.value
            elif not piece.tagged and 2 * lower >= capital - 1 and before != Role.END.value:
                named = before == Role.TITLE.value or before == Role.FIRST_NAME.value
                match.written = Written.SURNAME.value if named and alone else Written.CAPITAL.value

            match.noun, match.rival, match.cost = (
                SURE_NOUN / 10,
                Rival.NONE.value,
                max(head.cost, PHRASE_COST),
            )
            if alone:
                match.rival, match.cost = piece.rival, piece.cost
                match.noun = piece.noun / 10 + noun_odds[1, piece.rival, after]
                match.noun += grammar.HASHTAG_NOUN if piece.opens_tag else noun_odds[0, piece.rival, before]
                match.noun += grammar.CAPITAL_NOUN * (match.written == Written.CAPITAL.value)
                if piece.stop and match.written == Written.SHOUTED.value:
                    match.term = match.root_term = -1
            match.plural, match.place = head.plural, grammar.PLACE_AFTER_IN * (before == Role.IN.value)
            if before == Role.DETERMINER.value and after != Role.NOUN.value and after != Role.ADJECTIVE.value:
                match.place = grammar.PLACE_AFTER_DETERMINER
            elif match.written == Written.SURNAME.value:
                match.place = grammar.PLACE_AS_SURNAME

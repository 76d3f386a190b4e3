"""Pieces are the words that terms are made of: a token, or one of the words inside a hashtag."""

import re
from enum import IntEnum
from itertools import accumulate

import numpy as np

from ..kernel import kernel
from ..knowledge.base import KnowledgeBase
from ..knowledge.english import Role, english
from ..knowledge.keys import bare, find, find_all, lines, phrase_keys, word_key
from ..ragged import Array, Ragged
from ..text.lexicon import STOP_WORDS, Column, Lexicon
from ..text.scanner import Kind
from .records import Records


class Shape(IntEnum):
    LOWER = 0
    CAPITAL = 1
    UPPER = 2


PIECE = np.dtype(
    [
        ("key", np.int64),
        ("root", np.int64),  # the key without a plural or possessive ending; 0 if it has neither
        ("stem", np.int64),
        ("term", np.int32),
        ("root_term", np.int32),
        ("row", np.int32),
        ("noun", np.int8),
        ("cost", np.uint8),
        ("role", np.uint8),
        ("rival", np.uint8),
        ("shape", np.uint8),
        ("stop", np.bool_),
        ("plural", np.bool_),
        ("tagged", np.bool_),
        ("opens_tag", np.bool_),
    ],
    align=True,
)

UNKNOWN_COST = 150
SURE_NOUN = 100
_LONGEST_WORD = 24
_WORD_COST = 25
"""Added for each word that a hashtag is cut into."""
_SHORT_COST = 85
"""A word of one or two letters that costs more than this is never cut out of a hashtag."""

_TAG_PARTS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


class Pieces:
    """The pieces of every form of one lexicon, worked out once."""

    def __init__(self, base: KnowledgeBase, lexicon: Lexicon, earlier: "Pieces | None" = None) -> None:
        self.lexicon = lexicon
        self._base = base
        self._records = Column(PIECE)
        self._offsets = Column(np.int64)
        self._offsets.extend([0])
        if earlier is not None:
            self._offsets.extend(earlier._offsets.values[1 : lexicon.shared_with(earlier.lexicon) + 1])
            self._records.extend(earlier._records.values[: self._offsets.values[-1]])

    def table(self) -> Ragged:
        """A row of `PIECE` records for each form."""
        new = range(len(self._offsets.values) - 1, len(self.lexicon))
        if new:
            self._add(new)
        return Ragged(self._offsets.values, self._records.values)

    def _add(self, forms: range) -> None:
        kinds = self.lexicon.kind_column()[forms.start : forms.stop]
        spellings = self.lexicon.spellings[forms.start : forms.stop]
        words = [[spelling] for spelling in spellings]
        tags = (kinds == Kind.HASHTAG.value).nonzero()[0].tolist()
        if tags:
            for at, parts in zip(
                tags, split_hashtags([spellings[at] for at in tags], self._base), strict=True
            ):
                words[at] = parts
        ends = np.fromiter(accumulate(map(len, words)), np.int64, len(words))
        records = self._describe([word for parts in words for word in parts])
        _mark_forms(records, ends, kinds, self.lexicon.hash_column()[forms.start : forms.stop])
        self._offsets.extend(ends + len(self._records.values))
        self._records.extend(records)

    def _describe(self, spellings: list[str]) -> Array:
        known = english()
        words = list(map(bare, spellings))
        owned = [spelling.endswith(("'s", "’s", "'S", "’S")) for spelling in spellings]
        keys = phrase_keys([*words, *map(_root, spellings, words, owned)]).reshape(2, -1)
        looks = np.array([list(map(_shape, spellings)), list(map(_is_stop, spellings)), owned], np.uint8)
        records = np.zeros(len(words), PIECE)
        _look_up(
            records, keys, looks, self._base.term_keys,
            known.keys, known.singulars, known.rows, known.nouns, known.costs, known.roles, known.rivals,
        )  # fmt: skip
        return records


def _shape(spelling: str) -> int:
    if spelling.islower() or not spelling:
        return Shape.LOWER.value
    letters = spelling.removesuffix("s")
    return Shape.UPPER.value if letters.isupper() and len(letters) > 1 else Shape.CAPITAL.value


def _is_stop(spelling: str) -> bool:
    return len(spelling) < 2 or spelling.lower().replace("’", "'") in STOP_WORDS


def _root(spelling: str, word: str, owned: bool) -> str:
    """The word without `'s`, or its regular singular, or nothing. `UFOs` has one, and `IRS` has none."""
    if owned:
        return word[:-1]
    if len(word) < 3 or not spelling.endswith("s") or word.endswith("ss"):
        return ""
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


def split_hashtags(tags: list[str], base: KnowledgeBase) -> list[list[str]]:
    """The words of each hashtag: by its capitals and digits, and else the likeliest English words.

    >>> split_hashtags(["WorldCup2022", "worldcup", "iPhone"], KnowledgeBase.builtin())
    [['World', 'Cup', '2022'], ['world', 'cup'], ['iPhone']]
    """
    known = english()
    whole = find_all(base.term_keys, phrase_keys(list(map(bare, tags)))) >= 0
    parts = [
        [tag] if term else _TAG_PARTS.findall(tag) or [tag]
        for tag, term in zip(tags, whole.tolist(), strict=True)
    ]
    flat = [part for tag in parts for part in tag]
    # Whoever marked some of a hashtag's words with capitals has marked all the short ones.
    doubtful = [
        part if len(tag) == 1 or len(part) > 9 or part.islower() else "" for tag in parts for part in tag
    ]
    text = lines([part.lower() if part.isascii() and part.isalpha() else "" for part in doubtful])
    cuts = np.zeros(len(text), np.bool_)
    _cut(text, base.term_keys, known.keys, known.costs, cuts)
    starts = np.append(0, (text == 10).nonzero()[0] + 1)
    places = cuts.nonzero()[0]
    owners = starts.searchsorted(places, "right") - 1
    words = [[part] for part in flat]
    for owner, place in zip(owners[::-1].tolist(), (places - starts[owners])[::-1].tolist(), strict=True):
        head = words[owner][0]
        words[owner][:1] = head[:place], head[place:]
    remaining = iter(words)
    return [[word for _ in tag for word in next(remaining)] for tag in parts]


@kernel
def _cut(text: Array, term_keys: Array, keys: Array, costs: Array, cuts: Array) -> None:
    """Mark where words begin inside each line that is no known word, on the cheapest way through it."""
    best = np.empty(len(text) + 1, np.int64)
    back = np.empty(len(text) + 1, np.int64)
    start = 0
    for end in range(len(text)):
        if text[end] != 10:
            continue
        whole = word_key(text, start, end)
        if end - start > 4 and find(keys, whole) < 0 and find(term_keys, whole) < 0:
            best[start] = 0
            for stop in range(start + 1, end + 1):
                best[stop] = 1 << 30
                for begin in range(max(start, stop - _LONGEST_WORD), stop):
                    if best[begin] >= 1 << 30:
                        continue
                    form = find(keys, word_key(text, begin, stop))
                    if form < 0 or (stop - begin < 3 and costs[form] > _SHORT_COST):
                        continue
                    cost = best[begin] + costs[form] + _WORD_COST
                    if cost < best[stop]:
                        best[stop], back[stop] = cost, begin
            # Any string can be cut into short rare words. Left whole, it costs as a name of its length.
            if best[end] < 110 + 24 * (end - start):
                at = back[end]
                while at > start:
                    cuts[at] = True
                    at = back[at]
        start = end + 1


@kernel
def _look_up(
    records: Records, given: Array, looks: Array, term_keys: Array, keys: Array, singulars: Array,
    rows: Array, nouns: Array, costs: Array, roles: Array, rivals: Array,
) -> None:  # fmt: skip
    for at in range(len(records)):
        piece, guess = records[at], given[1, at]
        piece.key, piece.shape = given[0, at], looks[0, at]
        piece.stop, piece.plural = looks[1, at] == 1, looks[2, at] == 0
        form = find(keys, piece.key if piece.plural or piece.stop else guess)
        piece.root, piece.row, piece.noun, piece.cost = guess, -1, SURE_NOUN, UNKNOWN_COST
        if form >= 0:
            piece.row, piece.cost, piece.role = rows[form], costs[form], roles[form]
            if piece.plural:
                piece.root, piece.noun, piece.rival = 0, nouns[form], rivals[form]
            if singulars[form] >= 0:
                piece.root = keys[singulars[form]]
        if piece.stop:
            piece.root, piece.row = 0, -1
        piece.term = find(term_keys, piece.key)
        piece.root_term = find(term_keys, int(piece.root))


@kernel
def _mark_forms(records: Records, ends: Array, kinds: Array, stems: Array) -> None:
    """Add to the pieces what only their form's kind tells."""
    start = 0
    for form in range(len(ends)):
        piece, kind = records[start], kinds[form]
        piece.stem, piece.opens_tag = stems[form], kind == Kind.HASHTAG.value
        if kind == Kind.NUMBER.value:
            piece.role = Role.NUMBER.value
        elif kind == Kind.END.value:
            piece.role = Role.END.value
        elif kind == Kind.PAUSE.value or kind == Kind.MENTION.value:
            piece.role = Role.PAUSE.value
        for at in range(start, ends[form]):
            records[at].tagged = piece.opens_tag
        start = ends[form]

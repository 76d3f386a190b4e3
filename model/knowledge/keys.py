"""The 64-bit keys under which words and phrases are found, in a sorted array rather than a dictionary."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..kernel import kernel
from ..ragged import Array
from ..text.names import fold
from ..text.scanner import scan

MAX_PHRASE_WORDS = 8

_PLAIN = re.compile(r"[a-z0-9 ]*")
_IGNORED = re.compile(r"['.\u0300-\u036f\x00-\x20]")
_SPACE = 32


def bare(word: str) -> str:
    """A word without case, accents, dots, apostrophes or white space.

    >>> bare("Beyoncé"), bare("U.S."), bare("Macy’s")
    ('beyonce', 'us', 'macys')
    """
    word = fold(word)
    if not word.isascii():
        word = unicodedata.normalize("NFD", word)
    return word if word.isalnum() else _IGNORED.sub("", word)


def bare_phrase(name: str) -> str:
    """The bare words of a name as a text would be cut into them, with spaces between."""
    lower = name.lower()
    if _PLAIN.fullmatch(lower):
        return lower
    return " ".join(bare(spelling) for _, spelling in scan(name) if spelling)


def lines(texts: Sequence[str]) -> Array:
    """The UTF-8 bytes of the texts, each ended by a line feed, which none of them may hold."""
    return np.frombuffer("\n".join([*texts, ""]).encode(errors="replace"), np.uint8)


def phrase_keys(phrases: Sequence[str], seen: Array | None = None) -> Array:
    """The key of each bare phrase; 0 for an empty one. `seen` is a filter in which to mark its beginnings."""
    keys = np.empty(len(phrases), np.int64)
    _phrase_keys(lines(phrases), keys, np.zeros(1, np.uint8) if seen is None else seen)
    return keys


def find_all(sorted_keys: Array, keys: Array) -> Array:
    """The place of each key, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1, np.int32)
    places = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places, -1).astype(np.int32)


def new_filter(phrases: int) -> Array:
    """A bit array with room for the beginnings of so many phrases."""
    return np.zeros(1 << max(phrases * 2, 64).bit_length(), np.uint8)


@kernel
def word_key(text: Array, start: int, end: int) -> int:
    key = -3750763034362895579  # FNV-1a
    for at in range(start, end):
        key = (key ^ text[at]) * 1099511628211
    return extend_key(key, 0)


@kernel
def extend_key(phrase: int, word: int) -> int:
    """The key of a phrase with one more word."""
    key = (phrase ^ (phrase >> 29 & 0x7FFFFFFFF)) * -4658895280553007687 + word
    return key ^ (key >> 32 & 0xFFFFFFFF)


@kernel
def may_begin(seen: Array, key: int) -> bool:
    """False when no phrase of two or more words is, or begins with, these words."""
    return seen[key >> 3 & (len(seen) - 1)] >> (key & 7) & 1 == 1


@kernel
def find(sorted_keys: Array, key: int) -> int:
    low, high = 0, len(sorted_keys)
    while low < high:
        middle = (low + high) >> 1
        if sorted_keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(sorted_keys) and sorted_keys[low] == key else -1


@kernel
def _phrase_keys(text: Array, keys: Array, seen: Array) -> None:
    line = start = key = words = 0
    for at in range(len(text)):
        if text[at] > _SPACE:
            continue
        if at > start:
            word = word_key(text, start, at)
            key = extend_key(key, word) if words else word
            words += 1
            if words > 1:
                seen[key >> 3 & (len(seen) - 1)] |= 1 << (key & 7)
        start = at + 1
        if text[at] == 10:
            keys[line] = key
            line += 1
            key = words = 0

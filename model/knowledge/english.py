"""What is known about English words whatever the knowledge base: grammar, frequency and topic."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from ..ragged import Array
from ..vectors import unit
from .archive import read_shipped

DIMENSIONS = 128
TOPIC_NORM = 40
"""Topic vectors are int8 rows of this length, or zero."""


class Role(IntEnum):
    """What a word usually is in a sentence, as far as that says whether its neighbour is a noun."""

    NOUN = 0
    VERB = 1
    ADJECTIVE = 2
    ADVERB = 3
    DETERMINER = 4
    PREPOSITION = 5
    TO = 6
    MODAL = 7
    SUBJECT = 8
    OBJECT = 9
    BE = 10
    OTHER = 11
    IN = 12
    """A preposition that usually leads to a place."""
    OF = 13
    PAST = 14
    TITLE = 15
    """Stands before a surname, and a dot after it ends no sentence."""
    FIRST_NAME = 16
    NUMBER = 17
    PAUSE = 18
    END = 19


class Rival(IntEnum):
    """What an everyday word is when it is not a noun."""

    NONE = 0
    VERB = 1
    VERB_S = 2
    PARTICIPLE = 3
    ADJECTIVE = 4


@dataclass(frozen=True, eq=False)
class English:
    """A word form is its place in `keys`. Forms of one lemma share a row of `topics`."""

    keys: Array
    costs: Array
    """Minus the log of each form's share of running text, in tenths."""
    nouns: Array
    """The log odds that the form is a noun, in tenths."""
    roles: Array
    rivals: Array
    singulars: Array
    """For a plural, the form of its singular; otherwise -1."""
    rows: Array
    """The form's row of `topics`, or -1."""
    topics: Array
    weights: Array
    """How much each row says about a text's topic, from 0 to 1."""
    stems: Array
    """The `hash64` of each row's stem, by which it is matched with the stream's words."""


@cache
def english() -> English:
    return read_shipped(English, "english.bin")


def quantize(vectors: Array) -> Array:
    return np.rint(unit(vectors) * TOPIC_NORM).astype(np.int8)

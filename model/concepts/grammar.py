"""What a word's neighbours and capitals say about it. The weights are model-labelled log odds."""

from enum import IntEnum

import numpy as np

from ..knowledge.english import Rival, Role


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


CAPITAL_NOUN = 1.0
HASHTAG_NOUN = 2.0

PLACE_AFTER_IN = 2.0
PLACE_AS_SURNAME = -4.0
PLACE_AFTER_DETERMINER = -2.5
"""The turkey is no country, unless a noun follows, as in "the Turkey earthquake"."""

# For each reading that rivals the noun: what the word before, and the word after, add to the noun's odds.
_BEFORE = {
    Rival.VERB: "DETERMINER 6 ADJECTIVE 4 PREPOSITION 5 IN 5 OF 5 NUMBER 3 VERB 2 PAST 3 BE 3"
    " NOUN 0.7 TO -2.7 MODAL -6 SUBJECT -6 ADVERB -2 OBJECT -3 END -0.5",
    Rival.VERB_S: "DETERMINER 5 ADJECTIVE 4 PREPOSITION 5 IN 5 OF 5 NUMBER 4 VERB 3 PAST 3 BE 4"
    " TO 5 SUBJECT -6 ADVERB -2 OBJECT -2 END 3 PAUSE 1 OTHER 0.5",
    Rival.PARTICIPLE: "DETERMINER 3 ADJECTIVE 2.5 OF 1 TO 1 BE -4 SUBJECT -4 MODAL -3 ADVERB -2 OBJECT -3",
    Rival.ADJECTIVE: "DETERMINER 1.2 ADJECTIVE 1 NOUN 0.7 BE -3 ADVERB -2.5 OF 1 PREPOSITION 0.5"
    " IN 0.5 VERB -1",
}
_AFTER = {
    Rival.VERB: "DETERMINER -2.5 OBJECT -3.5 SUBJECT -2 OF 3 BE 3 MODAL 2 PAST 2 END 0.7"
    " PAUSE 0.7 ADJECTIVE -1",
    Rival.VERB_S: "DETERMINER -2.5 OBJECT -3.5 SUBJECT -1 OF 3 BE 3 MODAL 2 PAST 2 VERB 2 END 1"
    " PAUSE 1 ADJECTIVE -1.5 NOUN -1",
    Rival.PARTICIPLE: "DETERMINER -3 OBJECT -4 OF 2.5 BE 2.5 END 1 PAUSE 1 ADJECTIVE -1",
    Rival.ADJECTIVE: "NOUN -2 ADJECTIVE -2.5 OF 2 BE 3 MODAL 2 PAST 2 END 1 PAUSE 1 PREPOSITION 1 IN 1",
}


def _table(side: dict[Rival, str]) -> np.ndarray:
    table = np.zeros((len(Rival), len(Role)), np.float32)
    for rival, listed in side.items():
        items = listed.split()
        table[rival, [Role[name] for name in items[::2]]] = list(map(float, items[1::2]))
    return table


NOUN_ODDS = np.stack([_table(_BEFORE), _table(_AFTER)])
"""By side, rival and the neighbour's role."""

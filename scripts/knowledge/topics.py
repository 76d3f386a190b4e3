"""One space of topic vectors for words, senses and concepts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tagtide.model.knowledge.english import DIMENSIONS
from tagtide.model.knowledge.keys import bare_phrase
from tagtide.model.vectors import unit

from .encoder import Encoder
from .sources import Entry, Sense
from .vocabulary import Vocabulary

# What a sense's definition, cue words and setting weigh. The word that it is a sense of is no part of it.
DEFINITION, CUES, SETTING = 1.0, 1.5, 0.7
FROM_SENSES = 0.6
"""What a word's own senses add to its vector; twice this for a word that the encoder spells out in pieces."""
FROM_USES = 0.6
"""What the senses in whose description a word stands add to its vector."""


def incidence(rows: Sequence[Sequence[int]], columns: int) -> sparse.csr_array:
    offsets = np.cumsum([0, *map(len, rows)])
    values = np.array([value for row in rows for value in row], np.int64)
    return sparse.csr_array((np.ones(len(values), np.float32), values, offsets), (len(rows), columns))


def _centered(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors - vectors.mean(axis=0))


class Topics:
    def __init__(self, encoder: Encoder, vocabulary: Vocabulary, entries: list[Entry]) -> None:
        """The senses of known words and listed names get a vector; the rest borrow their concept's."""
        size, weights = len(vocabulary.lemmas), vocabulary.weights()[:, None]
        words = _centered(encoder.encode(vocabulary.lemmas))
        forms = set(vocabulary.forms)
        named = [
            entry
            for entry in entries
            if entry.source in ("name", "famous", "everyday") or bare_phrase(entry.name) in forms
        ]
        senses = list(dict.fromkeys(entry.sense for entry in named))
        self.rows: dict[Sense, int] = {sense: row for row, sense in enumerate(senses)}
        defined = [row for row, sense in enumerate(senses) if sense.definition]
        definitions = np.zeros((len(senses), words.shape[1]), np.float32)
        definitions[defined] = _centered(encoder.encode([senses[row].definition for row in defined]))
        cues = incidence([vocabulary.rows(sense.cues) for sense in senses], size)
        settings = incidence([vocabulary.rows(sense.setting) for sense in senses], size)
        spoken = incidence([vocabulary.rows(sense.definition) for sense in senses], size)

        def describe(words: np.ndarray) -> np.ndarray:
            # A setting of one or two words is weaker evidence than a long one.
            length = np.minimum(settings.sum(axis=1) / 5, 1)[:, None] ** 0.5
            around = SETTING * length * unit(settings @ (words * weights))
            return unit(DEFINITION * definitions + CUES * unit(cues @ (words * weights)) + around)

        meanings = describe(words)
        own = np.zeros_like(words)
        for entry in named:
            rows = vocabulary.rows(entry.name)
            for row in (
                rows
                if " " not in entry.name
                else [row for row in rows if not vocabulary.is_everyday(vocabulary.lemmas[row])]
            ):
                own[row] += entry.count * meanings[self.rows[entry.sense]]
        lemmas = vocabulary.lemmas
        share = np.array(
            [
                FROM_SENSES * (1 if lemma in vocabulary.ranks else 2) * _noun_share(vocabulary, lemma)
                for lemma in lemmas
            ]
        )
        uses = (spoken + settings + 3 * cues).T
        trust = uses.sum(axis=1) / (uses.sum(axis=1) + 3)
        words = (
            words
            + share[:, None] * unit(own)
            + FROM_USES * trust[:, None] * unit(uses @ (meanings - meanings.mean(axis=0)))
        )
        common = np.array([lemma in vocabulary.ranks for lemma in lemmas])
        words = unit(words - words[common].mean(axis=0))
        meanings = describe(words)

        sample = np.concatenate([words[common], meanings])
        axes = np.linalg.eigh(sample.T @ sample)[1][:, -DIMENSIONS:]
        self.words, self.senses = unit(words @ axes), unit(meanings @ axes)


def _noun_share(vocabulary: Vocabulary, lemma: str) -> float:
    kinds = vocabulary.kinds.get(lemma)
    return kinds["noun"] / kinds.total() if kinds else 1.0

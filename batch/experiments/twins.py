"""The twin test: a measure of neighbours that needs no labels.

Each use of a hashtag is given, by a coin flip, one of two meaningless names. The two then mean the same by
construction and never share a post, so a good model finds each among the other's nearest neighbours.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import regex

from ...model.ragged import Array, Ragged
from ...model.text.names import fold
from ...model.text.scanner import extract_hashtags
from ..corpus import MIN_USES, Corpus
from ..methods.learned import Learned

MAX_PAIRS = 1500
BANDS = {"8-19": (8, 20), "20-99": (20, 100), "100+": (100, np.inf)}
"""By the uses of a hashtag before it was split."""

K = 10


def meaningless_names(count: int, random: np.random.Generator) -> list[str]:
    """Random consonants, so that neither spelling nor splitting into words can give anything away."""
    return ["".join(letters) for letters in random.choice(list("bcdfghjklmnpqrtvwxz"), (count, 12))]


@dataclass(frozen=True)
class Twins:
    corpus: Corpus
    """What to train on. Its tokens have the twins; for texts that have them too, call `texts`."""
    originals: Array
    pairs: Array
    """The two ids that stand for each of `originals`."""

    @classmethod
    def plant(cls, corpus: Corpus, seed: int) -> Self:
        corpus = corpus.distinct()
        random = np.random.default_rng(seed)
        known = len(corpus.hashtag_names)
        originals = random.permutation((corpus.uses() >= BANDS["8-19"][0]).nonzero()[0])[:MAX_PAIRS]
        pairs = known + np.arange(2 * len(originals)).reshape(-1, 2)
        renamed = np.arange(known).repeat(2).reshape(-1, 2)
        renamed[originals] = pairs
        values = corpus.tokens.values.copy()
        places = (values < 0).nonzero()[0]
        values[places] = ~renamed[~values[places], random.integers(2, size=len(places))]
        names = corpus.hashtag_names + meaningless_names(pairs.size, random)
        twinned = replace(corpus, tokens=Ragged(corpus.tokens.offsets, values), hashtag_names=names)
        return cls(twinned, originals, pairs)

    def texts(self) -> list[str]:
        """The posts as they would have been typed with the twins' names, for a run of the whole pipeline."""
        names, hashtags = self.corpus.hashtag_names, self.corpus.hashtags
        first_twin = len(names) - self.pairs.size
        texts = list(self.corpus.texts)
        planted = hashtags.values >= first_twin
        for row, twin in zip(hashtags.rows[planted].tolist(), hashtags.values[planted].tolist(), strict=True):
            texts[row] = _retyped(texts[row], names[self.originals[(twin - first_twin) // 2]], names[twin])
        return texts

    def scored(self) -> Array:
        """The pairs in which the coin left both twins enough uses to be neighbours."""
        return self.pairs[(self.corpus.uses()[self.pairs] >= MIN_USES).all(axis=1)]

    def hits(self, learned: Learned) -> Array:
        """For both twins of each scored pair, whether the other is among its `K` nearest."""
        pairs = self.scored()
        found = learned.nearest(self.corpus, pairs.ravel(), K)
        return (found == pairs[:, ::-1].reshape(-1, 1)).any(axis=1).reshape(-1, 2)

    def recall(self, learned: Learned) -> dict[str, float]:
        """Recall@10 of all pairs, and of each band that has any. A twin with no vector is a miss."""
        hits = self.hits(learned)
        uses = self.corpus.uses()[self.scored()].sum(axis=1)
        bands = {f"recall {band}": (low <= uses) & (uses < high) for band, (low, high) in BANDS.items()}
        groups = {"recall": uses > 0} | bands
        return {name: float(hits[group].mean()) for name, group in groups.items() if group.any()}


def _retyped(text: str, original: str, twin: str) -> str:
    spellings = {spelling for spelling in extract_hashtags(text) if fold(spelling) == original}
    if not spellings:  # the source declared it beside the text
        return f"{text} #{twin}"
    either = "|".join(map(regex.escape, sorted(spellings)))
    return regex.sub(
        rf"[#＃](?:{either})(?![[\w\u00b7\u30fb]--[\ufe0e\ufe0f]])", f"#{twin}", text, flags=regex.V1
    )

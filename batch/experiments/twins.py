"""The twin test: a measure of neighbours that needs no labels.

Each use of a hashtag is given, by a coin flip, one of two meaningless names. The two then mean the same by
construction and never share a post, so a good model finds each among the other's nearest neighbours.
"""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...model.ragged import Array, Ragged
from ...model.text.lexicon import hash64
from ..corpus import MIN_USES, Corpus, retyped
from ..methods.embeddings import compile_kernels
from ..methods.learned import Learned, Learner
from ..runs import Figures, Measured, Skip
from ..similarity import norms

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
        """Choices come from hashes, so that a corpus with a few posts more or less has the same twins."""
        corpus = corpus.distinct()
        names = corpus.hashtag_names
        lots = np.array([hash64(f"{seed} {name}") for name in names], np.int64)
        frequent = (corpus.uses() >= BANDS["8-19"][0]).nonzero()[0]
        originals = frequent[lots[frequent].argsort()[:MAX_PAIRS]]
        pairs = len(names) + np.arange(2 * len(originals)).reshape(-1, 2)
        renamed = np.arange(len(names)).repeat(2).reshape(-1, 2)
        renamed[originals] = pairs
        hashtags = corpus.hashtags
        uses = zip(lots[hashtags.values].tolist(), corpus.fingerprints[hashtags.rows].tolist(), strict=True)
        coins = np.array([hash64(f"{lot} {post}") & 1 for lot, post in uses], np.int64)
        values = corpus.tokens.values.copy()
        values[values < 0] = ~renamed[hashtags.values, coins]
        names = names + meaningless_names(pairs.size, np.random.default_rng(seed))
        twinned = replace(corpus, tokens=Ragged(corpus.tokens.offsets, values), hashtag_names=names)
        return cls(twinned, originals, pairs)

    def texts(self) -> list[str]:
        """The posts as they would have been typed with the twins' names, for a run of the whole pipeline."""
        names, hashtags = self.corpus.hashtag_names, self.corpus.hashtags
        first_twin = len(names) - self.pairs.size
        texts = list(self.corpus.texts)
        planted = hashtags.values >= first_twin
        for row, twin in zip(hashtags.rows[planted].tolist(), hashtags.values[planted].tolist(), strict=True):
            text = retyped(texts[row], names[self.originals[(twin - first_twin) // 2]], f"#{names[twin]}")
            texts[row] = text if text != texts[row] else f"{text} #{names[twin]}"  # declared beside the text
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

    def figures(self, learned: Learned) -> Figures:
        """Also judges dense vectors alone: as they are, and centred, which often helps a baseline."""
        figures, vectors = self.recall(learned), learned.hashtags
        if isinstance(vectors, np.ndarray) and vectors.any():
            known = norms(vectors) > 0
            centred = (vectors - vectors[known].mean(axis=0)) * known[:, None]
            figures["by cosine"] = self.recall(Learned(vectors))["recall"]
            figures["by centred cosine"] = self.recall(Learned(centred))["recall"]
        return figures


def measure(learner: Learner, corpus: Corpus, seed: int) -> list[Measured]:
    twins = Twins.plant(corpus, seed)
    if not len(twins.scored()):
        raise Skip("no hashtag has enough uses, in posts that differ, to be split in two")
    compile_kernels()
    started = time.process_time()
    learned = learner(twins.corpus, seed)
    cost = {"CPU seconds": time.process_time() - started}
    return [Measured("twins", twins.figures(learned) | cost)]

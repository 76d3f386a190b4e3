"""Tells the posts that a tracking list should reach from those that it should not."""

import numpy as np
from scipy.sparse import csr_array

from ..posts import PostIds
from ..ragged import Array
from .profiles import Features, holding, tag_sets, text_keys, unit_rows, with_values

_ROUNDS = 4
_RELATED = 0.1
"""A seed is related to the others if this share of its posts is like theirs."""

_DOUBT = 10
"""A hashtag with so many voices gets half the score that they suggest."""

_AVERSION = 4
"""A score is multiplied by the share of posts that are not unwanted, to this power."""


def voices(posts: PostIds) -> Array:
    """A weight for each post, so that copies of a text, or of a long set of hashtags, speak about once."""

    def copies(keys: Array) -> Array:
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[places]

    tags = posts.hashtags.lengths
    return 1 / np.maximum(copies(text_keys(posts)), np.where(tags > 3, copies(tag_sets(posts)), 1))


class Judge:
    """Sorts posts by naive Bayes into the seeds' subject, the unwanted, and the stream at large.

    `drawn` holds an even sample of each seed's posts, as rows of `posts`, and `avoided` one of the
    unwanted hashtags' posts. `marked` says which posts are unwanted beyond doubt. Each verdict cleans the
    picture of the seeds, so the judging is repeated. A seed itself is no evidence: spam carries it too.
    """

    def __init__(
        self,
        posts: PostIds,
        features: Features,
        usual: Array,
        seeds: list[int],
        drawn: list[Array],
        avoided: Array,
        marked: Array,
    ) -> None:
        self._features, self._voices = features, voices(posts)
        self._usual = usual.copy()
        self._usual[features.columns(seeds)] = 0
        self.unwanted = marked
        self._samples = np.zeros((len(drawn), len(posts)))
        for sample, rows in zip(self._samples, drawn, strict=True):
            sample[rows] = self._voices[rows]
        seeded = holding(posts.hashtags, seeds) if marked.any() else self._narrow(posts, seeds)
        of_seeds, of_unwanted = self._samples.sum(axis=0), np.zeros(len(posts))
        of_unwanted[avoided] = self._voices[avoided]
        wanted = np.zeros(len(posts))
        for _ in range(_ROUNDS):
            wanted = self._evidence(of_seeds * ~self.unwanted)
            if marked.any():
                against = self._evidence(np.maximum(of_unwanted, of_seeds * self.unwanted))
                self.unwanted = marked | (against > np.maximum(wanted, 0))
        self._on_subject = (seeded | (wanted > 0)) & ~self.unwanted

    def companions(self) -> Array:
        """For each of the features' hashtags, its mean share of each seed's wanted posts."""
        wanted = self._samples * ~self.unwanted
        shares = (wanted / np.maximum(wanted.sum(axis=1, keepdims=True), 1)).mean(axis=0)
        return (shares @ self._features.rows)[len(self._features.words) :]

    def scores(self, hashtags: list[int], samples: csr_array) -> tuple[Array, Array]:
        """Each hashtag's fitness for the list and its share of unwanted posts, given a row of its posts."""
        rows = self._features.weighted(self._usual)
        subject = unit_rows(csr_array((self._samples * ~self.unwanted) @ rows)).sum(axis=0)
        subject /= max(float(np.linalg.norm(subject)), 1e-12)
        speaking = with_values(samples, self._voices[samples.indices])
        centres = csr_array(speaking @ rows)
        own = self._features.columns(hashtags).repeat(np.diff(centres.indptr))
        likeness = unit_rows(with_values(centres, centres.data * (centres.indices != own))) @ subject
        heard = speaking.sum(axis=1)
        unwanted = samples @ self.unwanted.astype(float) / np.maximum(samples.sum(axis=1), 1)
        on_subject = speaking @ self._on_subject.astype(float) / (heard + _DOUBT)
        return likeness * on_subject * (1 - unwanted) ** _AVERSION, unwanted

    def _narrow(self, posts: PostIds, seeds: list[int]) -> Array:
        """With nothing known to be unwanted, related seeds explain each other: beside #iphone, #apple loses
        its pies. Returns which posts are kept.
        """
        kept, whole = np.zeros(len(posts), bool), self._samples.copy()
        for seed, own, sample in zip(seeds, whole, self._samples, strict=True):
            others = whole.sum(axis=0) - own
            alike = (self._evidence(others) > 0) | (others > 0)
            if own @ alike < _RELATED * own.sum():
                alike[:] = True
            sample *= alike
            kept |= alike & holding(posts.hashtags, [seed])
        return kept

    def _evidence(self, weights: Array) -> Array:
        """For each post, the log odds that it is like the posts of these weights rather than like any."""
        # One use is taken off every count, or each post of the sample would vouch for itself.
        shares = np.maximum(weights @ self._features.rows - 1, 0) / max(weights.sum(), 1)
        lift = np.divide(shares, self._usual, out=np.ones(len(shares)), where=self._usual > 0)
        return self._features.rows @ np.log((1 + lift) / 2)

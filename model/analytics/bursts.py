"""Which counts stand out against their usual share of the stream, and which of those belong together."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from ..ragged import Array
from .spelling import skeleton

LEAST_POSTS = 5
LEAST_RATIO = 2.0
LEAST_SCORE = 3.5
"""Chance alone reaches this about once in 4,000 hashtags."""

_SAME_STORY = 0.2


def surprise(counts: Array, total: float, usual_counts: Array, usual_total: float) -> Array:
    """The signed root of the G statistic for two rates: about standard normal where they are the same."""
    if not (total and usual_total):
        return np.zeros(len(counts))
    rate = np.maximum(counts + usual_counts, 1e-9) / (total + usual_total)
    g = xlogy(counts, counts / (rate * total)) + xlogy(usual_counts, usual_counts / (rate * usual_total))
    return np.sign(counts / total - usual_counts / usual_total) * np.sqrt(2 * np.maximum(g, 0))


def burst_scores(counts: Array, total: float, usual_counts: Array, usual_total: float) -> Array:
    """The surprise of the counts that are large enough, and far enough above the usual; 0 for the others."""
    scores = surprise(counts, total, usual_counts, usual_total)
    large = (counts >= LEAST_POSTS) & (counts * usual_total >= LEAST_RATIO * usual_counts * total)
    return np.where(large & (scores >= LEAST_SCORE), scores, 0.0)


def stories(names: list[str], members: csr_array, profiles: csr_array) -> list[list[int]]:
    """Groups hashtags, given strongest first by their names, their posts and their profiles.

    Each joins the story whose leader it most resembles, or leads a new one. No chain of go-betweens can
    then join two stories. Resemblance is the profiles' cosine plus the share of the smaller's posts that
    have both, and a little more where one name holds the other. Spellings of one name always
    reach the threshold: a few posts say too little to show that they belong together.
    """
    together = (members @ members.T).toarray()
    sizes = np.maximum(together.diagonal(), 1)
    likeness = (profiles @ profiles.T).toarray() + together / np.minimum.outer(sizes, sizes)
    skeletons = np.array([skeleton(name) for name in names])
    holds = np.array([[len(part) > 3 and part in name for part in names] for name in names])
    likeness += _SAME_STORY * np.where(skeletons[:, None] == skeletons, 1, (holds | holds.T) / 2)
    groups: dict[int, list[int]] = {}
    for row in range(len(sizes)):
        leader = max(groups, key=lambda other: likeness[row, other], default=row)
        joins = leader != row and likeness[row, leader] >= _SAME_STORY
        groups.setdefault(leader if joins else row, []).append(row)
    return list(groups.values())

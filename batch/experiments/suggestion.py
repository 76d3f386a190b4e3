"""Test, then train: hide the hashtags of each post, suggest some, and only then learn from the post."""

from ...model.ragged import Array
from ..corpus import Corpus

K = 10
HELD_OUT = 0.03


def held_out_from(corpus: Corpus) -> int:
    """The first post of the last 3%."""
    return int(len(corpus) * (1 - HELD_OUT))


def recalls(posts: Corpus, suggested: Array) -> Array:
    """For each post that has hashtags, the share of them that were suggested. One never seen is a miss."""
    hashtags = posts.hashtags
    hits = (suggested[hashtags.rows] == hashtags.values[:, None]).any(axis=1)
    tagged = hashtags.lengths > 0
    return hashtags.where(hits).lengths[tagged] / hashtags.lengths[tagged]

"""What counts as occurring together, and the SPPMI of those counts."""

import numpy as np

from .cells import Cells, pack
from .kernel import kernel
from .ragged import Array, Ragged

WINDOW = 5
"""Words co-occur within this many places, once stop words are gone. So do terms."""

SPPMI_SHIFT = 2.0
"""The k of Hashtag2Vec's eq. 6."""


@kernel
def _fill_pairs(offsets: Array, ids: Array, window: int, both_ways: bool, keys: Array) -> int:
    size = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            for other in range(at + 1, min(at + window + 1, offsets[row + 1])):
                low, high = np.int64(min(ids[at], ids[other])), np.int64(max(ids[at], ids[other]))
                if low != high:
                    keys[size] = low << 32 | high
                    size += 1
                    if both_ways:
                        keys[size] = high << 32 | low
                        size += 1
    return size


def _near(ids: Ragged, window: int, both_ways: bool) -> Array:
    """The cell of every two different ids that stand within `window` places in one row."""
    lengths = ids.lengths
    keys = np.empty(int(lengths @ np.minimum(lengths, window)) * (1 + both_ways), np.int64)
    return keys[: _fill_pairs(ids.offsets, ids.values.astype(np.int32), window, both_ways, keys)]


def word_word(words: Ragged) -> Cells:
    """Symmetric, with both halves, and nothing on the diagonal."""
    return Cells.count(_near(words, WINDOW, both_ways=True))


def hashtag_hashtag(hashtags: Ragged) -> Cells:
    """The posts that two hashtags share. Symmetric, with both halves."""
    return Cells.count(_near(hashtags, len(hashtags.values), both_ways=True))


def hashtag_word(hashtags: Ragged, words: Ragged) -> Cells:
    """The uses of a word in the posts of a hashtag: the pseudo-documents of Hashtag2Vec's eq. 14."""
    documents = words.take(hashtags.rows)
    return Cells.count(pack(hashtags.values.repeat(documents.lengths), documents.values))


def term_term(terms: Ragged) -> Cells:
    """The upper half only. The diagonal holds the number of posts that have the term."""
    distinct = Cells.count(pack(terms.rows, terms.values)).columns
    return Cells.count(np.concatenate([_near(terms, WINDOW, both_ways=False), pack(distinct, distinct)]))


def sppmi(counts: Array, row_sums: Array, column_sums: Array, total: float) -> Array:
    """Hashtag2Vec's eq. 5 and 6, for cells given with the marginals of their rows and columns."""
    ratio = counts * (total / SPPMI_SHIFT) / (row_sums.astype(np.float64) * column_sums)
    return np.log(np.maximum(ratio, 1.0))

"""What counts as occurring together, and the SPPMI of those counts."""

import numpy as np

from .cells import Cells, pack
from .ragged import Array, Ragged, spans

WINDOW = 5
"""Words co-occur within this many places, once stop words are gone. So do terms."""

SPPMI_SHIFT = 2.0
"""The k of Hashtag2Vec's eq. 6."""


def _near(ids: Ragged, window: int) -> tuple[Array, Array]:
    """Every two different ids that stand within `window` places in one row."""
    after = ids.offsets[1:].repeat(ids.lengths) - np.arange(len(ids.values)) - 1
    reach = np.minimum(after, window)
    first = ids.values.repeat(reach)
    second = ids.values[spans(np.arange(1, len(reach) + 1), reach)]
    different = first != second
    return first[different], second[different]


def _both_ways(first: Array, second: Array) -> Cells:
    return Cells.count(np.concatenate([pack(first, second), pack(second, first)]))


def word_word(words: Ragged) -> Cells:
    """Symmetric, with both halves, and nothing on the diagonal."""
    return _both_ways(*_near(words, WINDOW))


def hashtag_hashtag(hashtags: Ragged) -> Cells:
    """The posts that two hashtags share. Symmetric, with both halves."""
    return _both_ways(*_near(hashtags, len(hashtags.values)))


def hashtag_word(hashtags: Ragged, words: Ragged) -> Cells:
    """The uses of a word in the posts of a hashtag: the pseudo-documents of Hashtag2Vec's eq. 14."""
    documents = words.take(hashtags.rows)
    return Cells.count(pack(hashtags.values.repeat(documents.lengths), documents.values))


def term_term(terms: Ragged) -> Cells:
    """The upper half only. The diagonal holds the number of posts that have the term."""
    first, second = _near(terms, WINDOW)
    distinct = terms.values[terms.firsts()]
    pairs = pack(np.minimum(first, second), np.maximum(first, second))
    return Cells.count(np.concatenate([pairs, pack(distinct, distinct)]))


def sppmi(counts: Array, row_sums: Array, column_sums: Array, total: float) -> Array:
    """Hashtag2Vec's eq. 5 and 6, for cells given with the marginals of their rows and columns."""
    ratio = counts * (total / SPPMI_SHIFT) / (row_sums.astype(np.float64) * column_sums)
    return np.log(np.maximum(ratio, 1.0))

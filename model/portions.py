"""Cuts a batch of long posts into portions, so that memory is bounded by content and not only by count."""

from collections.abc import Sequence

from .records import Post, Record, Repost, Unparsed

MOST_CELLS = 12_000_000
"""About how many co-occurrences one transaction counts: those of 25,000 tweets."""

_CHARACTERS_A_WORD = 7
_CELLS_A_WORD = 15  # its pairs with near words and terms; each hashtag adds one more
_HASHTAGS_OF_A_LINE = 100  # a line with more is a page of many posts


def portions(records: Sequence[Record]) -> list[list[Record]]:
    """The same records in order, in at least one portion."""
    parts: list[list[Record]] = []
    start = cells = 0
    for place, record in enumerate(records):
        post = record.original if type(record) is Repost else record
        if type(post) is Post:
            length, hashtags = len(post.text), post.text.count("#") + len(post.tags)
        elif type(post) is Unparsed:
            length, hashtags = len(post.line), min(post.line.count(b"#"), _HASHTAGS_OF_A_LINE)
        else:
            continue
        if cells > MOST_CELLS:
            parts.append(list(records[start:place]))
            start, cells = place, 0
        cells += length * (_CELLS_A_WORD + hashtags) // _CHARACTERS_A_WORD + hashtags * hashtags
    return [*parts, list(records[start:])]

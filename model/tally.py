"""Every count that a set of posts contributes. A batch changes the store by the difference of two tallies."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from . import cooccurrence
from .cells import Cells, pack
from .posts import PostIds
from .ragged import Array, Ragged

WHOLE_STREAM = 0
"""The hashtag id under which volume counts every post."""


@dataclass(frozen=True, slots=True)
class Footprints:
    """All that is needed to count posts, or to subtract them without reading their text again."""

    ids: PostIds
    spellings: Ragged
    terms: Ragged
    created_at: Array


@dataclass(frozen=True, slots=True)
class Echoes:
    """Reposts, as the hashtags of their originals and their own times."""

    hashtags: Ragged
    created_at: Array


@dataclass(frozen=True, slots=True)
class Tally:
    """The first four are vectors, whose keys are ids. Volume's rows are hours, and its columns hashtags."""

    words: Cells
    hashtags: Cells
    spellings: Cells
    terms: Cells
    word_word: Cells
    hashtag_word: Cells
    hashtag_hashtag: Cells
    term_term: Cells
    post_volume: Cells
    repost_volume: Cells

    @classmethod
    def of(cls, posts: Footprints) -> "Tally":
        words, hashtags = posts.ids.words, posts.ids.hashtags
        uses = [Cells.count(ids.values) for ids in (words, hashtags, posts.spellings, posts.terms)]
        return cls(
            *uses,
            word_word=cooccurrence.word_word(words),
            hashtag_word=cooccurrence.hashtag_word(hashtags, words),
            hashtag_hashtag=cooccurrence.hashtag_hashtag(hashtags),
            term_term=cooccurrence.term_term(posts.terms),
            post_volume=_volume(hashtags, posts.created_at),
            repost_volume=Cells.empty(),
        )

    def with_reposts(self, reposts: Echoes) -> "Tally":
        return replace(self, repost_volume=_volume(reposts.hashtags, reposts.created_at))

    @classmethod
    def sum(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls(*(Cells.sum([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, field.name) - getattr(other, field.name) for field in fields(self)))


def _volume(hashtags: Ragged, created_at: Array) -> Cells:
    hours = (created_at // 3600).astype(np.int64)
    tagged = pack(hours.repeat(hashtags.lengths), hashtags.values)
    return Cells.count(np.concatenate([hours << 32 | WHOLE_STREAM, tagged]))

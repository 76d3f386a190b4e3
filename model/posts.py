"""Posts as the counts and the model see them: ids, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .ragged import Array, Ragged


@dataclass(frozen=True, slots=True)
class PostIds:
    """Posts in the order of their arrival. Ids of words and hashtags start at 1 and are never reused."""

    numbers: Array
    """Each post's number in the store: int64, ascending, never reused."""
    fingerprints: Array
    """Equal for posts with the same words, and 0 for a post with none."""
    words: Ragged
    hashtags: Ragged
    """Each hashtag once a post."""

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array) -> "PostIds":
        return PostIds(
            self.numbers[rows], self.fingerprints[rows], self.words.take(rows), self.hashtags.take(rows)
        )

    def joined(self, few: "PostIds") -> "PostIds":
        """These and some others, in the order of their numbers, with little scratch memory."""
        if not len(few):
            return self
        places = self.numbers.searchsorted(few.numbers)
        words, hashtags = (
            Ragged.from_lengths(
                np.insert(old.lengths, places, new.lengths),
                np.insert(old.values, old.offsets[places].repeat(new.lengths), new.values),
            )
            for old, new in ((self.words, few.words), (self.hashtags, few.hashtags))
        )
        numbers = np.insert(self.numbers, places, few.numbers)
        return PostIds(numbers, np.insert(self.fingerprints, places, few.fingerprints), words, hashtags)

    @staticmethod
    def concatenate(parts: Sequence["PostIds"]) -> "PostIds":
        none = np.empty(0, np.int64)
        return PostIds(
            np.concatenate([none, *(part.numbers for part in parts)]),
            np.concatenate([none, *(part.fingerprints for part in parts)]),
            Ragged.concatenate([part.words for part in parts]),
            Ragged.concatenate([part.hashtags for part in parts]),
        )

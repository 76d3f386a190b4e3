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

    @staticmethod
    def concatenate(parts: Sequence["PostIds"]) -> "PostIds":
        none = np.empty(0, np.int64)
        return PostIds(
            np.concatenate([none, *(part.numbers for part in parts)]),
            np.concatenate([none, *(part.fingerprints for part in parts)]),
            Ragged.concatenate([part.words for part in parts]),
            Ragged.concatenate([part.hashtags for part in parts]),
        )

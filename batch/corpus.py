"""A corpus in memory, tokenised once, so that every method under test gets the same tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import regex
from scipy.sparse import csr_array

from ..model.posts import PostIds
from ..model.ragged import Array, Named, Ragged
from ..model.text.names import fold
from ..model.text.scanner import Kind, extract_hashtags
from ..model.text.tokenizer import Tokenizer

MIN_USES = 3
"""A hashtag with fewer uses is neither asked about nor counted as a neighbour."""

_HASHTAG = regex.compile(r"[#＃]([[\w\u00b7\u30fb]--[\ufe0e\ufe0f\u20e3]]+)", regex.VERSION1)


def counts_of(ids: Ragged, width: int) -> csr_array:
    """How often each row holds each id."""
    cells = (ids.rows.astype(np.int32), ids.values)
    return csr_array((np.ones(len(ids.values), np.float32), cells), shape=(len(ids), width))


def retyped(text: str, hashtag: str, replacement: str) -> str:
    """The text with every spelling of one hashtag, `#` included, replaced."""
    spellings = {spelling for spelling in extract_hashtags(text) if fold(spelling) == hashtag}
    return _HASHTAG.sub(lambda typed: replacement if typed[1] in spellings else typed[0], text)


@dataclass(frozen=True)
class Corpus:
    """Posts in time order. A part of a corpus keeps the ids of the whole."""

    name: str
    texts: list[str]
    tokens: Ragged
    """Words and hashtags as they stand in the text: word `i` is `i`, and hashtag `i` is `~i`."""
    word_names: list[str]
    hashtag_names: list[str]
    fingerprints: Array
    labels: Array
    """Each post's place in `label_names`, or -1."""
    label_names: list[str]

    @classmethod
    def from_texts(
        cls,
        name: str,
        texts: Sequence[str],
        labels: Sequence[str | None] | None = None,
        declared: Sequence[tuple[str, ...]] = (),
    ) -> Self:
        batch = Tokenizer().tokenize(texts, declared)
        kinds = batch.lexicon.kind_column()[batch.forms.values]
        ids = batch.forms.through(batch.lexicon.name_column())
        is_hashtag = kinds == Kind.HASHTAG
        signed = Ragged(ids.offsets, np.where(is_hashtag, ~ids.values, ids.values))
        keep = kinds == Kind.WORD
        keep[is_hashtag] = ids.where(is_hashtag).firsts()
        labels = labels or [None] * len(texts)
        classes = {label: i for i, label in enumerate(sorted({label for label in labels if label}))}
        return cls(
            name,
            list(texts),
            signed.where(keep),
            batch.lexicon.words,
            batch.lexicon.hashtags,
            batch.fingerprints(),
            np.array([classes[label] if label else -1 for label in labels], np.int32),
            list(classes),
        )

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def words(self) -> Ragged:
        return self.tokens.where(self.tokens.values >= 0)

    @property
    def hashtags(self) -> Ragged:
        """Each once a post."""
        signed = self.tokens.where(self.tokens.values < 0)
        return Ragged(signed.offsets, ~signed.values)

    def uses(self) -> Array:
        """The number of posts of each hashtag."""
        return np.bincount(self.hashtags.values, minlength=len(self.hashtag_names))

    def post_words(self) -> csr_array:
        return counts_of(self.words, len(self.word_names))

    def post_hashtags(self) -> csr_array:
        return counts_of(self.hashtags, len(self.hashtag_names))

    def sentences(self) -> list[list[str]]:
        """Each post as strings, a hashtag's with `#`, for libraries that take text."""
        names = self.word_names + [f"#{name}" for name in reversed(self.hashtag_names)]
        return Named(names, self.tokens).lists()

    def post_ids(self, first_number: int = 1) -> PostIds:
        """The posts as the model takes them, where every id is one higher."""
        words, hashtags = self.words, self.hashtags
        return PostIds(
            np.arange(len(self)) + first_number,
            self.fingerprints,
            Ragged(words.offsets, words.values + 1),
            Ragged(hashtags.offsets, hashtags.values + 1),
        )

    def take(self, rows: Array) -> "Corpus":
        return Corpus(
            self.name,
            [self.texts[row] for row in rows.tolist()],
            self.tokens.take(rows),
            self.word_names,
            self.hashtag_names,
            self.fingerprints[rows],
            self.labels[rows],
            self.label_names,
        )

    def between(self, start: int, end: int) -> "Corpus":
        return self.take(np.arange(max(start, 0), min(end, len(self))))

    def without_hashtags(self) -> "Corpus":
        return replace(self, tokens=self.words, texts=[""] * len(self))

    def distinct(self) -> "Corpus":
        """Without the posts whose words repeat an earlier post's."""
        return self.take(np.sort(np.unique(self.fingerprints, return_index=True)[1]))

"""Tokenises a batch of texts at the cost of one dictionary look-up for each space-separated chunk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..ragged import Array, Named, Ragged
from .lexicon import Column, Lexicon
from .scanner import MAX_TOKEN_LENGTH, Kind, scan

RULES_VERSION = 1
"""Goes up when the same text would give other words or hashtags."""

MAX_REMEMBERED = 1_000_000
"""Past this many chunks or tokens in them, the tokenizer starts again with an empty lexicon."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """A batch of texts, each a row of ids into `lexicon`."""

    lexicon: Lexicon
    forms: Ragged

    def __len__(self) -> int:
        return len(self.forms)

    def words(self) -> Named:
        """The stems of each text in order, without stop words, numbers, URLs, mentions or hashtags."""
        return Named.used(self.lexicon.words, self._of(Kind.WORD).through(self.lexicon.name_column()))

    def hashtags(self) -> Named:
        """The normalised hashtags of each text, each once."""
        return Named.used(self.lexicon.hashtags, self._hashtag_forms().through(self.lexicon.name_column()))

    def spellings(self) -> Named:
        """How each of `hashtags()` was first typed in its text."""
        return Named.used(self.lexicon.spellings, self._hashtag_forms())

    def fingerprints(self) -> Array:
        """An int64 that is equal for texts with the same words in any order, and 0 for a text with none."""
        sums = np.zeros(len(self.forms.values) + 1, np.int64)
        self.lexicon.hash_column()[self.forms.values].cumsum(out=sums[1:])
        return np.diff(sums[self.forms.offsets])

    def _of(self, kind: Kind) -> Ragged:
        return self.forms.where(self.lexicon.kind_column()[self.forms.values] == kind.value)

    def _hashtag_forms(self) -> Ragged:
        forms = self._of(Kind.HASHTAG)
        return forms.where(forms.through(self.lexicon.name_column()).firsts())


class _Chunks(dict[str | tuple[str], int]):
    """Maps a chunk to its row of forms, scanning it when first seen. A 1-tuple is a declared hashtag."""

    def __init__(self) -> None:
        self.lexicon = Lexicon()
        self._forms = Column(np.int32)
        self._offsets = Column(np.int64)
        self._new_forms = [self.lexicon.form((Kind.END, ""))]  # row 0 stands for every plain URL
        self._new_offsets = [0, 1]

    def __missing__(self, chunk: str | tuple[str]) -> int:
        form = self.lexicon.form
        if isinstance(chunk, tuple):
            self._new_forms += (0, form((Kind.HASHTAG, chunk[0][:MAX_TOKEN_LENGTH])))
        elif chunk.isascii() and chunk.startswith(("https://", "http://")):
            return 0
        elif chunk.isascii() and chunk.isalpha() and len(chunk) <= MAX_TOKEN_LENGTH:
            self._new_forms.append(form((Kind.WORD, chunk)))
        else:
            self._new_forms += map(form, scan(chunk))
        self._new_offsets.append(len(self._forms.values) + len(self._new_forms))
        row = self[chunk] = len(self) + 1
        return row

    def table(self) -> Ragged:
        self._forms.extend(self._new_forms)
        self._offsets.extend(self._new_offsets)
        self._new_forms, self._new_offsets = [], []
        return Ragged(self._offsets.values, self._forms.values)

    def is_full(self) -> bool:
        return max(len(self), len(self._forms.values)) > MAX_REMEMBERED


class Tokenizer:
    """For one thread at a time. What it has seen before changes its speed, never its result.

    >>> tokens = Tokenizer().tokenize(["Running to the #Jazz festivals https://t.co/x @ella"])
    >>> tokens.words().lists(), tokens.hashtags().lists()
    ([['run', 'festiv']], [['jazz']])
    """

    def __init__(self) -> None:
        self._chunks = _Chunks()

    def tokenize(self, texts: Sequence[str], declared: Sequence[tuple[str, ...]] = ()) -> Tokens:
        """`declared` gives each text the hashtags that its source lists beside it."""
        if self._chunks.is_full():
            self._chunks = _Chunks()
        look_up = self._chunks.__getitem__
        rows = [list(map(look_up, text.split())) for text in texts]
        for row, tags in zip(rows, declared, strict=False):
            if tags:
                row += [look_up((tag,)) for tag in tags]
        chunks = Ragged.from_lists(rows)
        forms = self._chunks.table().take(chunks.values)
        return Tokens(self._chunks.lexicon, Ragged(forms.offsets[chunks.offsets], forms.values))

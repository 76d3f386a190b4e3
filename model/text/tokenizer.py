"""Tokenises a batch of texts at the cost of one dictionary look-up for each space-separated chunk."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from ..ragged import Array, Named, Ragged
from .chunks import ChunkTable
from .lexicon import Column, Lexicon
from .scanner import MAX_TOKEN_LENGTH, Kind, scan

RULES_VERSION = 1
"""Goes up when the same text would give other words or hashtags."""

MAX_REMEMBERED = 1_000_000
"""Past this many tokens in the chunks that it remembers, the tokenizer goes back to the first third."""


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


class Tokenizer:
    """For one thread at a time. What it has seen before changes its speed, never its result.

    >>> tokens = Tokenizer().tokenize(["Running to the #Jazz festivals https://t.co/x @ella"])
    >>> tokens.words().lists(), tokens.hashtags().lists()
    ([['run', 'festiv']], [['jazz']])
    """

    def __init__(self) -> None:
        self._memory = _Memory()
        self._early: _Memory | None = None  # the common chunks are among the first to be met

    def tokenize(self, texts: Sequence[str], declared: Sequence[tuple[str, ...]] = ()) -> Tokens:
        """`declared` gives each text the hashtags that its source lists beside it."""
        size = self._memory.size
        if self._early is None and size > MAX_REMEMBERED // 3:
            self._early = deepcopy(self._memory) if size <= MAX_REMEMBERED // 2 else _Memory()
        if self._early is not None and size > MAX_REMEMBERED:
            self._memory = deepcopy(self._early)
        memory = self._memory
        forms = memory.forms_of(texts)
        return Tokens(memory.lexicon, memory.with_declared(forms, declared) if any(declared) else forms)


class _Memory:
    """The chunks met so far, and the forms of each."""

    def __init__(self) -> None:
        self.lexicon = Lexicon()
        self._chunks = ChunkTable()
        self._end = self.lexicon.form((Kind.END, ""))
        self._forms, self._offsets = Column(np.int32), Column(np.int64)
        self._forms.extend([self._end])  # those of a URL
        self._offsets.extend([0, 1])

    @property
    def size(self) -> int:
        return max(len(self._forms.values), len(self.lexicon), self._chunks.size // 32)

    def forms_of(self, texts: Sequence[str]) -> Ragged:
        chunks, new = self._chunks.number(texts)
        if new:
            self._learn(new)
        forms = Ragged(self._offsets.values, self._forms.values).take(chunks.values)
        return Ragged(forms.offsets[chunks.offsets], forms.values)

    def with_declared(self, forms: Ragged, declared: Sequence[tuple[str, ...]]) -> Ragged:
        """Each declared hashtag follows its text as a sentence of its own."""
        form = self.lexicon.form
        added = Ragged.from_lists(
            [
                [f for tag in tags for f in (self._end, form((Kind.HASHTAG, tag[:MAX_TOKEN_LENGTH])))]
                for tags in declared
            ]
        )
        values = np.insert(forms.values, forms.offsets[1:].repeat(added.lengths), added.values)
        return Ragged(forms.offsets + added.offsets, values)

    def _learn(self, chunks: list[str]) -> None:
        form, forms, ends = self.lexicon.form, [], []
        for chunk in chunks:
            forms += map(form, scan(chunk))
            ends.append(len(forms))
        self._offsets.extend(np.array(ends) + len(self._forms.values))
        self._forms.extend(forms)

"""The table of every form that a tokenizer has met, so that each is analysed once."""

import sys
from collections.abc import Callable, Hashable, Sequence
from copy import copy, deepcopy
from hashlib import blake2b
from importlib.resources import files
from typing import Any

import numpy as np
import Stemmer

from ..ragged import Array
from .names import fold
from .scanner import Kind

STOP_WORDS = frozenset(files(__package__ or "").joinpath("stop_words.txt").read_text("utf-8").split())


def hash64(text: str) -> int:
    """A signed 64-bit hash that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)


class Column:
    """An array that grows at its end. Arrays that it gave out earlier stay valid."""

    def __init__(self, dtype: Any, width: tuple[int, ...] = ()) -> None:
        self._buffer = np.empty((256, *width), dtype)
        self.values = self._buffer[:0]

    def extend(self, items: Sequence[Any] | Array) -> None:
        start, end = len(self.values), len(self.values) + len(items)
        if end == start:
            return
        if end > len(self._buffer):
            self._buffer = np.empty((2 * end, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values
        self._buffer[start:end] = items
        self.values = self._buffer[:end]


class Lexicon:
    """Forms are tokens as typed: `Apple`, `apples` and `#Apple` are three. Entries are only ever added."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        """Each form as typed; a hashtag's without `#`."""
        self.kinds: list[Kind] = []
        self.name_ids: list[int] = []
        """Each form's place in `words` or in `hashtags`; -1 for the other kinds."""
        self.words: list[str] = []
        self.hashtags: list[str] = []
        self._forms: dict[tuple[Kind, str], int] = {}
        self._word_ids: dict[str, int] = {}
        self._hashtag_ids: dict[str, int] = {}
        self._columns: dict[Hashable, Column] = {}
        self._stem = Stemmer.Stemmer("english", 0).stemWord
        self._lineage = {object(): sys.maxsize}  # itself and its originals, and the forms it has of each

    def __deepcopy__(self, _memo: object) -> "Lexicon":
        """Its names are shared, since they never change."""
        twin = copy(self)
        vars(twin).update({key: copy(part) for key, part in vars(self).items() if type(part) in (list, dict)})
        twin._columns = deepcopy(self._columns)
        twin._lineage = {object(): sys.maxsize} | {key: min(n, len(self)) for key, n in self._lineage.items()}
        return twin

    def shared_with(self, other: "Lexicon") -> int:
        """How many first forms two lexicons have in common, for having been copied from the same."""
        return max(min(forms, other._lineage.get(key, 0)) for key, forms in self._lineage.items())

    def __len__(self) -> int:
        return len(self.spellings)

    def form(self, token: tuple[Kind, str]) -> int:
        """The id of a token as the scanner gives it."""
        known = self._forms.get(token)
        if known is not None:
            return known
        kind, spelling = token
        name, name_id = fold(spelling), -1
        if kind is Kind.HASHTAG:
            name_id = _intern(name, self._hashtag_ids, self.hashtags)
        elif kind is Kind.WORD and (name in STOP_WORDS or (len(name) == 1 and name.isascii())):
            kind = Kind.STOP
        elif kind is Kind.WORD:
            stem = self._stem(name) if name.isascii() else name.removesuffix("'s")
            name_id = _intern(stem, self._word_ids, self.words)
        form = self._forms[token] = len(self.spellings)
        self.kinds.append(kind)
        self.name_ids.append(name_id)
        self.spellings.append(spelling)
        return form

    def column(self, key: Hashable, compute: Callable[[range], Sequence[Any] | Array], dtype: Any) -> Array:
        """An array with an entry for each form, kept under `key`. `compute` is asked only about new forms."""
        column = self._columns.get(key)
        if column is None:
            first = np.asarray(compute(range(len(self))), dtype)
            column = self._columns[key] = Column(dtype, first.shape[1:])
            column.extend(first)
        elif len(column.values) < len(self):
            column.extend(compute(range(len(column.values), len(self))))
        return column.values

    def kind_column(self) -> Array:
        return self.column("kind", lambda new: self.kinds[new.start : new.stop], np.uint8)

    def name_column(self) -> Array:
        return self.column("name", lambda new: self.name_ids[new.start : new.stop], np.int32)

    def hash_column(self) -> Array:
        """For a word, the hash of its stem; 0 for the other kinds."""
        return self.column("hash", lambda new: [self._word_hash(form) for form in new], np.int64)

    def _word_hash(self, form: int) -> int:
        return hash64(self.words[self.name_ids[form]]) if self.kinds[form] is Kind.WORD else 0


def _intern(name: str, ids: dict[str, int], names: list[str]) -> int:
    index = ids.setdefault(name, len(names))
    if index == len(names):
        names.append(name)
    return index

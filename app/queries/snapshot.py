"""The store at one moment and over one period, with merges and mutes applied. The queries read through it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
from sqlalchemy import Connection, Row

from ...model.analytics.periods import Moment, Period
from ...model.analytics.profiles import Features, campaign_signs, holding, once
from ...model.cells import Cells
from ...model.posts import PostIds
from ...model.ragged import Array, Ragged
from ...model.text.scanner import Kind
from ...model.text.tokenizer import Tokenizer
from ...state import schema
from ...state.changes import read_ids
from ...state.neighbors import find_hashtag
from ...state.posts import numbered
from ...state.queries import names, posts, volume
from ...state.queries.curation import read_rules
from ...state.store import read_head
from ...state.vocabulary import ids_of, names_of
from .arguments import typed_name
from .results import Campaign, FoundPost

SAMPLE = 2000
"""What is said of a hashtag's posts is read from at most so many, spread evenly over all."""

_TEXTS_A_WORD = 12

Ids = Sequence[int] | Array


class Snapshot:
    """Spellings that were merged go by the id of the first of them that is in use."""

    def __init__(
        self, connection: Connection, since: Moment | None = None, until: Moment | None = None
    ) -> None:
        self.connection = connection
        self.rules = rules = read_rules(connection)
        self.period = (
            Period() if since is None and until is None else Period.between(since, until, self.span.end)
        )
        known = ids_of(connection, schema.hashtags, [*rules.merged.values(), *rules.merged, *rules.muted])
        groups: dict[str, list[int]] = defaultdict(list)
        for name in dict.fromkeys([*rules.merged.values(), *rules.merged]):
            if name in known:
                groups[rules.canonical(name)].append(known[name])
        self._groups = {ids[0]: ids for ids in groups.values()}
        self._group_ids = {name: ids[0] for name, ids in groups.items()}
        moves = [(other, first - other) for first, *others in groups.values() for other in others]
        self._moves = _vector(*zip(*moves, strict=True)) if moves else Cells.empty()
        self._muted = [known[name] for name in known if rules.shown(name) is None]

    @cached_property
    def span(self) -> Period:
        """From the oldest post to the newest, whatever the period."""
        return volume.span(self.connection, [volume.STREAM], Period())

    def within(self, period: Period) -> Self:
        other = copy(self)
        other.period = period
        return other

    # Hashtags

    def find(self, typed: str) -> int:
        """The id of a hashtag as a user typed it. Raises UnknownHashtag."""
        name = typed_name(typed)
        return self._group_ids.get(self.rules.canonical(name)) or find_hashtag(self.connection, name)[0]

    def ids(self, hashtags: Sequence[str]) -> dict[str, int]:
        """Those of these names that are in use."""
        known = ids_of(self.connection, schema.hashtags, hashtags)
        found = {
            name: self._group_ids.get(self.rules.canonical(name)) or known.get(name) for name in hashtags
        }
        return {name: hashtag for name, hashtag in found.items() if hashtag}

    def merged(self, ids: Ids) -> Array:
        """Each stored id as the one that it counts as."""
        ids = np.asarray(ids, np.int64)
        return ids + self._moves.at(ids)

    def spellings(self, ids: Ids) -> list[int]:
        """The stored ids that count as these."""
        return [one for hashtag in _listed(ids) for one in self._groups.get(hashtag, [hashtag])]

    def audible(self, ids: Ids) -> Array:
        """For each hashtag, whether results may list it."""
        return ~np.isin(ids, self._muted)

    def names(self, ids: Ids) -> dict[int, str]:
        """Those of the hashtags that are still in use."""
        stored = names_of(self.connection, schema.hashtags, _listed(ids))
        return {hashtag: self.rules.canonical(name) for hashtag, name in stored.items()}

    def name(self, hashtag: int) -> str:
        return self.names([hashtag])[hashtag]

    def counts(self, ids: Ids | None = None, with_reposts: bool = False) -> Cells:
        """The period's posts of these hashtags, or of all. A post with two merged spellings counts once."""
        wanted = None if ids is None else self.spellings(ids)
        found, counts = volume.totals(self.connection, wanted, self.period, with_reposts)
        found, counts = self.merged(found).tolist(), list(counts)
        for group in self._groups.keys() & set(found):
            twice = volume.counted_twice(self.connection, self._groups[group], self.period)
            found.append(group)
            counts.append(-sum(extra + echoes * with_reposts for _, extra, echoes in twice))
        return _vector(found, counts)

    def total(self, with_reposts: bool = False) -> int:
        return volume.stream_total(self.connection, self.period, with_reposts)

    # Posts

    def read(self, numbers: Ids) -> PostIds:
        found = read_ids(self.connection, numbered(self.connection, _listed(numbers)))
        return replace(found, hashtags=self._merged_rows(found.hashtags))

    def numbers(self, hashtags: Ids, limit: int | None = None) -> list[int]:
        """The period's posts with any of the hashtags: all, or an even sample."""
        return posts.tagged(self.connection, self.spellings(hashtags), self.period, limit)

    def tagged(self, hashtag: int, limit: int = SAMPLE) -> PostIds:
        return self.read(self.numbers([hashtag], limit))

    def sample(self, limit: int) -> list[int]:
        """Of all the period's posts."""
        return posts.made_in(self.connection, self.period, limit)

    def usual(self, features: Features) -> Array:
        """Each feature's uses for one post of the whole store; 0 for a feature that was used only once."""
        words = _vector(*names.uses(self.connection, schema.words, features.words.tolist()))
        stored, uses = names.uses(self.connection, schema.hashtags, self.spellings(features.hashtags))
        uses = np.concatenate(
            [words.at(features.words), _vector(self.merged(stored), uses).at(features.hashtags)]
        )
        return np.where(uses > 1, uses, 0) / max(read_head(self.connection).posts, 1)

    def campaign(self, sample: PostIds) -> Campaign:
        texts, tag_set_share = campaign_signs(sample)
        authors = posts.distinct_authors(self.connection, sample.numbers.tolist())
        return Campaign(len(sample), authors or None, texts, round(tag_set_share, 4))

    def hashtag_lists(self, rows: Sequence[Row[Any]]) -> list[list[str]]:
        """The names that results show for each of these rows of posts."""
        hashtags = self._merged_rows(Ragged.from_blobs([row.hashtags for row in rows]))
        hashtags = hashtags.where(self.audible(hashtags.values))
        named = self.names(np.unique(hashtags.values))
        return hashtags.split([named[hashtag] for hashtag in hashtags.values.tolist()])

    def found_posts(self, numbers: Ids, scores: Sequence[float] | Array) -> list[FoundPost]:
        """These posts, in this order."""
        rows = posts.read(self.connection, _listed(numbers))
        fields = {}
        for row, hashtags in zip(rows, self.hashtag_lists(rows), strict=True):
            created_at = datetime.fromtimestamp(row.created_at, UTC)
            fields[row.number] = row.id, row.platform, created_at, row.author, row.text, hashtags
        return [
            FoundPost(*fields[number], score=round(float(score), 4))
            for number, score in zip(_listed(numbers), scores, strict=True)
        ]

    # Words

    def readable(self, words: Iterable[int], sample: PostIds | None = None) -> dict[int, str]:
        """Words are stored as stems. This gives the commonest spelling of each in some posts that have it."""
        stems = names_of(self.connection, schema.words, sorted(set(map(int, words))))
        numbers: set[int] = set()
        missing = set(stems)

        def look_in(found: PostIds) -> None:
            for word in missing.intersection(found.words.values.tolist()):
                own = found.numbers[holding(found.words, [word])].tolist()
                numbers.update(own[:: max(len(own) // _TEXTS_A_WORD, 1)])
                missing.remove(word)

        if sample is not None:
            look_in(sample)
        for found in posts.with_each_word(self.connection, sorted(missing)):
            look_in(found)
        tokens = Tokenizer().tokenize(posts.texts(self.connection, sorted(numbers)))
        lexicon, seen = tokens.lexicon, defaultdict(Counter[str])
        for form, count in Counter(tokens.forms.values.tolist()).items():
            if lexicon.kinds[form] is Kind.WORD:
                seen[lexicon.words[lexicon.name_ids[form]]][lexicon.spellings[form]] = count
        return {word: _commonest(seen[stem]) or stem for word, stem in stems.items()}

    def _merged_rows(self, hashtags: Ragged) -> Ragged:
        if not len(self._moves):
            return hashtags
        return once(Ragged(hashtags.offsets, self.merged(hashtags.values).astype(np.int32)))


def _commonest(spellings: Counter[str]) -> str | None:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.swapcase()), default=None)


def _listed(ids: Ids) -> list[int]:
    return np.asarray(ids, np.int64).tolist()


def _vector(ids: Ids, values: Ids) -> Cells:
    return Cells.gather(np.array(ids, np.int64), np.array(values, np.int64))

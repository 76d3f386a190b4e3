"""Finds posts by hashtag, time, word and concept, and reads them."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Select, case, func, literal, or_, select, true

from ...model.analytics.periods import HOUR, Period
from ...model.posts import PostIds
from .. import bulk
from ..changes import read_ids
from ..posts import numbered
from ..schema import hashtag_posts, posts
from ..store import read_head

_PRIME = 2**31 - 1
_GOLDEN_STEP = 1_327_217_885
"""Its multiples modulo the prime are spread evenly, and fall in step with no cycle of the stream."""

_SCANNED_AT_ONCE = 50_000
_WORDS_A_SCAN = 100


def during(period: Period) -> ColumnElement[bool]:
    if period.is_whole:
        return true()
    return (posts.c.created_at >= float(period.start * HOUR)) & (
        posts.c.created_at < float(period.end * HOUR)
    )


def tagged(
    connection: Connection, hashtag_ids: Sequence[int], period: Period, limit: int | None
) -> list[int]:
    """The numbers of the posts with any of these hashtags: all, or an even sample of `limit`."""
    number = hashtag_posts.c.post
    found = select(number).where(bulk.among(connection, hashtag_posts.c.hashtag_id, hashtag_ids))
    if not period.is_whole:
        dated = select(posts.c.number).where(posts.c.number == number, during(period))
        found = found.where(dated.exists())
    return _sample(connection, found.group_by(number) if len(hashtag_ids) > 1 else found, limit)


def made_in(connection: Connection, period: Period, limit: int) -> list[int]:
    """An even sample of the period's posts."""
    return _sample(connection, select(posts.c.number).where(during(period)), limit)


def with_concept(connection: Connection, concept: str, period: Period) -> list[tuple[int, float]]:
    """The number of every post that has the concept, with the concept's score there."""
    key = msgspec.json.encode(concept).decode() + ":"
    place = _place(connection, key, posts.c.concepts)
    found = select(posts.c.number, func.substr(posts.c.concepts, place + len(key), 24))
    rows = bulk.rows_of(connection, found.where(during(period), place > 0))
    return [(number, float(rest.partition(",")[0].partition("}")[0])) for number, rest in rows]


def with_words(connection: Connection, weights: Mapping[int, float], period: Period, limit: int) -> list[int]:
    """The posts whose words, out of these, weigh most; of equals, those that came last.

    There is no index by word, so this reads back from the newest post until `limit` have every word.
    Four bytes can also match across two ids: the caller looks at the words of what is found.
    """
    if not weights:
        return []
    parts = [case((_has_word(connection, word), weight), else_=0.0) for word, weight in weights.items()]
    weight, full = sum(parts[1:], parts[0]), sum(weights.values()) * (1 - 1e-9)
    best: list[tuple[float, int]] = []
    for stretch in _stretches(connection, period):
        bar = best[-1][0] if len(best) == limit else 0.0
        if bar >= full:
            break
        found = select(weight.label("weight"), posts.c.number).where(stretch, weight > bar)
        found = found.order_by(found.selected_columns[0].desc(), posts.c.number.desc()).limit(limit)
        best = sorted(best + bulk.rows_of(connection, found), reverse=True)[:limit]
    return [number for _, number in best]


def with_each_word(connection: Connection, words: Sequence[int]) -> Iterator[PostIds]:
    """Recent posts that between them have all these words, in one pass back from the newest post."""
    missing = set(words)
    for stretch in _stretches(connection, Period()) if missing else ():
        wanted = sorted(missing)
        for start in range(0, len(wanted), _WORDS_A_SCAN):
            has_any = or_(*(_has_word(connection, word) for word in wanted[start : start + _WORDS_A_SCAN]))
            found = read_ids(connection, stretch & has_any)
            missing.difference_update(found.words.values.tolist())
            yield found


def texts(connection: Connection, numbers: Sequence[int]) -> list[str]:
    return list(connection.scalars(select(posts.c.text).where(numbered(connection, numbers))))


def concepts(connection: Connection, numbers: Sequence[int]) -> list[dict[str, float]]:
    """Those of each post, by ascending number."""
    found = select(posts.c.concepts).where(numbered(connection, numbers)).order_by(posts.c.number)
    return msgspec.json.decode(f"[{','.join(connection.scalars(found))}]")


def distinct_authors(connection: Connection, numbers: Sequence[int]) -> int:
    named = numbered(connection, numbers) & posts.c.author.is_not(None)
    authors = select(posts.c.platform, posts.c.author).where(named).distinct().subquery()
    return connection.execute(select(func.count()).select_from(authors)).scalar_one()


def read(connection: Connection, numbers: Sequence[int]) -> Sequence[Row[Any]]:
    """Whole rows, by ascending number."""
    return connection.execute(
        select(posts).where(numbered(connection, numbers)).order_by(posts.c.number)
    ).all()


def all_numbers(connection: Connection, period: Period) -> Iterator[list[int]]:
    """The period's posts in the order of their arrival, a bounded piece at a time."""
    for stretch in reversed(_stretches(connection, period)):
        found = select(posts.c.number).where(stretch).order_by(posts.c.number)
        if numbers := list(connection.scalars(found)):
            yield numbers


def _sample(connection: Connection, numbers: Select[Any], limit: int | None) -> list[int]:
    if limit is not None:
        numbers = numbers.order_by(numbers.selected_columns[0] % _PRIME * _GOLDEN_STEP % _PRIME).limit(limit)
    return sorted(bulk.columns_of(connection, numbers)[0])


def _stretches(connection: Connection, period: Period) -> list[ColumnElement[bool]]:
    """Conditions that between them cover the period's posts, those that came last first."""
    if period.is_whole:
        first, last = connection.scalar(select(func.min(posts.c.number))), read_head(connection).last_post
    else:
        ends = select(func.min(posts.c.number), func.max(posts.c.number)).where(during(period))
        first, last = connection.execute(ends).one()
    return [
        posts.c.number.between(end - _SCANNED_AT_ONCE + 1, end) & during(period)
        for end in (range(last, first - 1, -_SCANNED_AT_ONCE) if first else ())
    ]


def _has_word(connection: Connection, word_id: int) -> ColumnElement[bool]:
    return _place(connection, struct.pack("<i", word_id), posts.c.words) > 0


def _place(connection: Connection, part: str | bytes, whole: ColumnElement[Any]) -> ColumnElement[int]:
    """Where `part` begins, from 1; 0 if it is not there."""
    if connection.dialect.name == "sqlite":
        return func.instr(whole, literal(part))
    return func.pg_catalog.position(whole, literal(part))

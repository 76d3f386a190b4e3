"""How much was posted, and when."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, cast, func, literal, select, union_all

from ...model.analytics.periods import HOUR, Period
from .. import bulk
from ..schema import hashtag_pairs, hashtag_posts, hashtags, posts, reposts, volume

STREAM = 0
"""The hashtag id under which the whole stream's volume is kept."""


def span(connection: Connection, hashtag_ids: Sequence[int], period: Period) -> Period:
    """From the first hour of the period that has any of these hashtags to the last; empty if none has."""
    hours = []
    for hashtag_id in hashtag_ids:
        for end in (func.min, func.max):  # apart, each is one step down an index
            wanted = select(end(volume.c.hour)).where(volume.c.hashtag_id == hashtag_id, _during(period))
            if (hour := connection.scalar(wanted)) is not None:
                hours.append(hour)
    return Period(min(hours), max(hours) + 1) if hours else Period(0, 0)


def hourly(connection: Connection, hashtag_ids: Sequence[int], period: Period) -> list[Sequence[int]]:
    """The columns hour, posts and reposts, summed over these hashtags."""
    wanted = select(volume.c.hour, _sum(volume.c.posts), _sum(volume.c.reposts))
    wanted = wanted.where(bulk.among(connection, volume.c.hashtag_id, hashtag_ids), _during(period))
    return bulk.columns_of(connection, wanted.group_by(volume.c.hour))


def totals(
    connection: Connection, hashtag_ids: Sequence[int] | None, period: Period, with_reposts: bool = False
) -> list[Sequence[int]]:
    """The columns id and count, for these hashtags or for all."""
    if period.is_whole and not with_reposts:
        key, wanted = hashtags.c.id, select(hashtags.c.id, hashtags.c.uses)
    else:
        key, count = (
            volume.c.hashtag_id,
            volume.c.posts + volume.c.reposts if with_reposts else volume.c.posts,
        )
        # Adding 0 keeps SQLite from walking the whole index by hashtag just to spare itself a sort.
        group = key + literal(0, literal_execute=True) if hashtag_ids is None else key
        wanted = select(group, _sum(count)).where(_during(period)).group_by(group)
    chosen = key != STREAM if hashtag_ids is None else bulk.among(connection, key, hashtag_ids)
    return bulk.columns_of(connection, wanted.where(chosen))


def stream_total(connection: Connection, period: Period, with_reposts: bool = False) -> int:
    count = volume.c.posts + volume.c.reposts if with_reposts else volume.c.posts
    return connection.scalar(select(_sum(count)).where(volume.c.hashtag_id == STREAM, _during(period))) or 0


def counted_twice(
    connection: Connection, hashtag_ids: Sequence[int], period: Period
) -> list[tuple[int, ...]]:
    """Rows of hour, posts and reposts: the excess in a sum over hashtags, as a post may have several."""
    pairs = hashtag_pairs.c
    meet = select(pairs.posts).where(pairs.hashtag_id.in_(hashtag_ids), pairs.other_id.in_(hashtag_ids))
    if connection.scalar(meet.limit(1)) is None:
        return []
    shared = (
        select(hashtag_posts.c.post, (func.count() - 1).label("extra"))
        .where(hashtag_posts.c.hashtag_id.in_(hashtag_ids))
        .group_by(hashtag_posts.c.post)
        .having(func.count() > 1)
        .cte()
    )
    found = union_all(
        select(posts.c.created_at, shared.c.extra, literal(0)).where(posts.c.number == shared.c.post),
        select(reposts.c.created_at, literal(0), shared.c.extra).where(reposts.c.post == shared.c.post),
    )
    rows = ((int(at // HOUR), *extra) for at, *extra in bulk.rows_of(connection, found))
    return [row for row in rows if period.start <= row[0] < period.end]


def _during(period: Period) -> ColumnElement[bool]:
    return (volume.c.hour >= period.start) & (volume.c.hour < period.end)


def _sum(count: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(func.sum(count), BigInteger)

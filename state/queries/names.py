"""Look-ups in the vocabularies."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, Table, select

from .. import bulk
from ..schema import hashtag_pairs, hashtags, neighbor_lists, spellings

_LAST_CHARACTER = "\U0010ffff"


def beginning_with(connection: Connection, prefix: str, limit: int) -> Sequence[int]:
    """The ids of hashtags, commonest first."""
    found = select(hashtags.c.id).order_by(hashtags.c.uses.desc(), hashtags.c.name).limit(limit)
    if prefix:
        found = found.where(hashtags.c.name >= prefix, hashtags.c.name <= prefix + _LAST_CHARACTER)
    return connection.scalars(found).all()


def containing(connection: Connection, parts: Sequence[str], limit: int) -> list[tuple[int, str]]:
    """The ids and names of hashtags that have all the parts, commonest first."""
    found = select(hashtags.c.id, hashtags.c.name)
    found = found.where(*(hashtags.c.name.contains(part, autoescape=True) for part in parts))
    return bulk.rows_of(connection, found.order_by(hashtags.c.uses.desc(), hashtags.c.name).limit(limit))


def uses(connection: Connection, table: Table, ids: Sequence[int]) -> list[Sequence[int]]:
    """The columns id and uses."""
    found = select(table.c.id, table.c.uses).where(bulk.among(connection, table.c.id, ids))
    return bulk.columns_of(connection, found)


def commonest_spelling(connection: Connection, hashtag_ids: Sequence[int]) -> str | None:
    found = select(spellings.c.name).where(spellings.c.hashtag_id.in_(hashtag_ids))
    return connection.scalar(found.order_by(spellings.c.uses.desc(), spellings.c.name).limit(1))


def pairs(connection: Connection, hashtag_ids: Sequence[int]) -> list[Sequence[int]]:
    """The columns hashtag, other hashtag and posts, for the rows of these hashtags."""
    found = select(hashtag_pairs).where(bulk.among(connection, hashtag_pairs.c.hashtag_id, hashtag_ids))
    return bulk.columns_of(connection, found)


def listed_neighbors(connection: Connection, hashtag_ids: Sequence[int]) -> list[int]:
    """The ids in the stored lists of these hashtags."""
    owned = bulk.among(connection, neighbor_lists.c.hashtag_id, hashtag_ids)
    lists = connection.scalars(select(neighbor_lists.c.neighbors).where(owned))
    return [other for one in lists for other, _ in msgspec.json.decode(one)]

"""Confirmed merges and the mute list. They are kept by name, so they may come before a hashtag's posts."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from .. import bulk
from ..schema import merged_hashtags, muted_hashtags
from ..store import lock_head


@dataclass(frozen=True, slots=True)
class Rules:
    merged: dict[str, str]
    """Each variant, with the hashtag that it counts as. That one is never a variant itself."""
    muted: frozenset[str]
    """Never a variant: it shares the fate of its hashtag."""

    def canonical(self, name: str) -> str:
        return self.merged.get(name, name)

    def spellings(self, name: str) -> list[str]:
        """The hashtag that `name` counts as, then all its variants."""
        hashtag = self.canonical(name)
        return [hashtag, *(variant for variant, target in self.merged.items() if target == hashtag)]

    def shown(self, name: str) -> str | None:
        """The name under which results list a hashtag; None if they leave it out."""
        hashtag = self.canonical(name)
        return None if hashtag in self.muted else hashtag


def read_rules(connection: Connection) -> Rules:
    merged = bulk.rows_of(connection, select(merged_hashtags).order_by(merged_hashtags.c.variant))
    return Rules(dict(merged), frozenset(connection.scalars(select(muted_hashtags.c.hashtag))))


def merge(connection: Connection, hashtag: str, variants: Sequence[str]) -> None:
    """A variant brings its own variants along. A `hashtag` that was a variant now names its group."""
    lock_head(connection)
    rules = read_rules(connection)
    joining = sorted({rules.canonical(name) for name in (hashtag, *variants)} - {hashtag})
    unmerge(connection, [hashtag])
    bulk.delete_rows(connection, muted_hashtags, {"hashtag": joining})
    theirs = bulk.among(connection, merged_hashtags.c.hashtag, joining)
    connection.execute(update(merged_hashtags).where(theirs).values(hashtag=hashtag))
    bulk.insert(connection, merged_hashtags, {"variant": joining, "hashtag": [hashtag] * len(joining)})


def unmerge(connection: Connection, variants: Sequence[str]) -> None:
    lock_head(connection)
    bulk.delete_rows(connection, merged_hashtags, {"variant": list(variants)})


def mute(connection: Connection, hashtags: Sequence[str]) -> None:
    bulk.insert(connection, muted_hashtags, {"hashtag": _canonical(connection, hashtags)}, ignore=True)


def unmute(connection: Connection, hashtags: Sequence[str]) -> None:
    bulk.delete_rows(connection, muted_hashtags, {"hashtag": _canonical(connection, hashtags)})


def _canonical(connection: Connection, hashtags: Sequence[str]) -> list[str]:
    lock_head(connection)
    return sorted(set(map(read_rules(connection).canonical, hashtags)))

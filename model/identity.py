"""Decides which posts are new. The verdict does not depend on the order in which records arrive."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

from .records import ANY_PLATFORM, Post

ANY_TEXT = 0
"""The text hash of a tombstone that covers every text of its id."""

EXPIRED_REPOST = 1
"""The text hash of a tombstone that a repost leaves when its original expires."""

Key = tuple[str, str, int]
"""A platform, an id and the hash of a text."""


class Version(NamedTuple):
    """One text of an id."""

    id: str
    platform: str
    text_hash: int
    edited_at: float | None
    number: int
    """Its number in the store or, for the post in row `r` of the batch, `~r`."""

    @property
    def recency(self) -> tuple[float, int]:
        return (self.edited_at or 0.0, self.text_hash)


@dataclass(frozen=True, slots=True)
class Verdict:
    added: list[int]
    """The rows of the batch that go in, ascending."""
    superseded: list[int]
    """The numbers of the stored posts that an edit replaces."""


def hash_text(text: str) -> int:
    """Never `ANY_TEXT`. Blind to white space, which some exporters rewrite."""
    digest = blake2b(text.encode().translate(None, b" \t\r\n"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) or 1


def post_key(platform: str, post_id: str, text_hash: int) -> str:
    """The key under which the output names a post."""
    return f"{platform}:{post_id}:{text_hash & 0xFFFFFFFFFFFFFFFF:016x}"


def is_deleted(platform: str, names: Iterable[str | None], tombstones: Collection[Key]) -> bool:
    """Whether a delete has named any of these ids."""
    return any((where, name, ANY_TEXT) in tombstones for name in names for where in (platform, ANY_PLATFORM))


def admit(
    posts: Sequence[Post],
    text_hashes: Sequence[int],
    stored: Iterable[Version],
    tombstones: Collection[Key],
    deleted_authors: Collection[tuple[str, str]],
) -> Verdict:
    """The same id with another text is another post, unless one is an edit: then the latest stands."""
    standing: dict[tuple[str, str], dict[int, Version]] = {}
    for version in stored:
        standing.setdefault((version.platform, version.id), {})[version.text_hash] = version
    if not (standing or tombstones or deleted_authors) and len({post.id for post in posts}) == len(posts):
        return Verdict(list(range(len(posts))), [])

    beaten: list[int] = []
    for row, (post, text_hash) in enumerate(zip(posts, text_hashes, strict=True)):
        if (post.platform, post.author) in deleted_authors or (
            tombstones
            and (
                (post.platform, post.id, text_hash) in tombstones
                or is_deleted(post.platform, (post.id, post.alias), tombstones)
            )
        ):
            continue
        new = Version(post.id, post.platform, text_hash, post.edited_at, ~row)
        rivals = standing.setdefault((post.platform, post.id), {})
        rival = next(iter(rivals.values()), None)  # an edit or stand-in is alone, so any one speaks for all
        if rival is None or (rival.edited_at is None and new.edited_at is None):
            rivals.setdefault(text_hash, new)
        elif rival.recency < new.recency:
            beaten += (version.number for version in rivals.values())
            standing[post.platform, post.id] = {text_hash: new}
    added = sorted(~v.number for texts in standing.values() for v in texts.values() if v.number < 0)
    return Verdict(added, [number for number in beaten if number >= 0])

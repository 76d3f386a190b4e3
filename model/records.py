"""What a source hands to the pipeline, whatever the format it read.

Times are seconds since 1970, UTC. Strings are fit to store: no NUL and no lone surrogate. A record's
`position` tells a person where it stood, such as `tweets.jsonl:12` or `posts/3@551`.
"""

from typing import Any, Literal

from msgspec import Struct

PLAIN = "plain"
"""The platform of records that name none."""

ANY_PLATFORM = "*"
"""In a delete: the post with this id, on whichever platform."""

STAND_IN = -1.0
"""The `edited_at` of a text that a repost quotes in place of its original, which replaces it on arrival."""


class Post(Struct, frozen=True, gc=False):
    """A post, or an edit of one. Its identity is its platform, its id and its text."""

    id: str
    text: str
    created_at: float | None = None
    position: str = ""
    platform: str = PLAIN
    author: str | None = None
    language: str | None = None
    tags: tuple[str, ...] = ()
    """Hashtags that the source declares beside the text, without `#`."""
    edited_at: float | None = None
    """Set on an edit that keeps the id. Of the texts of one id, the last edited stands."""
    alias: str | None = None
    """A second id, by which the source may name the post when it deletes it."""
    extra: dict[str, Any] | None = None
    """Input fields that the user chose to pass through to the output."""


class Repost(Struct, frozen=True, gc=False):
    """A repost adds its original once, and beyond that adds only to volume."""

    id: str
    original: Post
    created_at: float | None = None
    position: str = ""
    alias: str | None = None


class Delete(Struct, frozen=True, gc=False):
    """Removes the post or repost with this id or alias, even if it has yet to arrive."""

    id: str
    platform: str = PLAIN
    position: str = ""


class DeleteAuthor(Struct, frozen=True, gc=False):
    """Removes every stored post of an account."""

    author: str
    platform: str
    position: str = ""


class Rejected(Struct, frozen=True, gc=False):
    """A record that could not be read."""

    position: str
    reason: str
    payload: bytes
    id: str | None = None
    """The id that the record bears, if any, so that a delete can erase it."""


class Gap(Struct, frozen=True, gc=False):
    """A stretch of the stream that the source can no longer deliver."""

    position: str
    reason: str
    size: int | None = None
    """The number of messages lost, where the source knows it."""


class Move(Struct, frozen=True, gc=False):
    """One step of a partition's position. The store takes it only if it still holds `before`."""

    partition: str
    before: str | None
    after: str


class Unparsed(Struct, frozen=True, gc=False):
    """Stands in for the records of a line, on its way to the machine that parses it."""

    line: bytes
    position: str
    date_order: Literal["day-first", "month-first"] | None
    """As the reader of the whole file found it."""


Record = Post | Repost | Delete | DeleteAuthor | Rejected | Gap

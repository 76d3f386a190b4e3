"""A micro-batch: its records sorted by kind, and all that is worked out before its transaction."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .ragged import Array, Named
from .records import Delete, DeleteAuthor, Gap, Post, Record, Rejected, Repost


@dataclass(frozen=True, slots=True)
class Events:
    posts: list[Post] = field(default_factory=list)
    """With the original of each repost, in the order of arrival."""
    reposts: list[Repost] = field(default_factory=list)
    original_rows: list[int] = field(default_factory=list)
    """For each repost, the row of its original in `posts`."""
    deletes: list[Delete] = field(default_factory=list)
    deleted_authors: list[DeleteAuthor] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    @classmethod
    def sort(cls, records: Iterable[Record]) -> "Events":
        events = cls()
        for record in records:
            match record:
                case Post():
                    events.posts.append(record)
                case Repost():
                    events.reposts.append(record)
                    events.original_rows.append(len(events.posts))
                    events.posts.append(record.original)
                case Delete():
                    events.deletes.append(record)
                case DeleteAuthor():
                    events.deleted_authors.append(record)
                case Rejected():
                    events.rejected.append(record)
                case Gap():
                    events.gaps.append(record)
        return events


@dataclass(frozen=True, slots=True)
class Analysis:
    """One row for each post."""

    text_hashes: list[int]
    fingerprints: Array
    words: Named
    hashtags: Named
    spellings: Named
    terms: Named
    concepts: list[str]
    """JSON: each concept's score, best first."""


@dataclass(frozen=True, slots=True)
class MicroBatch:
    events: Events
    analysis: Analysis
    arrived_at: float


def clamp(claimed: float | None, arrived_at: float) -> float:
    """The time that counts: a post dated 2099, or not at all, was made when it arrived."""
    return arrived_at if claimed is None or not claimed < arrived_at else max(claimed, 0.0)

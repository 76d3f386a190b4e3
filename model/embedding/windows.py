"""The posts that the model learns from: for each hashtag, a window of its latest distinct ones.

Windows are the training weights. A hashtag's past fades with its own later uses and with nothing else, a
repeated text has one place however often it is pasted, and a deleted post simply leaves.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..cells import distinct, pack
from ..posts import PostIds
from ..ragged import Array, Ragged
from .settings import EmbeddingSettings
from .table import Table, locate

UNTAGGED = 0
"""Posts with no hashtag share the window of this id. They teach the words."""

_UNTAGGED_SHARE = 8
"""That window has one in so many of all places."""

_REPEAT = 0.05
"""How fresh a post is that takes the place of an earlier one with the same words."""

_ODD = np.int64(-0x61C8864680B583EB)


class Archive(Protocol):
    """All posts so far, of which the windows hold only some."""

    def uses(self, hashtags: Array) -> Array:
        """The number of posts of each hashtag."""
        ...

    def latest(self, hashtags: Array, limit: int) -> PostIds:
        """The last `limit` posts of each hashtag, each post once."""
        ...


@dataclass(frozen=True, slots=True)
class Windows:
    """Row `i` is the window of hashtag `ids[i]`."""

    ids: Array
    uses: Array
    """All of a hashtag's posts, in its window or not."""
    fresh: Array
    """How many places of a window have changed since the model last trained."""
    members: Ragged
    """Ascending rows of `posts`."""
    posts: PostIds

    @staticmethod
    def empty() -> "Windows":
        none = np.empty(0, np.int64)
        return Windows(none, none, np.empty(0), Ragged.from_lists([]), PostIds.concatenate([]))

    @staticmethod
    def from_table(table: Table, posts: PostIds) -> "Windows":
        """The inverse of `table()`, given those of its posts that still exist."""
        numbers = table.ragged("posts")
        members = Ragged(numbers.offsets, locate(posts.numbers, numbers.values).astype(np.int32))
        return Windows(table.ids, table["uses"], np.zeros(len(table)), members, posts)._keeping(
            members.values >= 0
        )

    def table(self) -> Table:
        return Table(self.ids, {"uses": self.uses, "posts": self.members.through(self.posts.numbers)})

    def trained(self) -> "Windows":
        return replace(self, fresh=np.zeros(len(self.ids)))

    def modelled(self, settings: EmbeddingSettings) -> Array:
        """The rows of the hashtags that have earned a vector."""
        earned = (self.uses >= settings.min_count) & (self.ids != UNTAGGED) & (self.members.lengths > 0)
        return self._most_useful(earned.nonzero()[0], settings.max_hashtags, settings)

    def removing(self, posts: PostIds) -> "Windows":
        """Without these posts. Call `bounded` afterwards."""
        gone = locate(np.sort(posts.numbers), self.posts.numbers) >= 0
        rows = locate(self.ids, posts.hashtags.values)
        left = self._keeping(~gone[self.members.values])
        uses = self.uses - np.bincount(rows[rows >= 0], minlength=len(self.ids))
        return replace(left, uses=np.maximum(uses, left.members.lengths))

    def adding(self, posts: PostIds, settings: EmbeddingSettings) -> "Windows":
        """With these posts, which come after all earlier ones. Call `bounded` afterwards."""
        untagged = ((posts.hashtags.lengths == 0) & (posts.words.lengths > 0)).nonzero()[0]
        hashtags = np.concatenate([np.full(len(untagged), UNTAGGED), posts.hashtags.values])
        rows = np.concatenate([untagged, posts.hashtags.rows]) + len(self.posts)
        ids = distinct(np.concatenate([self.ids, hashtags]))
        old, owners = ids.searchsorted(self.ids), locate(ids, hashtags)
        uses, fresh, lengths = (
            np.bincount(owners, minlength=len(ids)),
            np.zeros(len(ids)),
            np.zeros(len(ids), int),
        )
        uses[old] += self.uses
        fresh[old], lengths[old] = self.fresh, self.members.lengths
        members = Ragged.from_lengths(lengths, self.members.values)
        grown = Windows(ids, uses, fresh, members, PostIds.concatenate([self.posts, posts]))
        return grown._entering(owners, rows, settings)

    def recalling(self, archive: Archive, settings: EmbeddingSettings) -> "Windows":
        """Refill the windows of hashtags that were forgotten while rare, or half emptied by deletes."""
        changed = ((self.fresh > 0) & (self.ids != UNTAGGED)).nonzero()[0]
        uses = self.uses.copy()
        uses[changed] = archive.uses(self.ids[changed])
        # A window that is short only because its texts repeat has few fresh places, and is left alone.
        lengths = self.members.lengths
        full, tagged = settings.hashtag_window, lengths[self.ids != UNTAGGED]
        if tagged.sum() > settings.max_held_posts:  # so is one that is as long as any may stay
            full = _longest(tagged, settings.max_held_posts)
        emptied = (2 * lengths < np.minimum(uses, full)) & (self.fresh > lengths)
        short = (uses >= settings.min_count) & ((uses > self.uses) | emptied) & (self.ids != UNTAGGED)
        if not short.any():
            return self
        found = archive.latest(self.ids[short], 2 * settings.hashtag_window)
        posts = self.posts.joined(found.take((locate(self.posts.numbers, found.numbers) < 0).nonzero()[0]))
        members = self.members.through(locate(posts.numbers, self.posts.numbers).astype(np.int32))
        owners = locate(self.ids[short], found.hashtags.values)
        rows = locate(posts.numbers, found.numbers)[found.hashtags.rows]
        merged = replace(self, uses=np.where(short, uses, self.uses), members=members, posts=posts)
        return merged._entering(short.nonzero()[0][owners[owners >= 0]], rows[owners >= 0], settings)

    def bounded(self, settings: EmbeddingSettings) -> "Windows":
        """Within the limits of `settings`, and without the posts that are in no window."""
        kept = np.zeros(len(self.ids), bool)
        kept[self.modelled(settings)] = True
        waiting = ~kept & (self.ids != UNTAGGED) & (self.members.lengths > 0)
        kept[self._most_useful(waiting.nonzero()[0], settings.max_waiting, settings)] = True
        kept |= self.ids == UNTAGGED
        lengths = np.where(kept, self.members.lengths, 0)
        tagged = self.ids != UNTAGGED
        lengths[tagged] = np.minimum(lengths[tagged], _longest(lengths[tagged], settings.max_held_posts))
        members = _last(self.members, lengths)
        members = Ragged.from_lengths(lengths[kept], members.values)
        held = np.zeros(len(self.posts), bool)
        held[members.values] = True
        posts = self.posts if held.all() else _only(self.posts, held)
        members = members.through(held.cumsum(dtype=np.int32) - 1)
        return Windows(self.ids[kept], self.uses[kept], self.fresh[kept], members, posts)

    def _keeping(self, keep: Array) -> "Windows":
        members = self.members.where(keep)
        return replace(self, members=members, fresh=self.fresh + self.members.lengths - members.lengths)

    def _entering(self, owners: Array, rows: Array, settings: EmbeddingSettings) -> "Windows":
        """Put each of `rows` into its owner's window, where only the latest post of a text stays."""
        touched = distinct(owners)
        old = self.members.take(touched)
        places = np.concatenate([pack(touched[old.rows], old.values), pack(owners, rows)])
        places.sort()
        owners, rows = places >> 32, places & 0xFFFFFFFF
        texts = _texts(self.posts, rows) + owners * _ODD
        latest = np.zeros(len(places), bool)
        latest[len(places) - 1 - np.unique(texts[::-1], return_index=True)[1]] = True
        lengths = np.bincount(owners[latest], minlength=len(self.ids))[touched]
        fresh = self.fresh.copy()
        fresh[touched] += np.maximum(lengths - old.lengths, _REPEAT)
        limits = np.where(
            self.ids[touched] == UNTAGGED, settings.max_held_posts // _UNTAGGED_SHARE, settings.hashtag_window
        )
        new = _last(Ragged.from_lengths(lengths, rows[latest].astype(np.int32)), np.minimum(lengths, limits))
        order = np.arange(len(self.ids))
        order[touched] = len(self.ids) + np.arange(len(touched))
        return replace(self, fresh=fresh, members=Ragged.concatenate([self.members, new]).take(order))

    def _most_useful(self, rows: Array, limit: int, settings: EmbeddingSettings) -> Array:
        """A use counts half as much for each 4 x `max_hashtags` posts that its hashtag has been silent."""
        if len(rows) <= limit:
            return rows
        last = self.posts.numbers[self.members.values[self.members.offsets[rows + 1] - 1]]
        usefulness = np.log2(self.uses[rows]) + last / (4 * settings.max_hashtags)
        return np.sort(rows[np.argsort(-usefulness, kind="stable")[:limit]])


def _texts(posts: PostIds, rows: Array) -> Array:
    """What makes a post a repeat: its words or, where it has none, its set of hashtags."""
    texts = posts.fingerprints[rows]
    wordless = (texts == 0).nonzero()[0]
    hashtags = posts.hashtags.take(rows[wordless])
    hashes = hashtags.values * _ODD
    np.add.at(texts, wordless[hashtags.rows], (hashes ^ hashes >> 29) * _ODD)
    return texts


def _last(rows: Ragged, lengths: Array) -> Ragged:
    """The last so many values of each row."""
    if np.array_equal(lengths, rows.lengths):
        return rows
    return rows.where(np.arange(len(rows.values)) >= (rows.offsets[1:] - lengths).repeat(rows.lengths))


def _longest(lengths: Array, places: int) -> int:
    """The greatest length, 1 at least, to which rows can be cut and have no more than `places` in all."""
    reaching = np.bincount(lengths)[::-1].cumsum()[::-1][1:]
    return max(1, int(reaching.cumsum().searchsorted(places, "right")))


def _only(posts: PostIds, keep: Array) -> PostIds:
    """As `posts.take`, with a fraction of its scratch memory."""
    words, hashtags = (
        Ragged.from_lengths(ids.lengths[keep], ids.values[keep.repeat(ids.lengths)])
        for ids in (posts.words, posts.hashtags)
    )
    return PostIds(posts.numbers[keep], posts.fingerprints[keep], words, hashtags)

"""The methods with which a Tagtide answers questions about hashtags, words and posts.

Each reads one snapshot of the store. `since` and `until` take a year, a month, a day, an ISO time, a
datetime, or a duration such as `7d` back from the newest post. What needs numpy is imported when first used.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from ...model.analytics.periods import Moment
from ...model.embedding.settings import NEIGHBORS
from ...model.errors import TagtideError
from ...state.neighbors import Neighbor, read_neighbors, stored_neighbors
from ...state.quick_neighbors import quick_neighbors
from ...state.status import model_version
from ...state.store import Store
from .arguments import checked_count, typed_name

if TYPE_CHECKING:
    from ...model.embedding.embeddings import Embeddings
    from ..embeddings import EmbeddingQueries
    from .results import (
        ExplainedNeighbor,
        FoundPost,
        HashtagCount,
        HashtagMatch,
        Overview,
        RelatedWord,
        Step,
        Volume,
        WordPair,
    )
    from .snapshot import Snapshot

When = Moment | None


class Reading:
    store: Store

    @contextmanager
    def _view(self, since: When = None, until: When = None) -> Iterator["Snapshot"]:
        from .snapshot import Snapshot

        with self.store.read() as connection:
            yield Snapshot(connection, since, until)


class Asking(Reading):
    def neighbors(
        self, hashtag: str, k: int = 10, *, apart: bool = False, since: When = None, until: When = None
    ) -> list[Neighbor]:
        """The `k` nearest hashtags, best first. Raises UnknownHashtag, RareHashtag or PendingHashtag.

        With `apart`, only those that are rarely used together with it. In a period, they are worked out from
        that period's posts.
        """
        if k < 1:
            raise TagtideError(f"k must be at least 1, not {k}")
        if not apart and since is None and until is None:
            name, k = typed_name(hashtag), min(k, NEIGHBORS)
            if found := quick_neighbors(self.store, name, k):
                return found
            with self.store.connect() as connection:
                return read_neighbors(connection, name, k)
        from .neighbors import neighbors

        with self._view(since, until) as view:
            return neighbors(view, hashtag, k, apart)

    def neighbors_of(self, hashtags: Iterable[str], k: int = 10) -> dict[str, list[Neighbor]]:
        """For each hashtag as it was given, all from one model version; an empty list if it has none."""
        found: dict[str, list[Neighbor]] = {}
        with self.store.read() as connection:
            for typed in [hashtags] if isinstance(hashtags, str) else hashtags:
                found[typed] = stored_neighbors(
                    connection, typed_name(typed), min(checked_count(k), NEIGHBORS)
                )
        return found

    def explain_neighbors(
        self, hashtag: str, k: int = 10, *, apart: bool = False, since: When = None, until: When = None
    ) -> list["ExplainedNeighbor"]:
        """As `neighbors`, each with the words and the posts that it has in common with the hashtag."""
        from .neighbors import explained

        with self._view(since, until) as view:
            return explained(view, hashtag, checked_count(k), apart)

    def related_words(
        self, hashtag: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["RelatedWord"]:
        """The words that mark the hashtag's posts out from the rest of the stream."""
        from .words import related_words

        with self._view(since, until) as view:
            return related_words(view, view.find(hashtag), checked_count(k))

    def sppmi(
        self, word: str, k: int = 10, *, min_count: int = 1, since: When = None, until: When = None
    ) -> list["WordPair"]:
        """The words of highest SPPMI with this one, out of those that stood near it `min_count` times."""
        from .words import word_pairs

        with self._view(since, until) as view:
            return word_pairs(view, word, checked_count(k), min_count)

    def complete(self, prefix: str = "", k: int = 10) -> list["HashtagCount"]:
        """The commonest hashtags that begin with `prefix`."""
        from .search import complete

        with self._view() as view:
            return complete(view, prefix, checked_count(k))

    def search_hashtags(
        self, text: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["HashtagMatch"]:
        """Hashtags that mean what the text says, or have it in their name."""
        from .search import search_hashtags

        with self._view(since, until) as view:
            return search_hashtags(view, self._model(view), text, checked_count(k))

    def search_posts(
        self, text: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["FoundPost"]:
        """Posts with the text's words in any form, or near it in meaning. Its hashtags are required."""
        from .search import search_posts

        with self._view(since, until) as view:
            return search_posts(view, self._model(view), text, checked_count(k))

    def example_posts(
        self, hashtag: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["FoundPost"]:
        """Posts that are typical of the hashtag and differ from each other."""
        from .search import example_posts

        with self._view(since, until) as view:
            return example_posts(view, hashtag, checked_count(k))

    def posts_by_concept(
        self, concept: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["FoundPost"]:
        """The posts in which the concept scores highest."""
        from .search import posts_by_concept

        with self._view(since, until) as view:
            return posts_by_concept(view, concept, checked_count(k))

    def hashtags_by_concept(
        self, concept: str, k: int = 10, *, since: When = None, until: When = None
    ) -> list["HashtagMatch"]:
        """The hashtags whose posts most often have the concept."""
        from .search import hashtags_by_concept

        with self._view(since, until) as view:
            return hashtags_by_concept(view, concept, checked_count(k))

    def overview(self, hashtag: str, *, since: When = None, until: When = None) -> "Overview":
        """A hashtag's counts, its first and last hour, the signs of a campaign, and its usual company."""
        from .activity import overview

        with self._view(since, until) as view:
            return overview(view, hashtag)

    def volume(
        self,
        hashtag: str | None = None,
        step: "Step | None" = None,
        *,
        since: When = None,
        until: When = None,
    ) -> "Volume":
        """The posts of a hashtag, or of the whole stream, over time. By default the step fits the span."""
        from .activity import volume_over_time

        with self._view(since, until) as view:
            return volume_over_time(view, hashtag, step)

    def _model(self, view: "Snapshot") -> "Embeddings | None":
        """None before the first refresh."""
        return self._embeddings.current(view.connection) if model_version(view.connection) else None

    @cached_property
    def _embeddings(self) -> "EmbeddingQueries":
        from ..embeddings import EmbeddingQueries

        return EmbeddingQueries(self.store)

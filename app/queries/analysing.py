"""The methods with which a Tagtide does an analyst's jobs: tracking lists, trends, change and exports."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ...model.analytics.periods import Moment
from ...model.errors import TagtideError
from ...state.queries import curation
from ...state.status import model_version
from .arguments import checked_count, typed_names
from .asking import Reading, When

if TYPE_CHECKING:
    from .files import Target
    from .results import Comparison, Curation, Expansion, HashtagMap, Movers, Trends, Variants

MAX_MAPPED = 10_000
MAX_EXPORTED = 1_000_000


class Analysing(Reading):
    _map: "tuple[Any, HashtagMap] | None" = None

    def expand(
        self,
        seeds: Iterable[str],
        k: int = 20,
        *,
        unwanted: Iterable[str] = (),
        since: When = None,
        until: When = None,
    ) -> "Expansion":
        """The seeds and up to `k` more hashtags on their subject, clear of that of the `unwanted`."""
        from .expansion import expand

        with self._view(since, until) as view:
            return expand(view, typed_names(seeds), checked_count(k), typed_names(unwanted))

    def trends(
        self,
        k: int = 10,
        *,
        at: When = None,
        window: str | timedelta | None = None,
        baseline: str | timedelta | None = None,
        since: When = None,
        until: When = None,
    ) -> "Trends":
        """The top stories and concepts of the `window` that ends `at`, against the `baseline` before it."""
        from .trends import trends

        with self._view(since, until) as view:
            return trends(view, checked_count(k), at, window, baseline)

    def compare(self, hashtag: str, before: When = None, after: When = None, k: int = 10) -> "Comparison":
        """A hashtag's words and neighbours in two periods: by default the two halves of its posts."""
        from .comparison import compare

        with self._view() as view:
            return compare(view, hashtag, before, after, checked_count(k))

    def movers(self, before: Moment, after: Moment, k: int = 30) -> "Movers":
        """The hashtags whose meaning moved most between two periods, and those that are new in the second."""
        from .comparison import movers

        with self._view() as view:
            return movers(view, before, after, checked_count(k))

    def hashtag_map(self, k: int = 2000) -> "HashtagMap":
        """A place in the plane and a topic for the commonest hashtags, kept until the model changes."""
        from .atlas import hashtag_map

        with self._view() as view:
            key, kept = (model_version(view.connection), view.rules, k), self._map
            if kept is None or kept[0] != key:
                kept = self._map = key, hashtag_map(view, checked_count(k, most=MAX_MAPPED))
            return kept[1]

    # Merges and mutes

    def variants(self, hashtag: str | None = None, k: int = 20) -> list["Variants"]:
        """Spellings that look like one hashtag. Nothing changes until `merge` confirms them."""
        from .variants import variants

        with self._view() as view:
            return variants(view, hashtag, checked_count(k))

    def merge(self, hashtag: str, *variants: str) -> "Curation":
        """From now on queries count the variants as `hashtag`. The stored counts stay apart."""
        (name,) = typed_names(hashtag)
        return self._curate(lambda connection, names: curation.merge(connection, name, names), variants)

    def unmerge(self, *variants: str) -> "Curation":
        return self._curate(curation.unmerge, variants)

    def mute(self, *hashtags: str) -> "Curation":
        """From now on results leave these hashtags out. Their posts still count."""
        return self._curate(curation.mute, hashtags)

    def unmute(self, *hashtags: str) -> "Curation":
        return self._curate(curation.unmute, hashtags)

    def curation(self) -> "Curation":
        """The merges and mutes in force."""
        from .results import Curation

        with self.store.read() as connection:
            rules = curation.read_rules(connection)
        return Curation(rules.merged, sorted(rules.muted))

    def _curate(self, change: Callable[..., None], typed: Iterable[str]) -> "Curation":
        if names := typed_names(typed):
            with self.store.write() as connection:
                change(connection, names)
        return self.curation()

    # Exports

    def export_graph(
        self,
        target: "Target",
        k: int = 2000,
        *,
        edges: Literal["together", "neighbors"] = "together",
        min_posts: int = 1,
        since: When = None,
        until: When = None,
    ) -> None:
        """The graph of the `k` commonest hashtags as GEXF, for Gephi."""
        from .exports import write_graph
        from .files import text_to

        with self._view(since, until) as view, text_to(target) as stream:
            write_graph(view, stream, checked_count(k, most=MAX_EXPORTED), edges, min_posts)

    def export_projector(
        self, folder: str | Path, k: int = 10_000, *, since: When = None, until: When = None
    ) -> None:
        """vectors.tsv and metadata.tsv of the `k` commonest hashtags, for the TensorFlow projector."""
        from .exports import write_projector

        with self._view(since, until) as view:
            write_projector(view, Path(folder), checked_count(k, most=MAX_EXPORTED))

    def export_posts(
        self,
        target: "Target",
        format: Literal["csv", "parquet"] | None = None,
        *,
        hashtag: str | None = None,
        since: When = None,
        until: When = None,
    ) -> None:
        """The posts with their hashtags, terms and concepts. By default a path's ending names the format."""
        from .exports import enriched_posts, write_posts_csv, write_posts_parquet
        from .files import format_ending, replacing, text_to

        path = Path(target) if isinstance(target, str | Path) else None
        kind = format or (path and format_ending(path)[1:]) or "csv"
        with self._view(since, until) as view:
            if kind == "csv":
                with text_to(target) as stream:
                    write_posts_csv(enriched_posts(view, hashtag), stream)
            elif kind != "parquet":
                raise TagtideError(
                    f"posts are exported as csv or parquet, not {kind}: name one with --format"
                )
            elif path is None:
                raise TagtideError("Parquet goes to a file: name one with -o")
            elif format_ending(path) != path.suffix.lower():
                raise TagtideError(f"Parquet is compressed already: leave {path.suffix} off the name")
            else:
                with replacing(path) as partial:
                    write_posts_parquet(enriched_posts(view, hashtag), partial)

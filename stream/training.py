"""What the daemon's training process holds: the model, and the watch on its drift."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..model.embedding.settings import EmbeddingSettings
from ..model.posts import PostIds
from ..model.vectors import Vectors
from ..state.store import Store, Write
from .drift import DriftWatch
from .refresh import Refresher


class Training:
    def __init__(self, location: str, settings: EmbeddingSettings) -> None:
        self._refresher = Refresher(Store(location, create=False), settings)

    def writes(self) -> Iterator[Write]:
        """Those of a refresh; none if there is nothing to learn."""
        return self._refresher.writes() or iter(())

    def published(self) -> tuple[int, Vectors | None]:
        return self._refresher.version, self._refresher.word_vectors()

    def has_drifted(self, samples: Sequence[PostIds]) -> bool:
        """Posts that the model has learned meanwhile fit it too well to be compared with later ones."""
        unseen = [posts for posts in samples if posts.numbers[0] > self._refresher.last_post]
        return bool(unseen) and self._drift.observe(PostIds.concatenate(unseen))

    @cached_property
    def _drift(self) -> DriftWatch:
        return DriftWatch(self._refresher)

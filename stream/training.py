"""The daemon's model, in a process of its own. That one only reads the store: the daemon writes for it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from ..model.embedding.settings import EmbeddingSettings
from ..model.posts import PostIds
from ..model.vectors import Vectors
from ..state.store import Store, Write
from .child import Child
from .drift import DriftWatch
from .memory import release_freed
from .priority import Priority
from .refresh import Refresher


class Trainer:
    """For one thread, but for `close`. Any may change `priority`, which holds from the next step."""

    def __init__(self, store: Store, settings: EmbeddingSettings) -> None:
        self._store = store
        self.child = Child("training", partial(Training, store.location, settings))
        self.priority = Priority.NORMAL

    def refresh(self) -> tuple[int, Vectors | None] | None:
        """The new version and its word vectors, or None if there was nothing to learn."""
        if not self.child.call(self.priority, Training.begin):
            return None
        while write := self.child.call(self.priority, Training.next_write):
            write(self._store)
        release_freed()
        return self.child.call(self.priority, Training.published)

    def has_drifted(self, samples: Sequence[PostIds]) -> bool:
        return self.child.call(self.priority, Training.has_drifted, samples)


class Training:
    """What the child process holds."""

    def __init__(self, location: str, settings: EmbeddingSettings) -> None:
        self._refresher = Refresher(Store(location, create=False), settings)
        self._writes: Iterator[Write] | None = None

    def begin(self) -> bool:
        self._writes = None  # one that was cut short holds a model's worth of memory
        self._writes = self._refresher.writes()
        return self._writes is not None

    def next_write(self) -> Write | None:
        return next(self._writes or iter(()), None)

    def published(self) -> tuple[int, Vectors | None]:
        return self._refresher.version, self._refresher.word_vectors()

    def has_drifted(self, samples: Sequence[PostIds]) -> bool:
        """Posts that the model has learned meanwhile fit it too well to be compared with later ones."""
        unseen = [posts for posts in samples if posts.numbers[0] > self._refresher.last_post]
        return bool(unseen) and self._drift.observe(PostIds.concatenate(unseen))

    @cached_property
    def _drift(self) -> DriftWatch:
        return DriftWatch(self._refresher)

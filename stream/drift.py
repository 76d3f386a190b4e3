"""Notices when arriving posts stop fitting the model, so that a refresh can be brought forward."""

from typing import Protocol

import numpy as np

from ..model.embedding.embeddings import Embeddings
from ..model.posts import PostIds

_SAMPLE = 256
"""At most so many posts of a batch are scored, evenly spaced."""

_SPREAD = 0.25
"""About the standard deviation of the loss. ADWIN is slow to see a change in values of little spread."""


def sample(posts: PostIds) -> PostIds:
    """Those of a batch that are scored."""
    rows = posts.hashtags.lengths.nonzero()[0]
    return posts.take(rows[:: -(-len(rows) // _SAMPLE) or 1])


class HasEmbeddings(Protocol):
    @property
    def embeddings(self) -> Embeddings | None: ...


class DriftWatch:
    """river's ADWIN (Bifet and Gavaldà, 2007) on the model's loss for posts that it has yet to learn."""

    def __init__(self, refresher: HasEmbeddings) -> None:
        from river.drift import ADWIN  # slow to import, and only the daemon watches

        self._refresher = refresher
        self._adwin = ADWIN()

    def observe(self, posts: PostIds) -> bool:
        """Whether the loss rose with these sampled posts. A fall, as after a refresh, is no drift."""
        embeddings = self._refresher.embeddings
        if embeddings is None or not len(posts):
            return False
        losses = embeddings.loss(posts)
        adwin, rose = self._adwin, False
        for loss in (losses[np.isfinite(losses)] / _SPREAD).tolist():
            before = adwin.estimation
            adwin.update(loss)
            rose |= adwin.drift_detected and adwin.estimation > before
        return rose

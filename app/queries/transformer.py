"""tagtide as a step of a river pipeline."""

import weakref
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from river import base

from ...model.errors import TagtideError
from ...model.text.names import fold
from ...model.text.scanner import extract_hashtags
from ...state.status import model_version
from ..facade import Tagtide


class _Feeder:
    """Holds texts back until they make a batch worth a transaction."""

    def __init__(self, db: str | Path) -> None:
        self.tide = Tagtide(db)
        self.waiting: list[str] = []
        self.since_refresh = 0

    def has_model(self) -> bool:
        with self.tide.store.connect() as connection:
            return model_version(connection) > 0

    def store(self) -> None:
        if self.waiting:
            self.tide.learn(self.waiting)
            self.waiting.clear()

    def refresh(self) -> None:
        self.store()
        self.tide.refresh()
        self.since_refresh = 0

    def close(self) -> None:
        try:
            self.store()
        finally:
            self.tide.close()


class TextFeatures(base.Transformer):
    """Turns a text into its concepts and its likely hashtags, and learns from each text that it is shown.

    The features are `concept:NAME`, with the concept's score, and `#HASHTAG`, with 1 for a hashtag of the
    text and the estimated chance for each of `hashtags` that are suggested. Their names mean the same after
    every refresh, as the coordinates of a vector would not. What is learned lives in the store at `db`,
    which clones and copies share.

    Texts are stored `batch_size` at a time, and the last ones by `close` or when the object goes. The model
    is refreshed after every `refresh_every` texts; with 0 that is left to a daemon on the same store.
    """

    def __init__(
        self,
        db: str | Path = "tagtide.db",
        on: str | None = None,
        hashtags: int = 5,
        batch_size: int = 100,
        refresh_every: int = 1000,
    ) -> None:
        self.db = db
        self.on = on
        self.hashtags = hashtags
        self.batch_size = batch_size
        self.refresh_every = refresh_every

    def learn_one(self, x: str | Mapping[Any, Any]) -> None:
        feeder = self._feeder
        feeder.waiting.append(self._text(x))
        feeder.since_refresh += 1
        if 0 < self.refresh_every <= feeder.since_refresh:
            feeder.refresh()
        elif len(feeder.waiting) >= self.batch_size:
            feeder.store()

    def transform_one(self, x: str | Mapping[Any, Any]) -> dict[Any, float]:
        text, feeder = self._text(x), self._feeder
        features = {f"concept:{one.concept}": one.score for one in feeder.tide.concepts(text).concepts}
        if self.hashtags and feeder.has_model():
            features |= {f"#{one.hashtag}": one.score for one in feeder.tide.suggest(text, self.hashtags)}
        return features | {f"#{fold(hashtag)}": 1.0 for hashtag in extract_hashtags(text)}

    def close(self) -> None:
        """Store the texts that wait, and let go of the store. The next call opens it again."""
        if vars(self).pop("_feeder", None):
            vars(self).pop("_finalizer")()

    def __getstate__(self) -> dict[str, Any]:
        self.close()
        return dict(vars(self))

    @cached_property
    def _feeder(self) -> _Feeder:
        feeder = _Feeder(self.db)
        self._finalizer = weakref.finalize(self, feeder.close)
        return feeder

    def _text(self, x: str | Mapping[Any, Any]) -> str:
        text = x.get(self.on or "text") if isinstance(x, Mapping) else x
        if not isinstance(text, str):
            raise TagtideError(f"a sample must be a text or hold one under {self.on or 'text'!r}: set `on`")
        return text

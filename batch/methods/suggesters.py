"""Baselines for suggesting hashtags: recent popularity and supervised fastText."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np

from ...model.ragged import Array, Named
from ..corpus import Corpus
from ..similarity import best


class Suggester(Protocol):
    def learn(self, posts: Corpus) -> None:
        """Take in the next posts of the stream."""
        ...

    def suggest(self, posts: Corpus, k: int) -> Array:
        """For each post, `k` hashtag ids from its words alone, padded with -1."""
        ...


class RecentPopularity:
    """The same hashtags for every post: the most used, with a use fading by half in `half_life` posts."""

    def __init__(self, seed: int, half_life: float = 500) -> None:
        self._half_life = half_life
        self._weights: Any = 0.0

    def learn(self, posts: Corpus) -> None:
        hashtags = posts.hashtags
        fading = 0.5 ** ((len(posts) - hashtags.rows) / self._half_life)
        recent = np.bincount(hashtags.values, fading, len(posts.hashtag_names))
        self._weights = self._weights * 0.5 ** (len(posts) / self._half_life) + recent

    def suggest(self, posts: Corpus, k: int) -> Array:
        return best(np.where(self._weights > 0, self._weights, -np.inf)[None], k).repeat(len(posts), axis=0)


class FastText:
    """A classifier with hashtags as labels, trained once on the last `recent` posts, oldest first."""

    def __init__(self, seed: int, recent: int, **settings: Any) -> None:
        self._recent = recent
        self._settings = {"seed": seed, "thread": 1, "verbose": 0} | settings
        self._model: Any = None

    def learn(self, posts: Corpus) -> None:
        import fasttext

        posts = posts.between(len(posts) - self._recent, len(posts))
        labels = posts.hashtags.split([f"__label__{hashtag}" for hashtag in posts.hashtags.values.tolist()])
        lines = [
            f"{' '.join(tags)} {line}\n" for tags, line in zip(labels, _lines(posts), strict=True) if tags
        ]
        with TemporaryDirectory() as folder:
            path = Path(folder, "posts.txt")
            path.write_text("".join(lines), "utf-8")
            self._model = fasttext.train_supervised(str(path), **self._settings)

    def suggest(self, posts: Corpus, k: int) -> Array:
        found = np.full((len(posts), k), -1)
        for row, labels in zip(found, self._model.predict(_lines(posts), k)[0], strict=True):
            row[: len(labels)] = [int(label.removeprefix("__label__")) for label in labels]
        return found


def _lines(posts: Corpus) -> list[str]:
    return [" ".join(words) for words in Named(posts.word_names, posts.words).lists()]

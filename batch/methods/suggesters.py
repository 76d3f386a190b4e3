"""Suggesting hashtags: the task, and the baselines of recent popularity and supervised fastText."""

from abc import ABC, abstractmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...model.ragged import Array, Named
from ..corpus import Corpus
from ..similarity import best

K = 10
HELD_OUT = 0.03

FASTTEXT_GRID: tuple[dict[str, Any], ...] = (
    {"recent": 400_000, "loss": "ns", "neg": 20, "dim": 64, "lr": 0.2, "epoch": 20, "minCountLabel": 3},
    {"recent": 400_000, "loss": "hs", "dim": 100, "lr": 0.15, "epoch": 15, "minCountLabel": 3},
    {"recent": 20_000, "loss": "softmax", "dim": 64, "lr": 1.0, "epoch": 8, "minCountLabel": 3},
)
"""The full softmax is too slow for all of a large corpus, so it gets the latest posts."""


def held_out_from(corpus: Corpus) -> int:
    """The first post of the last 3%."""
    return int(len(corpus) * (1 - HELD_OUT))


def recalls(posts: Corpus, suggested: Array) -> Array:
    """For each post that has hashtags, the share of them that were suggested. One never seen is a miss."""
    hashtags = posts.hashtags
    hits = (suggested[hashtags.rows] == hashtags.values[:, None]).any(axis=1)
    tagged = hashtags.lengths > 0
    return hashtags.where(hits).lengths[tagged] / hashtags.lengths[tagged]


class Suggester(ABC):
    keeps_learning = True
    """Whether `learn` may be called more than once."""

    @abstractmethod
    def learn(self, posts: Corpus) -> None:
        """Take in the next posts of the stream."""

    @abstractmethod
    def suggest(self, posts: Corpus, k: int) -> Array:
        """For each post, `k` hashtag ids from its words alone, padded with -1."""

    def neighbors(self, hashtags: Array, k: int) -> Array:
        """The `k` nearest hashtags of each, padded with -1, if the method has a notion of nearness."""
        return np.full((len(hashtags), k), -1)


class RecentPopularity(Suggester):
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


class FastText(Suggester):
    """A classifier with hashtags as labels, trained once on the last `recent` posts, oldest first."""

    keeps_learning = False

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
        if (posts.uses() >= self._settings.get("minCountLabel", 1)).sum() < 2:
            return  # with one label, fastText would look for a negative sample for ever
        with TemporaryDirectory() as folder:
            path = Path(folder, "posts.txt")
            path.write_text("".join(lines), "utf-8")
            self._model = fasttext.train_supervised(str(path), **self._settings)

    def suggest(self, posts: Corpus, k: int) -> Array:
        found = np.full((len(posts), k), -1)
        predicted = self._model.predict(_lines(posts), k)[0] if self._model else []
        for row, labels in zip(found, predicted, strict=False):
            row[: len(labels)] = [int(label.removeprefix("__label__")) for label in labels]
        return found


class TunedFastText(Suggester):
    """Tries each of `FASTTEXT_GRID` on the last 3% of what it may learn, and learns it all with the best."""

    keeps_learning = False

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._best = FastText(seed, **FASTTEXT_GRID[0])

    def learn(self, posts: Corpus) -> None:
        start = held_out_from(posts)
        earlier, later = posts.between(0, start), posts.between(start, len(posts))

        def hits(settings: dict[str, Any]) -> float:
            trial = FastText(self._seed, **settings)
            trial.learn(earlier)
            return recalls(later, trial.suggest(later, K)).sum()

        self._best = FastText(self._seed, **max(FASTTEXT_GRID, key=hits))
        self._best.learn(posts)

    def suggest(self, posts: Corpus, k: int) -> Array:
        return self._best.suggest(posts, k)


def _lines(posts: Corpus) -> list[str]:
    return [" ".join(words) for words in Named(posts.word_names, posts.words).lists()]

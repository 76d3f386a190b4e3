"""tagtide's own embeddings, held in memory, behind the interfaces that the baselines have."""

from functools import cache
from typing import Any

import numpy as np

from ...model.embedding.model import EmbeddingModel
from ...model.embedding.settings import NEIGHBORS, OBJECTIVES, EmbeddingSettings
from ...model.ragged import Array
from ...model.vectors import Vectors
from ..corpus import Corpus
from .learned import Learned
from .suggesters import Suggester


def fit(corpus: Corpus, seed: int, neighbors: bool = True, **settings: Any) -> EmbeddingModel:
    """A cold fit."""
    model = EmbeddingModel(EmbeddingSettings(seed=seed, **settings))
    model.refresh(corpus.post_ids(), neighbors=neighbors)
    return model


@cache
def compile_kernels() -> None:
    """So that no timing includes the compiler."""
    corpus = Corpus.from_texts(
        "", [f"word{i % 5} word{i % 7} word{i % 11} #tag{i % 3} #other{i % 4}" for i in range(90)]
    )
    for objective in OBJECTIVES:
        model = fit(corpus.between(0, 89), 0, objective=objective)
        model.refresh(corpus.between(89, 90).post_ids(90))


def learned_by(model: EmbeddingModel, corpus: Corpus) -> Learned:
    def by_id(vectors: Any, size: int) -> Array:
        matrix = np.zeros((size, vectors.matrix.shape[1]), np.float32)
        matrix[vectors.ids - 1] = vectors.matrix
        return matrix

    return Learned(
        by_id(model.hashtag_vectors(), len(corpus.hashtag_names)),
        by_id(model.word_vectors(), len(corpus.word_names)),
        lambda rows: model.post_vectors(corpus.post_ids().take(rows)),
        lambda hashtags: (model.neighbors(hashtags + 1, NEIGHBORS)[0] - 1).tolist(),
    )


def tagtide(corpus: Corpus, seed: int, **settings: Any) -> Learned:
    return learned_by(fit(corpus, seed, **settings), corpus)


def word_vectors(model: EmbeddingModel, corpus: Corpus) -> Vectors:
    """As a model version would publish them."""
    words = model.word_vectors()
    return Vectors([corpus.word_names[i - 1] for i in words.ids.tolist()], words.matrix, words.uses)


class Refreshing(Suggester):
    """The default model, with one refresh for each stretch of posts."""

    def __init__(self, seed: int, with_neighbors: bool = True) -> None:
        compile_kernels()
        self.model = EmbeddingModel(EmbeddingSettings(seed=seed))
        self._with_neighbors = with_neighbors
        self._learned = 0

    def learn(self, posts: Corpus) -> None:
        self.model.refresh(posts.post_ids(self._learned + 1), neighbors=self._with_neighbors)
        self._learned += len(posts)

    def suggest(self, posts: Corpus, k: int) -> Array:
        return self.model.suggest(posts.post_ids().words, k)[0] - 1

    def neighbors(self, hashtags: Array, k: int) -> Array:
        return self.model.neighbors(hashtags + 1, k)[0] - 1

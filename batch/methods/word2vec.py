"""gensim's Word2Vec, over the posts and over random walks between hashtags."""

from typing import Any

from gensim.models import Word2Vec

from ...model.ragged import Array
from ..corpus import MIN_USES, Corpus
from .learned import DIMENSIONS, Learned, by_name

TUNED = {"sg": 1, "window": 20, "epochs": 10, "vector_size": DIMENSIONS}


def word2vec(corpus: Corpus, seed: int, **settings: Any) -> Learned:
    """gensim's defaults, except for a minimum count that leaves no scored hashtag without a vector."""
    model: Any = Word2Vec(corpus.sentences(), min_count=MIN_USES, workers=1, seed=seed, **settings).wv
    hashtags = by_name([f"#{name}" for name in corpus.hashtag_names], model.index_to_key, model.vectors)
    words = by_name(corpus.word_names, model.index_to_key, model.vectors)

    def posts(rows: Array) -> Array:
        part = corpus.take(rows)
        return part.post_words() @ words + part.post_hashtags() @ hashtags

    return Learned(hashtags, words, posts)

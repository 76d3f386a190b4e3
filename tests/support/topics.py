"""Posts with planted topics, as ids for the model and as records for a store."""

from itertools import count

import numpy as np

from tagtide.model.batch import Analysis, Events, MicroBatch
from tagtide.model.posts import PostIds
from tagtide.model.ragged import Named, Ragged
from tagtide.model.records import Delete, Post
from tagtide.model.text.lexicon import hash64
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.state.commit import commit

TOPICS = 6
HASHTAGS = 15
"""A topic's: topic `t` has the ids from `15t + 1`."""
WORDS = 60
FREE = TOPICS * HASHTAGS + 1
"""Hashtag ids from here on belong to no topic."""


def topic_of(hashtags):
    """-1 for an id of no topic."""
    hashtags = np.asarray(hashtags)
    return np.where(hashtags < FREE, (hashtags - 1) // HASHTAGS, -1)


def words_of(topic):
    return np.arange(WORDS) + topic * WORDS + 1


class Topics:
    """Makes rows of (words, hashtags), and numbers them as they are posted."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self._numbers = count(1)

    def words(self, topic):
        """Six of the topic's and two that all topics share."""
        shared = words_of(TOPICS)[self.random.integers(WORDS, size=2)]
        return [*words_of(topic)[self.random.integers(WORDS, size=6)].tolist(), *shared.tolist()]

    def rows(self, posts, topic=None, hashtags=None, also=()):
        """Each with `hashtags`, or else one or two of its topic's and those of `also`."""
        rows = []
        for chosen in self.random.integers(TOPICS, size=posts).tolist() if topic is None else [topic] * posts:
            own = self.random.integers(HASHTAGS, size=self.random.integers(1, 3)) + chosen * HASHTAGS + 1
            rows.append((self.words(chosen), [*set(own.tolist()), *also] if hashtags is None else hashtags))
        return rows

    def post(self, rows):
        return PostIds(
            np.array([next(self._numbers) for _ in rows], np.int64),
            np.array([hash64(str(sorted(words))) if words else 0 for words, _ in rows], np.int64),
            Ragged.from_lists([words for words, _ in rows]),
            Ragged.from_lists([hashtags for _, hashtags in rows]),
        )

    def posts(self, posts, topic=None, hashtags=None, also=()):
        return self.post(self.rows(posts, topic, hashtags, also))


def word_name(word):
    """Letters that the stemmer leaves alone."""
    return "w" + "".join("bcdfghjkmp"[int(digit)] for digit in str(word)) + "x"


def text_of(words, hashtags):
    return " ".join([*map(word_name, words), *(f"#tag{hashtag}" for hashtag in hashtags)])


class Feed:
    """Commits rows to a store. Hashtag 7 becomes `#tag7`, whatever id the store gives it."""

    def __init__(self, store):
        self.store = store
        self._ids = count(1)

    def add(self, rows):
        """Returns the posts' ids."""
        posts = [Post(str(next(self._ids)), text_of(*row)) for row in rows]
        self._commit(posts)
        return [post.id for post in posts]

    def delete(self, ids):
        self._commit([Delete(id) for id in ids])

    def _commit(self, records):
        events = Events.sort(records)
        texts = [post.text for post in events.posts]
        tokens = Tokenizer().tokenize(texts)
        names = tokens.words(), tokens.hashtags(), tokens.spellings(), Named.from_lists([[]] * len(texts))
        analysis = Analysis(list(map(hash64, texts)), tokens.fingerprints(), *names, ["{}"] * len(texts))
        commit(self.store, MicroBatch(events, analysis, 1.7e9))

"""Slow, plain versions of the embedding kernels and of the paper's equations."""

import math
from collections import Counter, defaultdict

import numpy as np

from tagtide.model.embedding import paper_sgd, sgd


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def _contexts_step(vector, target, negatives, contexts, context_squares):
    """Moves the contexts. Returns the gradient for `vector`, and the summed squared errors."""
    gradient, square = np.zeros(len(vector)), 0.0
    for context in dict.fromkeys([target, *negatives]):
        error = (context == target) - sigmoid(vector @ contexts[context])
        gradient += error * contexts[context]
        square += error**2
        context_squares[context] += error**2
        contexts[context] += sgd.RATE / context_squares[context] ** 0.25 * error * vector
    return gradient, square


def descend(edges, negatives, vectors, squares, contexts, context_squares):
    for (source, target), others in zip(edges, negatives, strict=True):
        gradient, square = _contexts_step(vectors[source], target, others, contexts, context_squares)
        squares[source] += square
        vectors[source] += sgd.RATE / squares[source] ** 0.25 * gradient


def descend_posts(posts, edges, negatives, vectors, squares, contexts, context_squares):
    for (post, target), others in zip(edges, negatives, strict=True):
        if words := posts[post]:
            scale = len(words) ** -0.5
            vector = vectors[words].sum(axis=0) * scale
            gradient, square = _contexts_step(vector, target, others, contexts, context_squares)
            for word in words:
                squares[word] += square * scale**2
                vectors[word] += sgd.RATE / squares[word] ** 0.25 * scale * gradient


def paper_step(u, v, target):
    """One step down the numerical gradient of an edge's term in eq. 13."""

    def loss(both):
        return (
            target - sigmoid(both[: len(u)] @ both[len(u) :])
        ) ** 2 + paper_sgd.REGULARISATION * both @ both

    both = np.concatenate([u, v]).astype(float)
    gradient = np.array(
        [(loss(both + nudge) - loss(both - nudge)) / 2e-6 for nudge in np.eye(len(both)) * 1e-6]
    )
    return np.split(both - paper_sgd.RATE * gradient, 2)


def _normalised(counts):
    sums = Counter()
    for (row, _), count in counts.items():
        sums[row] += count
    return {(row, column): count / sums[row] for (row, column), count in counts.items()}


def empirical(rows, steps):
    """The paper's empirical values, by the kinds and then the ids of an edge's nodes. Posts count from 1."""
    counts = defaultdict(Counter)
    for post, (words, hashtags) in enumerate(rows, 1):
        counts["post", "word"].update((post, word) for word in words)
        counts["hashtag", "post"].update((hashtag, post) for hashtag in hashtags)
        counts["hashtag", "word"].update((hashtag, word) for hashtag in hashtags for word in words)
        counts["hashtag", "hashtag"].update((a, b) for a in hashtags for b in hashtags if a != b)
        counts["word", "word"].update(
            (a, b) for i, a in enumerate(words) for j, b in enumerate(words) if abs(i - j) <= 5 and a != b
        )
    values = {kinds: _normalised(cells) for kinds, cells in counts.items()}
    pairs, sums = counts["word", "word"], Counter()
    for (word, _), count in pairs.items():
        sums[word] += count
    total = pairs.total()
    values["word", "word"] = {
        (a, b): max(math.log(count * total / (sums[a] * sums[b])) - math.log(2), 0)
        for (a, b), count in pairs.items()
    }
    edges = values["hashtag", "hashtag"]
    moves = np.zeros((1 + max(map(max, edges)),) * 2)
    for edge, chance in edges.items():
        moves[edge] = chance
    walks = sum(np.linalg.matrix_power(moves, step) for step in range(1, steps + 1)) / steps
    values["hashtag", "hashtag"] = {edge: math.log(walks[edge]) for edge in edges}
    return values


def windows(posts, size):
    """For each hashtag, the numbers of the last post of each of its latest `size` texts."""
    latest = defaultdict(dict)
    for number, words, hashtags in posts:
        text = ("words", *sorted(words)) if words else ("hashtags", *sorted(hashtags))
        for hashtag in hashtags:
            latest[hashtag][text] = number
    return {hashtag: sorted(texts.values())[-size:] for hashtag, texts in latest.items()}


def scores(tables):
    """The documented score of every two hashtags."""
    vectors = tables["hashtags"]["vector"].astype(float)
    if "profiles" not in tables:
        return vectors @ vectors.T
    features = tables["profiles"].ragged("features")
    profiles = np.zeros((len(vectors), features.values.max() + 1))
    profiles[features.rows, features.values] = tables["profiles"].ragged("weights").values
    return 0.3 * vectors @ vectors.T + 0.7 * profiles @ profiles.T

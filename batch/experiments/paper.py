"""Hashtag2Vec's experiments: hashtag and post clustering (section 4.4) and topic coherence (4.6)."""

from dataclasses import replace

import numpy as np

from ...model.ragged import Array, Ragged
from ...model.text.names import hashtag_name
from ..corpus import MIN_USES, Corpus, counts_of, retyped
from ..methods.learned import Learned, Learner
from ..runs import Figures, Measured, Skip
from ..similarity import Matrix, best, nearest
from .clusters import cluster, h_score, neighbor_precision

K = 10
MAX_POSTS = 10_000
"""Post clustering takes a sample of this size."""

MAX_LABELS = 500
TOP_WORDS = (5, 10, 20)
MIN_WORD_POSTS = 10


def without_label_hashtags(corpus: Corpus) -> Corpus:
    """A hashtag that spells a label was most likely searched for, and gives that label away."""
    labels = set(map(hashtag_name, corpus.label_names))
    giveaways = [~i for i, name in enumerate(corpus.hashtag_names) if name in labels]
    dropped = np.isin(corpus.tokens.values, giveaways)
    texts = list(corpus.texts)
    for row, hashtag in zip(
        corpus.tokens.rows[dropped].tolist(), corpus.tokens.values[dropped].tolist(), strict=True
    ):
        texts[row] = retyped(texts[row], corpus.hashtag_names[~hashtag], "")
    return replace(corpus, tokens=corpus.tokens.where(~dropped), texts=texts)


def lacking(labels: Array, things: str) -> str | None:
    """Why these labels cannot score a clustering, if they cannot."""
    sizes = np.unique(labels[labels >= 0], return_counts=True)[1]
    if not len(sizes):
        return f"no {things} have labels"
    if len(sizes) > MAX_LABELS:
        return f"there are {len(sizes):,} labels, and at most {MAX_LABELS} can be clustered"
    return None if (sizes > 1).sum() > 1 else f"it takes two labels with two {things} each"


def hashtag_labels(corpus: Corpus) -> Array:
    """The commonest label of each hashtag's posts; -1 for a hashtag that is too rare or has none."""
    labels = Ragged(np.arange(len(corpus) + 1), corpus.labels).where(corpus.labels >= 0)
    votes = corpus.post_hashtags().T @ counts_of(labels, max(len(corpus.label_names), 1))
    enough = (corpus.uses() >= MIN_USES) & (votes.sum(axis=1) > 0)
    return np.where(enough, votes.argmax(axis=1), -1) if enough.any() else np.full(len(enough), -1)


def _separation(matrix: Matrix, labels: Array, precision: float, seed: int) -> Figures:
    """H-score rewards vectors that collapse, so it never stands alone."""
    nmi = cluster(matrix, labels, seed)["NMI"]
    return {"H-score": h_score(matrix, labels), "NMI": nmi, "neighbour precision": precision}


def hashtag_clustering(corpus: Corpus, learned: Learned, seed: int) -> Figures:
    labels = hashtag_labels(corpus)
    known = (labels >= 0).nonzero()[0]
    precision = neighbor_precision(labels, known, learned.nearest(corpus, known, K, among=labels >= 0))
    return _separation(learned.hashtags[known], labels[known], precision, seed)


def coherence(corpus: Corpus, words: Array) -> Figures:
    """Eq. 16 with each dimension as a topic, over the words of `MIN_WORD_POSTS` posts or more.

    PMI is log((posts with both + 1) / (posts expected by chance + 1)): two rare words that never meet score
    about 0, where the usual smoothing would reward them for being rare.
    """
    words_used = corpus.words
    posts: Matrix = counts_of(words_used.where(words_used.firsts()), len(corpus.word_names)).tocsc()
    counts = posts.sum(axis=0).astype(np.float64)
    common = (counts >= MIN_WORD_POSTS).nonzero()[0]
    sizes = [size for size in TOP_WORDS if size <= len(common)]
    scores = []
    for top in common[best(words[common].T, sizes[-1])] if sizes else ():
        together = (posts[:, top].T @ posts[:, top]).toarray()
        pmi = np.log((together + 1) / (np.outer(counts[top], counts[top]) / len(corpus) + 1))
        scores.append([pmi[np.triu_indices(size, 1)].mean() for size in sizes])
    return {f"top {size}": float(np.mean([row[i] for row in scores])) for i, size in enumerate(sizes)}


def measure(learner: Learner, corpus: Corpus, seed: int) -> list[Measured]:
    """Trains once, and gives every table that the corpus's labels and the method's vectors allow."""
    corpus = without_label_hashtags(corpus.distinct())
    if (corpus.uses() >= MIN_USES).sum() < 2:
        raise Skip(f"it takes two hashtags with {MIN_USES} uses each")
    learned = learner(corpus, seed)
    measured = []
    if not lacking(hashtag_labels(corpus), "hashtags"):
        measured.append(Measured("hashtag clustering", hashtag_clustering(corpus, learned, seed)))
    sample = np.sort(np.random.default_rng(seed).permutation((corpus.labels >= 0).nonzero()[0])[:MAX_POSTS])
    if learned.posts and not lacking(corpus.labels[sample], "posts"):
        vectors, labels, rows = learned.posts(sample), corpus.labels[sample], np.arange(len(sample))
        precision = neighbor_precision(labels, rows, nearest(vectors, rows, rows, K))
        measured.append(Measured("post clustering", _separation(vectors, labels, precision, seed)))
    if learned.words is not None and (figures := coherence(corpus, learned.words)):
        measured.append(Measured("coherence", figures))
    return measured

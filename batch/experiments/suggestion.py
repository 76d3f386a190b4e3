"""Test, then train: hide the hashtags of each post, suggest some, and only then learn from the post."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from river import metrics, stats

from ...model.ragged import Array
from ..corpus import MIN_USES, Corpus
from ..methods.suggesters import K, Suggester, held_out_from, recalls
from ..runs import Measured, Series, Skip

REFRESHES = 100
MIN_POSTS = 100


def kept(before: Array, after: Array) -> float:
    """The share of the neighbours in each row of `before` that are still in that row of `after`."""
    still = (before[:, :, None] == after[:, None, :]).any(axis=2)
    return float(still[before >= 0].mean())


@dataclass(frozen=True)
class Step:
    learned: int
    """The number of posts learned by the end of the step."""
    recalls: Array
    seconds: float
    """The CPU time of learning from the step's posts."""


def prequential(suggester: Suggester, corpus: Corpus, start: int, steps: int) -> Iterator[Step]:
    """Goes through the posts from `start`, for a suggester that has learned those before it."""
    for first, end in pairwise(np.unique(np.linspace(start, len(corpus), steps + 1).astype(int)).tolist()):
        posts = corpus.between(first, end)
        scores = recalls(posts, suggester.suggest(posts.without_hashtags(), K))
        started = time.process_time()
        suggester.learn(posts)
        yield Step(end, scores, time.process_time() - started)


def _record(recall: metrics.Recall, scores: Array) -> None:
    """Each post weighs 1, however many hashtags it has."""
    recall.update(True, True, float(scores.sum()))
    recall.update(True, False, float((1 - scores).sum()))


def _stream(corpus: Corpus) -> Corpus:
    corpus = corpus.distinct()
    if (corpus.hashtags.lengths > 0).sum() < MIN_POSTS or corpus.uses().max() < MIN_USES:
        raise Skip(f"it takes {MIN_POSTS} different posts with hashtags, and hashtags that recur")
    return corpus


def held_out(make: Callable[[int], Suggester], corpus: Corpus, seed: int) -> list[Measured]:
    """Recall@10 on the last 3%: when learning stops before them, and when it goes on through them."""
    corpus = _stream(corpus)
    start = held_out_from(corpus)
    last = corpus.between(start, len(corpus))
    if not len(last.hashtags.values):
        raise Skip("the last 3% of the posts have no hashtags")
    suggester = make(seed)
    suggester.learn(corpus.between(0, start))
    figures = {"recall, stopped": float(recalls(last, suggester.suggest(last.without_hashtags(), K)).mean())}
    if suggester.keeps_learning:
        recall = metrics.Recall()
        for step in prequential(suggester, corpus, start, REFRESHES):
            _record(recall, step.recalls)
        figures["recall, live"] = recall.get()
    return [Measured("suggestion", figures)]


def replay(make: Callable[[int], Suggester], corpus: Corpus, seed: int) -> list[Measured]:
    """The whole corpus in 100 refreshes, with recall, the churn of neighbours and the cost of each."""
    corpus = _stream(corpus)
    start = len(corpus) // REFRESHES
    suggester = make(seed)
    suggester.learn(corpus.between(0, start))
    hashtags = (corpus.uses() >= MIN_USES).nonzero()[0]
    before = suggester.neighbors(hashtags, K)
    recall, churn, cost = metrics.Recall(), stats.Mean(), stats.Mean()
    series: Series = {"posts": [], "recall": [], "churn": [], "CPU seconds": []}
    for step in prequential(suggester, corpus, start, REFRESHES - 1):
        after = suggester.neighbors(hashtags, K)
        lost = 1 - kept(before, after) if (before >= 0).any() else None
        before = after
        _record(recall, step.recalls)
        cost.update(step.seconds)
        if lost is not None:
            churn.update(lost)
        now = float(step.recalls.mean()) if len(step.recalls) else None
        for values, value in zip(series.values(), (step.learned, now, lost, step.seconds), strict=True):
            values.append(value)
    figures = {"recall": recall.get(), "CPU seconds a refresh": cost.get()}
    return [Measured("replay", figures | ({"churn": churn.get()} if churn.n else {}), series)]

"""Neighbours beyond the stored lists: in a period, among hashtags that seldom meet, and with reasons."""

import numpy as np

from ...model.analytics.profiles import Features, best, distinct, holding
from ...model.cells import Cells
from ...model.embedding.settings import NEIGHBORS
from ...model.embedding.table import locate
from ...model.ragged import Array
from ...state.neighbors import Neighbor, read_neighbors
from ...state.queries import names
from .results import ExplainedNeighbor
from .snapshot import SAMPLE, Snapshot
from .words import telling_words

RARELY = 0.05
"""Two hashtags are apart if at most this share of the rarer one's posts has both."""

_CANDIDATES = 2000
_PERIOD_POSTS = 30_000
_LEAST_POSTS = 3
_POSTS_FOR_REASONS = 200
_REASONS = 6

Scored = list[tuple[int, float]]


def neighbors(view: Snapshot, typed: str, k: int, apart: bool) -> list[Neighbor]:
    found = _scored(view, view.find(typed), k, apart)
    named = view.names([other for other, _ in found])
    return [Neighbor(named[other], score) for other, score in found]


def explained(view: Snapshot, typed: str, k: int, apart: bool) -> list[ExplainedNeighbor]:
    hashtag = view.find(typed)
    found = _scored(view, hashtag, k, apart)
    others = np.array([other for other, _ in found], np.int64)
    sample = distinct(view.tagged(hashtag))
    words, scores, _ = telling_words(view, sample)
    reasons = []
    for other in others.tolist():
        theirs, their_scores, _ = telling_words(view, distinct(view.tagged(other, _POSTS_FOR_REASONS)))
        shared, here, there = np.intersect1d(words, theirs, assume_unique=True, return_indices=True)
        reasons.append(shared[best(scores[here] * their_scores[there], _REASONS)].tolist())
    spelled, named = view.readable((word for row in reasons for word in row), sample), view.names(others)
    counts, shared_posts = (
        view.counts(others).at(others).tolist(),
        together(view, hashtag).at(others).tolist(),
    )
    return [
        ExplainedNeighbor(named[other], score, count, both, [spelled[word] for word in row])
        for (other, score), count, both, row in zip(found, counts, shared_posts, reasons, strict=True)
    ]


def together(view: Snapshot, hashtag: int) -> Cells:
    """For each other hashtag, the period's posts that have both."""
    if view.period.is_whole and view.spellings([hashtag]) == [hashtag]:
        _, others, counts = (np.array(column, np.int64) for column in names.pairs(view.connection, [hashtag]))
        merged = Cells.gather(view.merged(others), counts)
        if len(merged) == len(others):  # else a post with two spellings of another would count twice
            return merged
    numbers = view.numbers([hashtag])
    parts = (view.read(numbers[start : start + 50_000]) for start in range(0, len(numbers), 50_000))
    counts = Cells.sum([Cells.count(part.hashtags.values) for part in parts])
    return counts[counts.keys != hashtag]


def period_neighbors(view: Snapshot, hashtag: int) -> Scored:
    """By the cosine of profiles made from the period's posts alone."""
    own = view.numbers([hashtag], SAMPLE)
    if not own:
        return []
    general = view.sample(_PERIOD_POSTS)
    sample = view.read(sorted({*own, *general}))
    sample = distinct(sample.take(np.argsort(~holding(sample.hashtags, [hashtag]), kind="stable")))
    features = Features.of(sample)
    counts, evenly_drawn = features.counts(), np.isin(sample.numbers, general)
    usual = np.where(counts > 1, np.maximum(features.counts(evenly_drawn), 1) / max(evenly_drawn.sum(), 1), 1)
    others = features.hashtags[counts[len(features.words) :] >= _LEAST_POSTS]
    others = others[view.audible(others) & (others != hashtag)]
    scores = features.profiles(others, usual) @ features.profiles([hashtag], usual).toarray()[0]
    return _best(others, scores)


def _scored(view: Snapshot, hashtag: int, k: int, apart: bool) -> Scored:
    if not view.period.is_whole:
        found = period_neighbors(view, hashtag)
    else:
        stored = read_neighbors(view.connection, view.name(hashtag), min(k, NEIGHBORS))
        ids = view.ids([neighbor.hashtag for neighbor in stored])
        found = _modelled(view, hashtag) if apart else [(ids[n.hashtag], n.score) for n in stored]
    return (_seldom_together(view, hashtag, found) if apart else found)[:k]


def _modelled(view: Snapshot, hashtag: int) -> Scored:
    """Under the score of the stored lists, but far deeper: a hashtag's companions can fill its whole list."""
    from ...model.embedding.neighbors import Similarity  # these import numba
    from ...state import versions

    tables = versions.load(view.connection).tables
    similarity = Similarity(tables["hashtags"], tables.get("profiles"))
    rows = locate(similarity.ids, np.array(view.spellings([hashtag])))
    rows = rows[rows >= 0]
    scores = similarity.scores(rows[[tables["hashtags"]["uses"][rows].argmax()]])[0]
    others = view.merged(similarity.ids)
    found: dict[int, float] = {}
    for other, score in _best(others, scores * view.audible(similarity.ids) * (others != hashtag)):
        found.setdefault(other, score)
    return list(found.items())


def _seldom_together(view: Snapshot, hashtag: int, found: Scored) -> Scored:
    others = np.array([other for other, _ in found], np.int64)
    counts = view.counts([hashtag, *others.tolist()])
    rarer = np.minimum(counts.at(others), counts.at(np.array([hashtag])))
    seldom = (rarer > 0) & (together(view, hashtag).at(others) <= RARELY * rarer)
    return [one for one, kept in zip(found, seldom.tolist(), strict=True) if kept]


def _best(ids: Array, scores: Array) -> Scored:
    top = best(scores, _CANDIDATES)
    return list(zip(ids[top].tolist(), scores[top].astype(np.float64).round(4).tolist(), strict=True))

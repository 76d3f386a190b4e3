"""What is bursting against its own usual share of the stream, grouped into stories."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import chain

import numpy as np

from ...model.analytics import bursts
from ...model.analytics.periods import DAY, WEEK, YEAR, Moment, Period, hours_in, time_of
from ...model.analytics.profiles import Features, best, distinct, holding
from ...model.errors import TagtideError
from ...model.posts import PostIds
from ...model.ragged import Array
from ...state.queries import posts
from .results import Burst, Story, Trends
from .snapshot import Snapshot
from .words import telling_words

_WINDOWS = (1, 6, DAY, WEEK, 30 * DAY)
_POSTS_IN_WINDOW = 500
"""The default window is the shortest that holds so many."""

_MOST_BURSTS = 200
_POSTS_A_BURST = 300
_POSTS_FOR_CONCEPTS = 10_000
_VOLUME_JUMP = 2.0
_SHOWN = 6

Count = Callable[[Period], tuple[Array, int]]
"""Gives the counts of some hashtags or concepts in a period, and the total that they are out of."""


def trends(
    view: Snapshot,
    k: int,
    at: Moment | None,
    window: str | timedelta | None,
    baseline: str | timedelta | None,
) -> Trends:
    now = view.within(_window(view, at, window))
    length = max(4 * now.period.hours, 2 * WEEK) if baseline is None else hours_in(baseline)
    start = now.period.start
    before = view.within(Period(min(max(start - length, view.span.start), start), start))
    total, usual_total = now.total(True), before.total(True)
    hashtags = _hashtag_bursts(now, before.period) if usual_total else {}
    concepts = _concept_bursts(now, before.period) if usual_total else []
    covered = (now.period & view.span).hours
    ratio = total / max(covered, 1) / (usual_total / before.period.hours) if usual_total else None
    return Trends(
        since=time_of(start),
        until=time_of(now.period.end),
        baseline_since=time_of(before.period.start),
        posts=total,
        baseline_posts=usual_total,
        volume_ratio=None if ratio is None else round(ratio, 3),
        volume_jump=ratio is not None and _is_jump(now, before.period, ratio),
        stories=_stories(now, hashtags, concepts, k),
        concepts=concepts[:k],
    )


def _window(view: Snapshot, at: Moment | None, window: str | timedelta | None) -> Period:
    asked, whole = view.period, Period()
    if at is not None and asked.end != whole.end:
        raise TagtideError("`at` and `until` both name the end of the window: give one of them")
    if window is not None and asked.start != whole.start:
        raise TagtideError("`window` and `since` both name the start of the window: give one of them")
    if at is not None:
        asked = Period(asked.start, Period.between(None, at, view.span.end).end)
    end = view.span.end if asked.end == whole.end else asked.end
    if asked.start != whole.start:
        return Period(asked.start, max(end, asked.start))
    if window is not None:
        return Period(max(end - hours_in(window), 0), end)
    fitting = [hours for hours in _WINDOWS if 3 * hours <= end - view.span.start] or [1]
    choices = [Period(max(end - hours, 0), end) for hours in fitting]
    return next((one for one in choices if view.within(one).total(True) >= _POSTS_IN_WINDOW), choices[-1])


def _echoes(window: Period, baseline: Period) -> list[Period]:
    """The same hours one and two weeks earlier or, where the baseline is too short for that, days."""
    for lag in (WEEK, DAY):
        if window.hours < lag and 2 * lag <= baseline.hours:
            return [window.moved(-lag, -lag), window.moved(-2 * lag, -2 * lag)]
    return []


def _is_jump(now: Snapshot, baseline: Period, ratio: float) -> bool:
    """Quiet nights and Sundays are no jump: the volume must be as unlike that of the same hours before."""
    total = now.total(True)
    ratios = [total / max(now.within(echo).total(True), 1) for echo in _echoes(now.period, baseline)]
    return min(ratio, *ratios, np.inf) >= _VOLUME_JUMP or max(ratio, *ratios, 0) <= 1 / _VOLUME_JUMP


def _bursts(count: Count, window: Period, baseline: Period) -> tuple[Array, Array, Array]:
    """The counts in the window, the expected counts and the scores."""
    (counts, total), (usual, usual_total) = count(window), count(baseline)
    if echoes := [count(echo) for echo in _echoes(window, baseline)]:
        habit = np.minimum(*(earlier / max(out_of, 1) for earlier, out_of in echoes))
        usual = np.maximum(usual, habit * usual_total)
    return counts, usual * total / max(usual_total, 1), bursts.burst_scores(counts, total, usual, usual_total)


def _yearly(count: Count, window: Period) -> Array:
    """Which burst a year earlier, give or take a week for feasts that move, against the months around."""
    if window.hours > YEAR // 4:
        return count(Period(0, 0))[0] > 0
    season = window.moved(-YEAR - WEEK, -YEAR + WEEK)
    counts, total = count(season)
    sides = [
        count(Period(max(season.start - YEAR // 4, 0), season.start)),
        count(Period(season.end, season.end + YEAR // 4)),
    ]
    seasonal = [bursts.burst_scores(counts, total, *side) > 0 for side in sides if side[1]]
    return np.logical_and.reduce(seasonal) if seasonal else counts < 0


def _hashtag_bursts(now: Snapshot, baseline: Period) -> dict[int, Burst]:
    """By id, strongest first."""
    current = now.counts(with_reposts=True)
    ids = current.keys[(current.values >= bursts.LEAST_POSTS) & now.audible(current.keys)]

    def count(period: Period) -> tuple[Array, int]:
        view = now.within(period)
        return view.counts(ids, with_reposts=True).at(ids), view.total(True)

    counts, expected, scores = _bursts(count, now.period, baseline)
    top = best(scores, _MOST_BURSTS)
    ids = ids[top]
    names = now.names(ids)
    found = _listed(
        [names[i] for i in ids.tolist()], counts[top], expected[top], scores[top], _yearly(count, now.period)
    )
    return dict(zip(ids.tolist(), found, strict=True))


def _concept_bursts(now: Snapshot, baseline: Period) -> list[Burst]:
    """From an even sample of each period's posts, scaled to all of them."""
    read: dict[Period, tuple[Counter[str], int]] = {}

    def tally(period: Period) -> tuple[Counter[str], int]:
        if period not in read:
            found = posts.concepts(now.connection, now.within(period).sample(_POSTS_FOR_CONCEPTS))
            read[period] = Counter(chain.from_iterable(found)), len(found)
        return read[period]

    def count(period: Period) -> tuple[Array, int]:
        counts, total = tally(period)
        return np.array([counts[name] for name in names], np.float64), total

    current, sampled = tally(now.period)
    names = sorted(name for name, uses in current.items() if uses >= bursts.LEAST_POSTS)
    counts, expected, scores = _bursts(count, now.period, baseline)
    top, scale = best(scores, _MOST_BURSTS), now.total() / max(sampled, 1)
    names = [names[place] for place in top]
    return _listed(names, counts[top] * scale, expected[top] * scale, scores[top], _yearly(count, now.period))


def _listed(
    names: Sequence[str], counts: Array, expected: Array, scores: Array, yearly: Array
) -> list[Burst]:
    columns = (counts.round().astype(int), expected.round(1), scores.round(2), yearly)
    return list(map(Burst, names, *(column.tolist() for column in columns)))


def _stories(now: Snapshot, hashtags: dict[int, Burst], concepts: list[Burst], k: int) -> list[Story]:
    if not hashtags:
        return []
    ever = now.within(Period())  # a hashtag may burst through reposts of older posts alone
    own = [now.numbers([i], _POSTS_A_BURST) or ever.numbers([i], _POSTS_A_BURST) for i in hashtags]
    sample, ids = now.read(sorted(set(chain.from_iterable(own)))), np.array(list(hashtags))
    features = Features.of(sample)
    usual = now.usual(features)
    found = list(hashtags.values())
    groups = bursts.stories([one.name for one in found], features.members(ids), features.profiles(ids, usual))
    scores = np.array([np.linalg.norm([found[row].score for row in group]) for group in groups])
    stories = []
    for place in best(scores, k):
        told = distinct(sample.take(holding(sample.hashtags, ids[groups[place]]).nonzero()[0]))
        members = [found[row] for row in groups[place]]
        words, about = _words(now, told), _concepts_of(now, told, concepts)
        stories.append(Story(round(float(scores[place]), 2), members, about, words, members[0].yearly))
    return stories


def _words(now: Snapshot, told: PostIds) -> list[str]:
    words, scores, _ = telling_words(now, told)
    top = words[best(scores, _SHOWN)].tolist()
    return list(map(now.readable(top, told).__getitem__, top))


def _concepts_of(now: Snapshot, told: PostIds, concepts: list[Burst]) -> list[Burst]:
    """The bursting concepts that a fifth of the story's posts have, at more than the window's rate."""
    counts = Counter(chain.from_iterable(posts.concepts(now.connection, told.numbers.tolist())))
    total = max(now.total(), 1)
    return [one for one in concepts if counts[one.name] / len(told) >= max(0.2, one.posts / total)][:_SHOWN]

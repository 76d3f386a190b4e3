"""Change of meaning, computed from the posts of each period: the cumulative counts would hide it."""

from collections.abc import Sequence

import numpy as np

from ...model.analytics.change import LEAST_POSTS, Shift, shift
from ...model.analytics.periods import Moment, Period
from ...model.analytics.profiles import Features, best, distinct, keyness, unit_rows, with_values
from ...model.errors import TagtideError
from ...model.posts import PostIds
from ...state.queries import volume
from .neighbors import period_neighbors
from .results import Change, Comparison, HashtagCount, HashtagMatch, Meaning, Movers
from .snapshot import Snapshot
from .words import related_words

_POSTS_A_PERIOD = 150
"""The same ceiling for every hashtag keeps sheer volume from deciding the order."""

_MOST_TESTED = 5000
_TESTED_AT_ONCE = 250
_LEAST_NEW_POSTS = 3
_WORDS = 6


def compare(view: Snapshot, typed: str, before: Moment | None, after: Moment | None, k: int) -> Comparison:
    hashtag = view.find(typed)
    if before is None and after is None:
        views = [view.within(period) for period in _halves(view, hashtag)]
        labels = [str(one.period) if one.period.hours else "" for one in views]
    elif before is None or after is None:
        raise TagtideError("name two periods to compare, such as 2019 and 2021, or neither")
    else:
        views, labels = _views(view, before, after), [str(before), str(after)]
    meanings = [_meaning(one, hashtag, label, k) for one, label in zip(views, labels, strict=True)]
    changes = _changes(views, _shifts(views, [hashtag]))
    return Comparison(view.name(hashtag), meanings[0], meanings[1], changes[0] if changes else None)


def movers(view: Snapshot, before: Moment, after: Moment, k: int) -> Movers:
    views = _views(view, before, after)
    earlier, later = (one.counts() for one in views)
    for counts, one, label in zip((earlier, later), views, (before, after), strict=True):
        if not len(counts) and not one.total():
            held = f"its posts are from {view.span}" if view.span.hours else "it is empty"
            raise TagtideError(f"the store has no posts from {label}: {held}")
    later = later[view.audible(later.keys)]
    support = np.minimum(earlier.at(later.keys), later.values)
    candidates = later.keys[best(support * (support >= LEAST_POSTS), _MOST_TESTED)].tolist()
    shifts: dict[int, Shift] = {}
    for start in range(0, len(candidates), _TESTED_AT_ONCE):
        shifts |= _shifts(views, candidates[start : start + _TESTED_AT_ONCE])
    moved = sorted((item for item in shifts.items() if item[1].moved), key=lambda item: -item[1].z)
    new = later[best(later.values * (support == 0) * (later.values >= _LEAST_NEW_POSTS), k)]
    names = view.names(new.keys)
    listed = [HashtagCount(names[i], n) for i, n in zip(new.keys.tolist(), new.values.tolist(), strict=True)]
    return Movers(str(before), str(after), len(shifts), len(moved), _changes(views, dict(moved[:k])), listed)


def _views(view: Snapshot, before: Moment, after: Moment) -> list[Snapshot]:
    first, second = (Period.named(name, view.span.end) for name in (before, after))
    if (first & second).hours:
        raise TagtideError(f"the periods {before} and {after} overlap: compare two that do not")
    return [view.within(first), view.within(second)]


def _halves(view: Snapshot, hashtag: int) -> list[Period]:
    """Cut at the hour that leaves them most nearly equal in posts."""
    hours, counts, _ = map(np.array, volume.hourly(view.connection, view.spellings([hashtag]), view.period))
    order = hours.argsort()
    hours, so_far = hours[order].tolist(), counts[order].cumsum()
    cut = hours[int(np.abs(2 * so_far - so_far[-1]).argmin())] + 1
    return [Period(hours[0], cut), Period(cut, hours[-1] + 1)]


def _meaning(view: Snapshot, hashtag: int, label: str, k: int) -> Meaning:
    near = period_neighbors(view, hashtag)[:k]
    ids = np.array([other for other, _ in near], np.int64)
    names, counts = view.names(ids), view.counts(ids).at(ids).tolist()
    return Meaning(
        label,
        int(view.counts([hashtag]).values.sum()),
        [found.word for found in related_words(view, hashtag, k)],
        [HashtagMatch(names[i], score, count) for (i, score), count in zip(near, counts, strict=True)],
    )


def _samples(views: Sequence[Snapshot], hashtag: int) -> list[PostIds]:
    return [distinct(view.tagged(hashtag, _POSTS_A_PERIOD)) for view in views]


def _shifts(views: Sequence[Snapshot], hashtags: Sequence[int]) -> dict[int, Shift]:
    """Those of the hashtags that have enough distinct posts in both periods."""
    samples = {hashtag: _samples(views, hashtag) for hashtag in hashtags}
    samples = {hashtag: both for hashtag, both in samples.items() if min(map(len, both)) >= LEAST_POSTS}
    features = Features.of(PostIds.concatenate([one for both in samples.values() for one in both]))
    rows, start, shifts = features.weighted(views[0].usual(features)), 0, {}
    for hashtag, (earlier, later) in samples.items():
        own = rows[start : (start := start + len(earlier) + len(later))]
        others = own.indices != features.columns([hashtag])[0]
        shifts[hashtag] = shift(unit_rows(with_values(own, own.data * others)), len(earlier))
    return shifts


def _changes(views: Sequence[Snapshot], shifts: dict[int, Shift]) -> list[Change]:
    changes = []
    for hashtag, found in shifts.items():
        # The test's small samples would show chance differences in common words as lost and gained.
        earlier, later = (distinct(view.tagged(hashtag)) for view in views)
        both = PostIds.concatenate([earlier, later])
        features, is_later = Features.of(both), np.arange(len(both)) >= len(earlier)
        old, new = features.counts(~is_later), features.counts(is_later)
        lost, gained = (
            features.words[best(scores[: len(features.words)], _WORDS)].tolist()
            for scores in (
                keyness(old / len(earlier), (new + 1) / (len(later) + 1)) * (old > 1),
                keyness(new / len(later), (old + 1) / (len(earlier) + 1)) * (new > 1),
            )
        )
        spelled = views[0].readable(lost + gained, both)
        before, after = (int(view.counts([hashtag]).values.sum()) for view in views)
        changes.append(
            Change(
                views[0].name(hashtag),
                round(found.change, 4),
                round(found.z, 2),
                found.moved,
                before,
                after,
                [spelled[word] for word in lost],
                [spelled[word] for word in gained],
            )
        )
    return changes

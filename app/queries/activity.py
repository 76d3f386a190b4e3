"""How much a hashtag is used, when, and by how many."""

from typing import get_args

import numpy as np

from ...model.analytics.periods import DAY, WEEK, YEAR, Period, time_of
from ...model.errors import TagtideError
from ...model.ragged import Array
from ...state.queries import names, volume
from .neighbors import together
from .results import Overview, Step, Volume, VolumePoint
from .search import counted
from .snapshot import Snapshot

MAX_POINTS = 20_000

_STEP_HOURS: dict[Step, int] = {"hour": 1, "day": DAY, "week": WEEK, "month": 30 * DAY, "year": YEAR}
_DEFAULT_POINTS = 240
_COMPANIONS = 10


def overview(view: Snapshot, typed: str) -> Overview:
    hashtag = view.find(typed)
    name = view.name(hashtag)
    hours, posts, reposts = _hourly(view, hashtag)
    return Overview(
        hashtag=name,
        spelling=names.commonest_spelling(view.connection, [hashtag]) or name,
        posts=int(posts.sum()),
        reposts=int(reposts.sum()),
        first_seen=time_of(int(hours.min())) if len(hours) else None,
        last_seen=time_of(int(hours.max())) if len(hours) else None,
        campaign=view.campaign(view.tagged(hashtag)),
        used_with=counted(view, together(view, hashtag), _COMPANIONS),
        merged=view.rules.spellings(name)[1:],
        muted=view.rules.shown(name) is None,
    )


def volume_over_time(view: Snapshot, typed: str | None, step: Step | None) -> Volume:
    if step is not None and step not in _STEP_HOURS:
        raise TagtideError(f"there is no step {step!r}: choose from {', '.join(get_args(Step))}")
    hashtag = volume.STREAM if typed is None else view.find(typed)
    name = None if typed is None else view.name(hashtag)
    period = view.period & view.span
    if view.period.start == Period().start:
        period &= Period(volume.span(view.connection, view.spellings([hashtag]), view.period).start)
    step = step or _fitting_step(period)
    if period.hours > MAX_POINTS * _STEP_HOURS[step]:
        raise TagtideError(
            f"{period} has over {MAX_POINTS:,} {step}s: choose a longer step or a shorter period"
        )
    if not period.hours:
        return Volume(name, step, [])
    starts = np.unique(_step_starts(np.arange(period.start, period.end), step))

    def summed(of: int, during: Period) -> list[Array]:
        hours, *columns = _hourly(view.within(during), of)
        places = starts.searchsorted(hours, "right") - 1
        return [np.bincount(places, column, len(starts)).astype(np.int64) for column in columns]

    posts, reposts = summed(hashtag, period)
    everything = sum(summed(volume.STREAM, view.period & Period(int(starts[0]))))
    shares = ((posts + reposts) / np.maximum(everything, 1)).round(8)
    columns = (posts.tolist(), reposts.tolist(), shares.tolist())
    return Volume(name, step, list(map(VolumePoint, map(time_of, starts.tolist()), *columns)))


def _fitting_step(period: Period) -> Step:
    for step, hours in _STEP_HOURS.items():
        if period.hours <= hours * _DEFAULT_POINTS:
            return step
    return "year"


def _hourly(view: Snapshot, hashtag: int) -> Array:
    """The rows hour, posts and reposts. An hour may come again, with a correction for merged spellings."""
    spellings = view.spellings([hashtag])
    table = np.array(volume.hourly(view.connection, spellings, view.period), np.int64)
    if len(spellings) > 1 and (twice := volume.counted_twice(view.connection, spellings, view.period)):
        return np.hstack([table, (np.array(twice) * [1, -1, -1]).T])
    return table


def _step_starts(hours: Array, step: Step) -> Array:
    if step == "week":
        return hours - (hours + 3 * DAY) % WEEK  # 1970 began on a Thursday, and weeks begin on Mondays
    unit = {"hour": "h", "day": "D", "month": "M", "year": "Y"}[step]
    return hours.astype("M8[h]").astype(f"M8[{unit}]").astype("M8[h]").astype(np.int64)

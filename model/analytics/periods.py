"""Stretches of time as users name them. A period is made of whole hours, as the stored volume is."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ..errors import TagtideError

Moment = str | datetime | date | int
"""A year, month, day or ISO time, or a duration such as `7d` that counts back from the newest post."""

HOUR = 3600
DAY = 24
WEEK = 7 * DAY
YEAR = 365 * DAY

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_END_OF_TIME = 8000 * YEAR
_UNITS = {"h": 1, "d": DAY, "w": WEEK, "y": YEAR}
_DURATION = re.compile(r"([0-9]{1,6}) ?([hdwy])")
_CALENDAR = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")


@dataclass(frozen=True, slots=True)
class Period:
    """The hours since 1970 from `start` up to, and not including, `end`."""

    start: int = 0
    end: int = _END_OF_TIME

    @classmethod
    def between(cls, since: Moment | None, until: Moment | None, newest: int) -> "Period":
        """A year, month or day named as `until` is included. `newest` is the end of the newest post's hour.

        >>> str(Period.between("2020-03-08", "2020-03-14", 0)), Period.between("2d", None, 100).start
        ('2020-03-08..2020-03-14', 52)
        """
        start = 0 if since is None else _extent(since, newest)[0]
        end = _END_OF_TIME if until is None else _extent(until, newest)[1]
        if since is not None and until is not None and start >= end:
            raise TagtideError(f"the period from {since} until {until} is empty: put the earlier time first")
        return cls(*(min(max(hour, 0), _END_OF_TIME) for hour in (start, end)))

    @classmethod
    def named(cls, name: Moment, newest: int) -> "Period":
        """`2019`, `2020-03`, `7d` for the last seven days, or `FIRST..LAST` with either end left open."""
        if isinstance(name, str) and ".." in name:
            since, _, until = name.partition("..")
            return cls.between(since or None, until or None, newest)
        return cls.between(name, None if _DURATION.fullmatch(str(name)) else name, newest)

    @property
    def hours(self) -> int:
        return max(self.end - self.start, 0)

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.end == _END_OF_TIME

    def moved(self, start: int, end: int) -> "Period":
        """With so many hours added to each end."""
        return Period(max(self.start + start, 0), max(self.end + end, 0))

    def __and__(self, other: "Period") -> "Period":
        return Period(max(self.start, other.start), min(self.end, other.end))

    def __str__(self) -> str:
        if self.start % DAY or self.end % DAY:
            return f"{time_of(self.start):%Y-%m-%dT%H:%M}..{time_of(self.end):%Y-%m-%dT%H:%M}"
        return f"{time_of(self.start):%Y-%m-%d}..{time_of(self.end - 1):%Y-%m-%d}"


def time_of(hour: int) -> datetime:
    return _EPOCH + timedelta(hours=hour)


def hours_in(duration: str | timedelta) -> int:
    """`6h`, `7d`, `2w` or `1y`."""
    if isinstance(duration, timedelta):
        hours = math.ceil(duration.total_seconds() / HOUR)
    else:
        match = _DURATION.fullmatch(duration.strip().lower())
        hours = int(match[1]) * _UNITS[match[2]] if match else 0
    if hours < 1:
        raise TagtideError(
            f"{str(duration)!r} is not a length of time of an hour or more: write 6h, 7d, 2w or 1y"
        )
    return min(hours, _END_OF_TIME)


def _extent(moment: Moment, newest: int) -> tuple[int, int]:
    """The first hour that the moment touches, and the hour after the last."""
    text = moment.isoformat() if isinstance(moment, date) else str(moment).strip()
    if _DURATION.fullmatch(text.lower()):
        hour = newest - hours_in(text)
        return hour, hour
    try:
        first, last = _times(text)
    except (ValueError, OverflowError):
        raise TagtideError(
            f"{text[:40]!r} is not a time: write 2020, 2020-03, 2020-03-08, 2020-03-08T14:00"
            " or, counting back from the newest post, 7d"
        ) from None
    return math.floor(first.timestamp() / HOUR), math.ceil(last.timestamp() / HOUR)


def _times(text: str) -> tuple[datetime, datetime]:
    if match := _CALENDAR.fullmatch(text):
        year, month, day = int(match[1]), int(match[2] or 1), int(match[3] or 1)
        first = datetime(year, month, day, tzinfo=UTC)
        if match[3]:
            return first, first + timedelta(days=1)
        return first, (first + timedelta(days=31 if match[2] else 366)).replace(day=1)
    if _CALENDAR.match(text) is None or text[4:5] != "-":
        raise ValueError(text)
    exact = datetime.fromisoformat(text)
    exact = exact if exact.tzinfo else exact.replace(tzinfo=UTC)
    return exact, exact

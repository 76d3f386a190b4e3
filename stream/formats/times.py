"""Reads the times that APIs, databases and spreadsheets write, as seconds since 1970."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser as dateutil

from ...model.errors import TagtideError
from .limits import Unreadable
from .options import DateOrder
from .values import MISSING

_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEAR_10000 = 253_402_300_800
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([AaPp]\.?[Mm]\b\.?)?\s*"
    r"((?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?\b|[A-Z]{1,5}\b)?"
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_ZONES_BY_HOUR = {
    0: "Z UT UTC GMT WET", 1: "BST CET WEST", 2: "CEST EET", 3: "EEST MSK", 9: "JST KST", 10: "AEST",
    11: "AEDT", 12: "NZST", 13: "NZDT", -4: "EDT", -5: "EST CDT", -6: "CST MDT", -7: "MST PDT", -8: "PST",
}  # fmt: skip
_ZONE_HOURS = {name: hours for hours, names in _ZONES_BY_HOUR.items() for name in names.split()}
_MAX_KNOWN_CLOCKS = 100_000
_known_clocks: dict[str, tuple[float, bool]] = {}


class Times:
    """Never guesses whether 01/02/2024 is in January: it takes `order`, or refuses the value."""

    def __init__(self, order: DateOrder | None = None, zone: str = "UTC") -> None:
        self.order = order
        self.shown: DateOrder | None = None
        """The order of the latest date that could be read in only one way."""
        self.doubt: str | None = None
        """The reason given for the first date that was refused for want of an order."""
        try:
            self._zone = None if zone.upper() == "UTC" else ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise TagtideError(f"--timezone {zone!r} is unknown: name one such as Europe/Berlin") from None

    def read(self, value: Any) -> float | None:
        try:
            if type(value) is str:
                if value[4:5] != "-":
                    return self._spelled(value)
                try:
                    moment = datetime.fromisoformat(value)
                except ValueError:
                    return self._spelled(value)
                return moment.timestamp() if moment.tzinfo else self._local(moment)
            if type(value) in (int, float):
                return _from_epoch(value)
            if type(value) is dict and len(value) == 1:  # as MongoDB exports it: {"$date": ...}
                return self.read(value.get("$date") or value["$numberLong"])
            if value is None or type(value) is bool:  # as in "published": true
                return None
        except (ValueError, ArithmeticError, KeyError):
            pass
        raise Unreadable(
            f"{str(value)[:60]!r} is not a time that can be read: name another field with --time-field,"
            " or none with --time-field ''"
        )

    def _local(self, moment: datetime) -> float:
        if self._zone is None:
            return (moment - _EPOCH).total_seconds()
        return moment.replace(tzinfo=self._zone).timestamp()

    def _spelled(self, value: str) -> float | None:
        """Reads the date and the clock apart: each repeats far more often than the whole, and is cached."""
        date, _, rest = value.partition(" ")
        if len(date) < 40 and (known := _known_clocks.get(rest)):
            return self._at(date, *known)
        value = value.strip()
        if value in MISSING:
            return None
        if len(value) > 80:
            raise ValueError(value)
        clock = _CLOCK.search(value) if ":" in value else None
        if clock is None:
            return self._without_clock(value)
        return self._at(value[: clock.start()] + value[clock.end() :], *_clock(clock))

    def _at(self, date: str, seconds: float, has_zone: bool) -> float:
        time = self._day(date) + seconds
        return time if has_zone or self._zone is None else self._local(_EPOCH + timedelta(0, time))

    def _without_clock(self, value: str) -> float:
        try:
            number = float(value.replace(",", "."))
        except ValueError:
            return self._local(_EPOCH + timedelta(0, self._day(value)))
        if 20_000 < number < 80_000:  # a spreadsheet's count of days
            return self._local(_SPREADSHEET_EPOCH + timedelta(0, round(number * 86_400)))
        if value.isdigit() and len(value) in (8, 14) and value.startswith(("19", "20")):
            return self._local(dateutil.parse(value))
        if abs(number) < 1e8:  # a year or an hour, rather than a moment before 1973
            raise ValueError(value)
        return _from_epoch(number)

    def _day(self, date: str) -> float:
        day_first, month_first = _readings(date)
        if day_first == month_first and day_first is not None:
            return day_first
        if day_first is None or month_first is None:
            day = month_first if day_first is None else day_first
            order: DateOrder = "month-first" if day_first is None else "day-first"
            if day is None or self.order not in (None, order):
                raise ValueError(date)
            self.shown = order
            return day
        if self.order is None:
            reason = f"the date {date.strip()!r} has two readings: give --date-order day-first or month-first"
            self.doubt = self.doubt or reason
            raise Unreadable(reason)
        return day_first if self.order == "day-first" else month_first


@lru_cache(maxsize=8192)
def _readings(date: str) -> tuple[float | None, float | None]:
    """The start of a day, read day first and read month first; None where there is no such day."""
    date = date.strip(" ,-·").removesuffix("T")
    numeric = _NUMERIC_DATE.fullmatch(date)
    if numeric is None:
        day = _midnight(date)
        return day, day
    first, separator, second, year = numeric.groups()
    year = year if len(year) == 4 else f"20{year}"
    day_first = _midnight(f"{year}-{second}-{first}") if int(second) <= 12 else None
    if separator == "." and day_first is not None:
        return day_first, day_first
    return day_first, _midnight(f"{year}-{first}-{second}") if int(first) <= 12 else None


def _midnight(date: str) -> float | None:
    try:
        one, other = (
            dateutil.parse(date, default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    # dateutil fills in whatever is missing, so a whole date is one that no default changes.
    return one.replace(tzinfo=UTC).timestamp() if one == other else None


def _clock(clock: re.Match[str]) -> tuple[float, bool]:
    """The seconds since midnight, and whether they are in UTC because a zone was given."""
    hour, minute, second, half, zone = clock.groups()
    if int(hour) > 24 or minute > "59":
        raise ValueError(clock[0])
    hours = int(hour) % 12 + 12 * (half[0] in "Pp") if half else int(hour)
    seconds = hours * 3600 + int(minute) * 60 + (float(second.replace(",", ".")) if second else 0.0)
    known = seconds - (_offset(zone) if zone else 0), bool(zone)
    if len(_known_clocks) < _MAX_KNOWN_CLOCKS:
        _known_clocks[clock[0]] = known
    return known


@lru_cache(maxsize=256)
def _offset(zone: str) -> int:
    match = _OFFSET.fullmatch(zone)
    if match is None:
        return _ZONE_HOURS[zone] * 3600
    return (int(match[2]) * 3600 + int(match[3] or 0) * 60) * (-1 if match[1] == "-" else 1)


def _from_epoch(number: float) -> float:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by their size."""
    for unit in (1, 1e3, 1e6, 1e9):
        if abs(number) < _YEAR_10000 * unit:
            return number / unit
    raise ValueError(number)

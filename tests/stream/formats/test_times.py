from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.reading import replay, saved
from tagtide.model.errors import TagtideError
from tagtide.stream.formats.limits import Unreadable
from tagtide.stream.formats.times import Times

TIME = datetime(2024, 1, 18, 17, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "value",
    [
        *("2024-01-18T17:30:00Z", "2024-01-18 18:30:00+01:00", "2024-01-18 17:30", " 2024-01-18T17:30:00 "),
        *("2024-01-18 17:30:00 UTC", "2024-01-18 12:30:00 EST", "2024/1/18 17:30", "20240118173000"),
        *("Thu Jan 18 17:30:00 +0000 2024", "Thu, 18 Jan 2024 17:30:00 GMT", "Thu Jan 18 09:30:00 PST 2024"),
        *("1/18/2024 5:30 PM", "18/01/24 17:30", "18.01.2024 17:30:00", "18-Jan-2024 17:30"),
        *("January 18, 2024 at 5:30 p.m.", "5:30 PM · Jan 18, 2024", "45309.729166667", "1705599000"),
        *(1705599000, 1705599000_000, 1705599000_000_000, 1705599000_000_000_000, 1705599000.0),
        {"$date": {"$numberLong": "1705599000000"}},
    ],
)
def test_one_moment_in_many_spellings(value):
    assert [Times().read(value), Times().read(value)] == [TIME, TIME]


@pytest.mark.parametrize("value", [None, True, "", "NA", "NaT", "null"])
def test_no_time(value):
    assert Times().read(value) is None


@pytest.mark.parametrize(
    "value",
    ["soon", "17:30", "Jan 18", "2024", "31/31/2024", "2024-01-18 17:30 IST", "inf", [], 10**400],
)
def test_what_is_not_a_whole_time_is_refused(value):
    with pytest.raises(Unreadable, match="--time-field"):
        Times().read(value)


def test_the_zone_applies_only_where_none_is_stated():
    read = Times(zone="Europe/Berlin").read
    assert {read("2024-01-18 18:30"), read("18.1.2024 18:30"), read("18.1.2024 17:30 UTC")} == {TIME}


@given(st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)).map(lambda time: time.replace(microsecond=0)))
def test_any_moment_is_read_back(moment):
    expected = moment.replace(tzinfo=UTC).timestamp()
    assert Times().read(f"{moment:%a %b %d %H:%M:%S +0000 %Y}") == expected
    assert Times("month-first").read(f"{moment:%m/%d/%y %I:%M:%S %p}") == expected
    assert Times("day-first").read(f"{moment:%d/%m/%Y %H:%M:%S}") == expected


@pytest.mark.parametrize(("last", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_a_date_far_below_settles_the_order(tmp_path, last, month):
    table = "date,text\n" + f"01/02/2024,{'a' * 300}\n" * 1500 + f"{last},b"
    records = replay(saved(tmp_path, "a.csv", table))
    assert {datetime.fromtimestamp(post.created_at, UTC).month for post in records[:-1]} == {month}
    assert records[-1].created_at == datetime(2024, 2, 13, tzinfo=UTC).timestamp()


def test_a_file_that_never_settles_the_order_names_the_line_the_value_and_the_option(tmp_path):
    path = saved(tmp_path, "a.csv", "date,text\n03/03/2024,a\n01/02/2024,b\n")
    with pytest.raises(TagtideError, match=r"a\.csv:3.*01/02/2024.*--date-order"):
        replay(path)
    assert replay(path, date_order="day-first")[1].created_at == datetime(2024, 2, 1, tzinfo=UTC).timestamp()

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import power_divergence

from tagtide import TagtideError
from tagtide.model.analytics.bursts import burst_scores, stories, surprise
from tagtide.model.analytics.change import shift
from tagtide.model.analytics.layout import layout
from tagtide.model.analytics.periods import Period, hours_in, time_of
from tagtide.model.analytics.profiles import unit_rows
from tagtide.model.analytics.spelling import skeleton

NEWEST = int(datetime(2022, 5, 1, tzinfo=UTC).timestamp()) // 3600


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        (2020, "2020-01-01..2020-12-31"),
        ("2019", "2019-01-01..2019-12-31"),
        ("2020-02", "2020-02-01..2020-02-29"),
        ("2020-12..2021-1", "2020-12-01..2021-01-31"),
        (date(2020, 3, 8), "2020-03-08..2020-03-08"),
        ("2020-03-08T10:30+02:00..2020-03-08 11:01", "2020-03-08T08:00..2020-03-08T12:00"),
        ("2w..1w", "2022-04-17..2022-04-23"),
        ("..1970-01-02", "1970-01-01..1970-01-02"),
    ],
)
def test_periods(name, meant):
    period = Period.named(name, NEWEST)
    assert str(period) == meant and Period.named(meant, NEWEST) == period


@pytest.mark.parametrize(
    "name", ["yesterday", "2020-13", "03/08/2020", "20200308", "2021..2019", "0h", "0000"]
)
def test_what_is_no_period_is_refused(name):
    with pytest.raises(TagtideError):
        Period.named(name, NEWEST)


@given(st.one_of(st.text("0123456789-T:.+Zdy", max_size=22), st.datetimes(), st.dates(), st.integers()))
def test_any_period_is_refused_or_can_be_shown(name):
    try:
        period = Period.named(name, NEWEST)
    except TagtideError:
        return
    assert time_of(period.start) <= time_of(period.end)


def test_lengths_of_time():
    assert [hours_in(length) for length in ("6h", "7D", "2w", timedelta(minutes=90))] == [6, 168, 336, 2]
    with pytest.raises(TagtideError, match="an hour or more"):
        hours_in("15m")


def test_surprise_is_the_root_of_the_g_statistic():
    g = power_divergence([30, 20], [10, 40], lambda_="log-likelihood").statistic
    assert surprise(np.array([30, 0]), 1000, np.array([20, 0]), 4000) == pytest.approx([g**0.5, 0], abs=1e-4)


def test_chance_seldom_bursts():
    random = np.random.default_rng(0)
    rates = random.pareto(1.0, 20_000) + 1
    assert (burst_scores(random.poisson(rates), 1e6, random.poisson(4 * rates), 4e6) > 0).sum() < 10


def test_a_rare_hashtag_does_not_outrank_a_real_change():
    random = np.random.default_rng(0)

    def posts(count, first_word):
        words = np.zeros((count, 600))
        words[np.arange(count)[:, None], first_word + random.integers(300, size=(count, 6))] = 1
        return words

    def plain(one, other):
        one, other = one.sum(axis=0), other.sum(axis=0)
        return 1 - one @ other / np.linalg.norm(one) / np.linalg.norm(other)

    def corrected(one, other):
        return shift(unit_rows(csr_array(np.vstack([one, other]))), len(one))

    steady, moved = [(posts(10, 0), posts(10, 0)) for _ in range(100)], (posts(150, 0), posts(150, 100))
    assert min(plain(*pair) for pair in steady) > plain(*moved)
    assert corrected(*moved).moved and not any(corrected(*pair).moved for pair in steady)


def test_the_layout_keeps_clusters_apart():
    random = np.random.default_rng(0)
    labels = np.arange(300) % 10
    vectors = random.normal(size=(10, 32))[labels] + random.normal(size=(300, 32)) * 0.7
    points = layout(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(300)
    assert (labels[distances.argmin(axis=1)] == labels).mean() > 0.97
    for count in range(5):
        same = layout(np.full((count, 4), 0.5))
        assert same.shape == (count, 2) and ((same >= 0) & (same <= 1)).all()


def test_what_counts_as_another_spelling():
    assert len({skeleton(name) for name in ("covid19", "covid_19", "covidー19")}) == 1
    for one, other in (
        ("euro2020", "euro2024"),
        ("news", "new"),
        ("class", "clas"),
        ("ビール", "ビル"),
        ("が", "か"),
    ):
        assert skeleton(one) != skeleton(other)


def test_spellings_are_one_story_and_alike_names_need_some_likeness_of_posts():
    names = ["covid19", "covid_19", "covid19relief", "covid19aid", "census"]
    profiles = np.eye(5)
    profiles[[2, 4], 0] = 0.15
    assert stories(names, csr_array(np.eye(5)), csr_array(profiles)) == [[0, 1, 2], [3], [4]]

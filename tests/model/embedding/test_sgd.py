import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import embedding_reference as reference
from tagtide.model.embedding.parameters import draw
from tagtide.model.embedding.selection import mark_heaviest
from tagtide.model.embedding.sgd import FIRST_SQUARES, descend, descend_posts
from tagtide.model.ragged import Ragged

STEPS = 200


def problem(dimensions):
    """So few contexts that negatives often repeat each other and the target."""
    random = np.random.default_rng(dimensions)
    edges = random.integers(6, size=(STEPS, 2), dtype=np.int32)
    noise = random.integers(6, size=3 * 50, dtype=np.int32)
    negatives = np.resize(np.roll(noise, -9), (STEPS, 3)).tolist()
    parameters = []
    for _ in range(2):
        parameters += [random.normal(0, 0.2, (6, dimensions)).astype("f"), np.full(6, FIRST_SQUARES, "f")]
    return edges, noise, negatives, parameters, [array.astype(float) for array in parameters]


@pytest.mark.parametrize("dimensions", [3, 37, 128])
def test_descend_equals_its_reference(dimensions):
    edges, noise, negatives, found, expected = problem(dimensions)
    descend(edges, noise, 9, *found)
    reference.descend(edges.tolist(), negatives, *expected)
    for array, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(array, wanted, atol=1e-4)


@pytest.mark.parametrize("dimensions", [3, 128])
def test_descend_posts_equals_its_reference(dimensions):
    edges, noise, negatives, found, expected = problem(dimensions)
    posts = [[1, 2], [], [3, 3, 6], [7], [4, 7, 5, 1], [2]]
    places = np.array([-1, 0, 1, 2, 3, 4, 5, -1], np.int32)
    words = Ragged.from_lists(posts)
    descend_posts(words.offsets, words.values, places, edges, noise, 9, *found)
    rows = [[word - 1 for word in post if word != 7] for post in posts]
    reference.descend_posts(rows, edges.tolist(), negatives, *expected)
    for array, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(array, wanted, atol=1e-4)


WEIGHTS = st.lists(st.lists(st.integers(0, 9), max_size=12), min_size=1, max_size=5)


@given(WEIGHTS, st.floats(0, 50))
def test_every_cell_is_drawn_within_one_of_its_due(rows, quota):
    weights = Ragged.from_lists(rows)
    cells = Ragged(weights.offsets, np.arange(len(weights.values)))
    edges = draw(cells, weights.values, np.full(len(rows), quota), np.random.default_rng(0))
    due = [quota * weight / max(sum(row), 1) for row in rows for weight in row]
    counts = np.bincount(edges[:, 1], minlength=len(due))
    assert (abs(counts - due) < 1).all()
    assert np.array_equal(cells.rows[edges[:, 1]], edges[:, 0])


def test_a_quota_under_one_is_met_on_average():
    cells = Ragged.from_lists([[0]] * 10_000)
    assert 2800 < len(draw(cells, np.ones(10_000), np.full(10_000, 0.3), np.random.default_rng(0))) < 3200


@given(WEIGHTS, st.integers(1, 6))
def test_the_heaviest_are_those_that_sorting_finds(rows, limit):
    weights = Ragged.from_lists(rows)
    keep = np.zeros(len(weights.values), bool)
    mark_heaviest(weights.offsets, weights.values.astype(np.float32), limit, keep)
    for row, kept in zip(rows, weights.split(keep.tolist()), strict=True):
        best = sorted(range(len(row)), key=lambda place: -row[place])[:limit]
        assert np.flatnonzero(kept).tolist() == sorted(place for place in best if row[place])

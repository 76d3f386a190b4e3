"""Trainable vectors, and the drawing of the edges that they are trained on."""

import numpy as np

from ..ragged import Array, Ragged
from ..vectors import unit
from .sgd import FIRST_SQUARES, draw_edges
from .table import Table, locate


def grown(old: Table | None, ids: Array, dimensions: int, random: np.random.Generator | None) -> Table:
    """A writable copy with a row for each of `ids`. New rows are random, or zero without `random`."""
    before = locate(old.ids, ids) if old else np.full(len(ids), -1)
    if old:
        vectors, squares = old["vector"][before], old["squares"][before]
    else:
        vectors, squares = np.empty((len(ids), dimensions), np.float32), np.empty(len(ids), np.float32)
    new = (before < 0).nonzero()[0]
    squares[new] = FIRST_SQUARES
    vectors[new] = (
        (random.random((len(new), dimensions), np.float32) - 0.5) / dimensions**0.5 if random else 0
    )
    return Table(ids, {"vector": vectors, "squares": squares})


def draw(cells: Ragged, weights: Array, quotas: Array, random: np.random.Generator) -> Array:
    """Shuffled (row, column) pairs: about `quotas[i]` from row `i`, in proportion to the weights."""
    edges = np.empty((int(quotas.sum()) + len(quotas), 2), np.int32)
    count = draw_edges(
        cells.offsets.astype(np.int64, copy=False),
        cells.values.astype(np.int32, copy=False),
        weights.astype(np.float32, copy=False),
        quotas.astype(np.float64, copy=False),
        random.random(len(quotas)),
        edges,
    )
    random.shuffle(edges[:count].view(np.int64).ravel())
    return edges[:count]


def draw_places(weights: Array, quota: float, random: np.random.Generator) -> Array:
    """About `quota` shuffled places of `weights`, in proportion to them."""
    row = Ragged.from_lengths([len(weights)], np.arange(len(weights), dtype=np.int32))
    return np.ascontiguousarray(draw(row, weights, np.array([quota]), random)[:, 1])


def centre(vectors: Array) -> Array:
    """The mean, drawn towards zero where rows are few: two rows less their mean are always opposite."""
    return np.ones(len(vectors), np.float32) @ vectors / np.float32(len(vectors) + 10)


def centred(vectors: Array, middle: Array | None = None) -> Array:
    """Unit rows without the direction that all of them share. A zero row stays zero."""
    vectors = unit(vectors)
    blank = ~vectors.any(axis=1)
    vectors -= centre(vectors) if middle is None else middle
    vectors[blank] = 0
    return unit(vectors)

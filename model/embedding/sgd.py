"""The default objective's kernels: drawing edges, and logistic SGD on them with negative sampling."""

import math

import numpy as np

from ..kernel import kernel
from ..ragged import Array

RATE = 0.35
"""A row's step is RATE / (its summed squared gradients) ** 0.25."""

FIRST_SQUARES = 16.0
NEGATIVES = 3


@kernel
def draw_edges(
    offsets: Array, columns: Array, weights: Array, quotas: Array, phases: Array, edges: Array
) -> int:
    """Systematic sampling: row `i` gives `quotas[i]` edges on average, each cell in proportion to its weight.

    Writes (row, column) into `edges` and returns how many. `phases` are uniform in [0, 1).
    """
    count = 0
    for row in range(len(quotas)):
        total = 0.0
        for cell in range(offsets[row], offsets[row + 1]):
            total += weights[cell]
        if total <= 0:
            continue
        scale, due = quotas[row] / total, phases[row]
        for cell in range(offsets[row], offsets[row + 1]):
            due += weights[cell] * scale
            while due >= 1 and count < len(edges):
                edges[count, 0] = row
                edges[count, 1] = columns[cell]
                count += 1
                due -= 1
    return count


@kernel
def descend(
    edges: Array,
    noise: Array,
    place: int,
    vectors: Array,
    squares: Array,
    contexts: Array,
    context_squares: Array,
) -> None:
    """One step an edge on -log σ(v·c) - Σ log σ(-v·c'), with the c' read from `noise` round and round."""
    size = vectors.shape[1]
    change = np.empty(size, np.float32)
    for edge in range(len(edges)):
        source, target = edges[edge, 0], edges[edge, 1]
        change[:] = 0
        square = np.float32(0)
        for draw in range(NEGATIVES + 1):
            context, label = target, np.float32(1)
            if draw:
                context, label = noise[place], np.float32(0)
                place = place + 1 if place + 1 < len(noise) else 0
                if context == target:
                    continue
            dot = np.float32(0)
            for k in range(size):
                dot += vectors[source, k] * contexts[context, k]
            error = label - np.float32(1) / (np.float32(1) + math.exp(-dot))
            square += error * error
            context_squares[context] += error * error
            step = error * np.float32(RATE) / math.sqrt(math.sqrt(context_squares[context]))
            for k in range(size):
                change[k] += error * contexts[context, k]
                contexts[context, k] += step * vectors[source, k]
        squares[source] += square
        step = np.float32(RATE) / math.sqrt(math.sqrt(squares[source]))
        for k in range(size):
            vectors[source, k] += step * change[k]

"""The default objective's kernels: drawing edges, and logistic SGD on them with negative sampling."""

import math
from typing import Any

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
def _rate(squares: Array, row: Any, square: np.float32) -> Any:
    squares[row] += square
    return np.float32(RATE) / np.sqrt(np.sqrt(squares[row]))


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
    """One step an edge on -log σ(v·c) - Σ log σ(-v·c'), for three c' read from `noise` round and round.

    A c' that repeats an earlier context of its step is passed over. The four contexts are written out, since
    one pass over all of them takes half the time of a pass over each.
    """
    zero, one = np.float32(0), np.float32(1)
    for edge in range(len(edges)):
        place = place if place + NEGATIVES <= len(noise) else 0
        source, a, b, c, d = edges[edge, 0], edges[edge, 1], noise[place], noise[place + 1], noise[place + 2]
        place += NEGATIVES
        v, row_a, row_b, row_c, row_d = vectors[source], contexts[a], contexts[b], contexts[c], contexts[d]
        dot_a = dot_b = dot_c = dot_d = zero
        for k in range(len(v)):
            dot_a += v[k] * row_a[k]
            dot_b += v[k] * row_b[k]
            dot_c += v[k] * row_c[k]
            dot_d += v[k] * row_d[k]
        error_a = one / (one + np.exp(dot_a))
        error_b = zero if b == a else -one / (one + np.exp(-dot_b))
        error_c = zero if c in (a, b) else -one / (one + np.exp(-dot_c))
        error_d = zero if d in (a, b, c) else -one / (one + np.exp(-dot_d))
        step_a = error_a * _rate(context_squares, a, error_a * error_a)
        step_b = error_b * _rate(context_squares, b, error_b * error_b)
        step_c = error_c * _rate(context_squares, c, error_c * error_c)
        step_d = error_d * _rate(context_squares, d, error_d * error_d)
        rate = _rate(
            squares, source, error_a * error_a + error_b * error_b + error_c * error_c + error_d * error_d
        )
        for k in range(len(v)):
            old, old_a, old_b, old_c, old_d = v[k], row_a[k], row_b[k], row_c[k], row_d[k]
            v[k] = old + rate * (error_a * old_a + error_b * old_b + error_c * old_c + error_d * old_d)
            row_d[k] = old_d + step_d * old  # backwards, so that a repeat undoes nothing
            row_c[k] = old_c + step_c * old
            row_b[k] = old_b + step_b * old
            row_a[k] = old_a + step_a * old


@kernel
def descend_posts(
    offsets: Array,
    words: Array,
    places: Array,
    edges: Array,
    noise: Array,
    place: int,
    vectors: Array,
    squares: Array,
    contexts: Array,
    context_squares: Array,
) -> None:
    """As `descend`, from posts: a post's vector is the sum of its words' over the root of their number.

    `places` gives each word's row of `vectors`, or -1.
    """
    size = vectors.shape[1]
    post, gradient = np.empty((1, size), np.float32), np.empty(size, np.float32)
    post_squares, pair = np.empty(1, np.float32), np.zeros((1, 2), np.int32)
    for edge in range(len(edges)):
        start, end, count = offsets[edges[edge, 0]], offsets[edges[edge, 0] + 1], 0
        for k in range(size):
            gradient[k] = 0
        for cell in range(start, end):
            row = places[words[cell]]
            if row >= 0:
                count += 1
                word = vectors[row]
                for k in range(size):
                    gradient[k] += word[k]
        if not count:
            continue
        scale = np.float32(1 / math.sqrt(count))
        for k in range(size):
            post[0, k] = gradient[k] = gradient[k] * scale
        # Step the post's vector as if it were a parameter, and read its gradient off the move.
        post_squares[0], pair[0, 1] = FIRST_SQUARES, edges[edge, 1]
        descend(
            pair,
            noise,
            (place + NEGATIVES * edge) % len(noise),
            post,
            post_squares,
            contexts,
            context_squares,
        )
        square = (post_squares[0] - np.float32(FIRST_SQUARES)) * scale * scale
        scale /= _rate(post_squares, np.int32(0), np.float32(0))
        for k in range(size):
            gradient[k] = (post[0, k] - gradient[k]) * scale
        for cell in range(start, end):
            row = places[words[cell]]
            if row >= 0:
                word, rate = vectors[row], _rate(squares, row, square)
                for k in range(size):
                    word[k] += rate * gradient[k]

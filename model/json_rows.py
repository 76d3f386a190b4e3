"""Writes rows of scored names as JSON straight from arrays.

A Python object for each entry would cost more than ranking it did, and would hold the GIL.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from .kernel import kernel
from .ragged import Array, renumbered

_STEPS = 10_000
_LINE_FEED, _COMMA = b"\n,"

_encoder = msgspec.json.Encoder()


class Field(NamedTuple):
    """Entry `i` has the value `values[places[i]]`."""

    values: Sequence[Any]
    places: Array


def score_field(scores: Array) -> Field:
    """Scores from 0 to 1, to four decimals."""
    steps = np.rint(np.nan_to_num(scores.astype(np.float64)).clip(0, 1) * _STEPS).astype(np.int64)
    used, places = renumbered(steps)
    return Field((used / _STEPS).tolist(), places)


def json_rows(brackets: str, entry: str, fields: Sequence[Field], offsets: Array) -> list[str]:
    """Row `i` has the entries `offsets[i]` up to `offsets[i + 1]`. Each `?` of `entry` stands for a field.

    >>> fields = [Field(["a", "b"], np.array([1, 0])), score_field(np.array([0.75, 0.25]))]
    >>> json_rows("{}", "?:?", fields, np.array([0, 2, 2]))
    ['{"b":0.75,"a":0.25}', '{}']
    """
    fixed = entry.split("?")
    lines = ["\n".join([*fixed, ""]).encode(), *(_encoder.encode_lines(field.values) for field in fields)]
    pieces = np.frombuffer(b"".join(lines), np.uint8)
    starts = np.append(0, (pieces == _LINE_FEED).nonzero()[0] + 1)
    chosen, first = np.empty((offsets[-1], len(fields)), np.int32), len(fixed)
    for column, field in enumerate(fields):
        chosen[:, column] = field.places + first
        first += len(field.values)
    text = _join(pieces, starts, chosen, offsets, *brackets.encode())
    return str(text, "utf-8").split("\n")[:-1]


@kernel
def _copy(pieces: Array, starts: Array, piece: int, text: Array, size: int) -> int:
    for at in range(np.uint64(starts[piece]), np.uint64(starts[piece + 1] - 1)):
        text[np.uint64(size)] = pieces[at]
        size += 1
    return size


@kernel
def _join(pieces: Array, starts: Array, chosen: Array, offsets: Array, opening: int, closing: int) -> Any:
    """The first pieces are the fixed text around the fields. Each row ends in a line feed."""
    width = chosen.shape[1]
    room = 3 * len(offsets) + len(chosen) * starts[width + 1]
    for piece in chosen.ravel():
        room += starts[piece + 1] - starts[piece]
    text, size = np.empty(room, np.uint8), 0
    for row in range(len(offsets) - 1):
        text[size] = opening
        size += 1
        for entry in range(offsets[row], offsets[row + 1]):
            if entry > offsets[row]:
                text[size] = _COMMA
                size += 1
            for column in range(width):
                size = _copy(pieces, starts, column, text, size)
                size = _copy(pieces, starts, int(chosen[entry, column]), text, size)
            size = _copy(pieces, starts, width, text, size)
        text[size], text[size + 1] = closing, _LINE_FEED
        size += 2
    return text[:size]

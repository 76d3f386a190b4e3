"""Compresses integer arrays: the narrowest type that fits, bytes shuffled into planes, then zstd.

Each step is one kernel: a merge of many small NumPy calls would keep taking the GIL from ingestion.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
import zstandard

from ..model.cells import Cells
from ..model.kernel import kernel
from ..model.ragged import Array


def encode_arrays(arrays: Sequence[Array]) -> bytes:
    shuffled = (_to_planes(np.ascontiguousarray(array, np.int64)) for array in arrays)
    return msgspec.msgpack.encode([(len(planes), zstandard.compress(planes.data, 1)) for planes in shuffled])


def decode_arrays(data: bytes) -> list[Array]:
    """The arrays that `encode_arrays` was given, as int64."""
    return [
        _from_planes(np.frombuffer(zstandard.decompress(packed), np.uint8).reshape(width, -1))
        for width, packed in msgspec.msgpack.decode(data)
    ]


def encode_cells(cells: Cells) -> bytes:
    """Sorted keys are kept as the steps of their rows and columns, which are small."""
    return encode_arrays([*_to_steps(cells.keys), cells.values])


def decode_cells(data: bytes) -> Cells:
    row_steps, column_steps, values = decode_arrays(data)
    return Cells(_from_steps(row_steps, column_steps), values)


@kernel
def _to_planes(values: Array) -> Array:
    """A row for each byte of the values, the lowest first."""
    reach, width = 0, 1
    for at in range(len(values)):
        reach |= values[at] ^ (values[at] >> 63)
    while width < 8 and reach >> (8 * width - 1):
        width *= 2
    planes = np.empty((width, len(values)), np.uint8)
    for place in range(width):
        for at in range(len(values)):
            planes[place, at] = values[at] >> 8 * place
    return planes


@kernel
def _from_planes(planes: Array) -> Array:
    width, size = planes.shape
    values = np.empty(size, np.int64)
    for at in range(size):
        values[at] = np.int8(planes[width - 1, at])  # the highest byte has the sign
    for place in range(width - 2, -1, -1):
        for at in range(size):
            values[at] = values[at] << 8 | np.int64(planes[place, at])
    return values


@kernel
def _to_steps(keys: Array) -> Array:
    steps, last = np.empty((2, len(keys)), np.int64), 0
    for at in range(len(keys)):
        steps[0, at] = (keys[at] >> 32) - (last >> 32)
        steps[1, at] = (keys[at] & 0xFFFFFFFF) - (last & 0xFFFFFFFF)
        last = keys[at]
    return steps


@kernel
def _from_steps(row_steps: Array, column_steps: Array) -> Array:
    keys, key = np.empty(len(row_steps), np.int64), 0
    for at in range(len(keys)):
        keys[at] = key = key + (row_steps[at] << 32) + column_steps[at]
    return keys

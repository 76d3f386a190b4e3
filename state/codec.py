"""Compresses integer arrays: the narrowest type that fits, bytes shuffled into planes, then zstd."""

from collections.abc import Sequence

import msgspec
import numpy as np
import zstandard

from ..model.cells import Cells
from ..model.ragged import Array


def encode_arrays(arrays: Sequence[Array]) -> bytes:
    parts = []
    for array in arrays:
        reach = max(int(array.max()), -int(array.min()) - 1) if len(array) else 0
        width = next(width for width in (1, 2, 4, 8) if reach < 1 << (8 * width - 1))
        planes = array.astype(f"<i{width}").view(np.uint8).reshape(-1, width).T
        parts.append((width, zstandard.compress(planes.tobytes(), 1)))
    return msgspec.msgpack.encode(parts)


def decode_arrays(data: bytes) -> list[Array]:
    """The arrays that `encode_arrays` was given, as int64."""
    arrays = []
    for width, packed in msgspec.msgpack.decode(data):
        planes = np.frombuffer(zstandard.decompress(packed), np.uint8).reshape(width, -1)
        arrays.append(np.stack(list(planes), axis=1).view(f"<i{width}").ravel().astype(np.int64))
    return arrays


def encode_cells(cells: Cells) -> bytes:
    """Sorted keys are kept as the steps of their rows and columns, which are small."""
    steps = [np.diff(part, prepend=0) for part in (cells.rows, cells.columns)]
    return encode_arrays([*steps, cells.values])


def decode_cells(data: bytes) -> Cells:
    row_steps, column_steps, values = decode_arrays(data)
    return Cells(row_steps.cumsum() << 32 | column_steps.cumsum(), values)

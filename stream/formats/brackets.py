"""The outline of JSON text, found without parsing it."""

import numpy as np

from ...model.ragged import Array

_IS_MARK = bytes(byte in b'"[]{},' for byte in range(256))
_STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int32)


def outline(data: bytes) -> tuple[Array, Array, Array]:
    """Each bracket and comma outside the strings: its offset, its byte, and the depth just after it."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    offsets = np.flatnonzero(np.frombuffer(data.translate(_IS_MARK), np.bool_))
    marks = np.frombuffer(data, np.uint8)[offsets]
    quotes = marks == ord('"')
    outside = np.flatnonzero(~(np.logical_xor.accumulate(quotes) | quotes))
    marks = marks[outside]
    return offsets[outside], marks, _STEP[marks].cumsum()


def nests_deeper(data: bytes, levels: int) -> bool:
    return data.count(b"{") + data.count(b"[") > levels and outline(data)[2].max(initial=0) > levels

"""Numbers the space-separated chunks of texts, so that each distinct chunk is scanned only once."""

import secrets
from collections.abc import Sequence

import numpy as np

from ..kernel import kernel
from ..ragged import Array, Ragged

URL = 0
"""The number of every chunk that is a plain URL. They seldom repeat, so none is remembered."""

_SCHEME = np.frombuffer(b"https://", np.uint8)


class ChunkTable:
    """An open-addressing table over UTF-8 bytes. Chunks are numbered from 1 in the order first seen."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 12, np.int32)  # a chunk's number, or 0 where free
        self._ends = np.zeros(1, np.int64)  # chunk n is _bytes[_ends[n - 1] : _ends[n]]
        self._bytes = np.empty(0, np.uint8)
        self._seed = np.uint64(secrets.randbits(64))  # so that no text can be made to crowd one slot
        self.count = 0

    @property
    def size(self) -> int:
        """The bytes of all chunks."""
        return int(self._ends[self.count])

    def number(self, texts: Sequence[str]) -> tuple[Ragged, list[str]]:
        """Each text as its chunks' numbers, and the chunks that are new."""
        encoded = [text.encode(errors="replace") for text in texts]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        text_ends = np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
        most = (len(data) + len(texts)) // 2 + 1
        self._bytes = _at_least(self._bytes, self.size + len(data) + most)
        self._ends = _at_least(self._ends, self.count + most + 1)
        offsets, numbers = np.zeros(len(texts) + 1, np.int64), np.empty(most, np.int32)
        known = self.size
        self._slots, self.count = _number(
            data, text_ends, self._slots, self._ends, self._bytes, self.count, self._seed, offsets, numbers
        )
        new = self._bytes[known : self.size].tobytes().decode().split(" ")[:-1]
        return Ragged(offsets, numbers[: offsets[-1]]), new


def _at_least(array: Array, size: int) -> Array:
    if len(array) >= size:
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _slot(data: Array, start: int, end: int, seed: np.uint64, size: int) -> int:
    mixed = seed
    for at in range(start, end):
        mixed = (mixed ^ np.uint64(data[at])) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed >> np.uint64(33)) & (size - 1))


@kernel
def _is_url(data: Array, start: int, end: int) -> bool:
    at = start
    for place in range(len(_SCHEME)):
        if at < end and data[at] == _SCHEME[place]:
            at += 1
        elif place != 4:  # the s is optional
            return False
    while at < end and data[at] < 127:
        at += 1
    return at == end


@kernel
def _number(
    data: Array,
    text_ends: Array,
    slots: Array,
    ends: Array,
    kept: Array,
    count: int,
    seed: np.uint64,
    offsets: Array,
    numbers: Array,
) -> tuple[Array, int]:
    """Each kept chunk is followed by a space. Returns the slots, which may have grown, and the count."""
    at = found = 0
    for text in range(len(text_ends)):
        while at < text_ends[text]:
            start = at
            while at < text_ends[text] and data[at] > 32:
                at += 1
            length = at - start
            if length == 0:
                at += 1
                continue
            number = URL
            if not _is_url(data, start, at):
                slot = _slot(data, start, at, seed, len(slots))
                while slots[slot]:
                    first, same = ends[slots[slot] - 1], 0
                    while same < length and kept[first + same] == data[start + same]:
                        same += 1
                    if same == length and kept[first + same] == 32:
                        break
                    slot = (slot + 1) & (len(slots) - 1)
                if not slots[slot]:
                    for place in range(length):
                        kept[ends[count] + place] = data[start + place]
                    kept[ends[count] + length] = 32
                    ends[count + 1] = ends[count] + length + 1
                    count += 1
                    slots[slot] = count
                number = slots[slot]
            numbers[found] = number
            found += 1
            if 2 * count > len(slots):
                slots = np.zeros(2 * len(slots), np.int32)
                for old in range(1, count + 1):
                    slot = _slot(kept, ends[old - 1], ends[old] - 1, seed, len(slots))
                    while slots[slot]:
                        slot = (slot + 1) & (len(slots) - 1)
                    slots[slot] = old
        offsets[text + 1] = found
    return slots, count

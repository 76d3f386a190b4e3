"""Numbers the space-separated chunks of texts, so that each distinct chunk is scanned only once."""

import secrets
from collections.abc import Sequence

import numpy as np

from ..kernel import kernel
from ..ragged import Array, Ragged

URL = 0
"""The number of every chunk that is a plain URL. They seldom repeat, so none is remembered."""

_SCHEME = np.frombuffer(b"https://", np.uint8)
_NUMBER, _CHECK, _START = range(3)  # a slot: its chunk's number (0 where free), hash and place in the bytes


class ChunkTable:
    """An open-addressing table over UTF-8 bytes. Chunks are numbered from 1 in the order first seen."""

    def __init__(self) -> None:
        self._slots = np.zeros((1 << 14, 3), np.int32)
        self._bytes = np.empty(0, np.uint8)  # every chunk, each followed by a space
        self._filled = np.zeros(2, np.int64)  # how many chunks, and how many bytes
        self._seed = np.uint64(secrets.randbits(64))  # so that no text can be made to crowd one slot

    @property
    def size(self) -> int:
        """The bytes of all chunks."""
        return int(self._filled[1])

    def number(self, texts: Sequence[str]) -> tuple[Ragged, list[str]]:
        """Each text as its chunks' numbers, and the chunks that are new."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        ends = np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
        known, most = self.size, len(data) + len(texts)
        if known + most > len(self._bytes):
            self._bytes = np.concatenate([self._bytes[:known], np.empty(known + 2 * most, np.uint8)])
        offsets, numbers = np.zeros(len(texts) + 1, np.int64), np.empty(most // 2, np.int32)
        done = 0
        while True:
            done = _number(
                data, ends, done, self._slots, self._bytes, self._filled, self._seed, offsets, numbers
            )
            if done == len(texts):
                break
            crowded, self._slots = self._slots, np.zeros((2 * len(self._slots), 3), np.int32)
            _rehash(crowded, self._slots)
        new = self._bytes[known : self.size].tobytes().decode().split(" ")[:-1]
        return Ragged(offsets, numbers[: offsets[-1]]), new


@kernel
def _mix(mixed: np.uint64, byte: np.uint8) -> np.uint64:
    return (mixed ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)


@kernel
def _number(
    data: Array,
    text_ends: Array,
    text: int,
    slots: Array,
    kept: Array,
    filled: Array,
    seed: np.uint64,
    offsets: Array,
    numbers: Array,
) -> int:
    """Number the texts from `text` on, and return the first for which the slots may not suffice."""
    count, size = filled[0], filled[1]
    at, found, mask = text_ends[text - 1] if text else 0, offsets[text], len(slots) - 1
    while text < len(text_ends) and 2 * count + text_ends[text] - at < len(slots):
        end = text_ends[text]
        while at < end:
            start, mixed, bits = at, seed, 0
            while at < end and data[at] > 32:
                mixed = _mix(mixed, data[at])
                bits |= data[at]
                at += 1
            length = at - start
            if length == 0:
                at += 1
                continue
            number = URL
            if not (bits < 128 and length > 8 and data[start] == 104 and _has_scheme(data, start)):
                check = np.int32(mixed >> np.uint64(33))
                slot = check & mask
                while slots[slot, _NUMBER]:
                    if slots[slot, _CHECK] == check:
                        first, same = slots[slot, _START], 0
                        while same < length and kept[first + same] == data[start + same]:
                            same += 1
                        if same == length and kept[first + same] == 32:
                            break
                    slot = (slot + 1) & mask
                if not slots[slot, _NUMBER]:
                    count += 1
                    slots[slot, _NUMBER], slots[slot, _CHECK], slots[slot, _START] = count, check, size
                    for place in range(length):
                        kept[size + place] = data[start + place]
                    kept[size + length] = 32
                    size += length + 1
                number = slots[slot, _NUMBER]
            numbers[found] = number
            found += 1
        text += 1
        offsets[text] = found
    filled[0], filled[1] = count, size
    return text


@kernel
def _has_scheme(data: Array, at: int) -> bool:
    for place in range(len(_SCHEME)):
        if data[at] == _SCHEME[place]:
            at += 1
        elif place != 4:  # the s is optional
            return False
    return True


@kernel
def _rehash(old: Array, slots: Array) -> None:
    for entry in range(len(old)):
        if old[entry, _NUMBER]:
            slot = old[entry, _CHECK] & (len(slots) - 1)
            while slots[slot, _NUMBER]:
                slot = (slot + 1) & (len(slots) - 1)
            for field in range(3):
                slots[slot, field] = old[entry, field]

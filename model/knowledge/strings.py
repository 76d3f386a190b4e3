"""Millions of names, compressed in small blocks that are unpacked when first asked for."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import zstandard

from ..ragged import Array, Ragged

BLOCK = 256
MAX_UNPACKED = 1_000_000


class Strings(dict[int, str]):
    """Maps a number to its name. No name holds a line feed."""

    def __init__(self, blocks: Ragged) -> None:
        self.blocks = blocks

    @classmethod
    def pack(cls, names: Sequence[str]) -> Self:
        compress = zstandard.ZstdCompressor().compress
        blocks = [compress("\n".join(names[at : at + BLOCK]).encode()) for at in range(0, len(names), BLOCK)]
        return cls(Ragged.from_lengths(list(map(len, blocks)), np.frombuffer(b"".join(blocks), np.uint8)))

    def __missing__(self, number: int) -> str:
        if number < 0:
            raise IndexError(number)
        if len(self) > MAX_UNPACKED:
            self.clear()
        names = self._block(number // BLOCK)
        self.update(enumerate(names, number - number % BLOCK))
        return names[number % BLOCK]

    def take(self, numbers: Array | Sequence[int]) -> list[str]:
        return list(map(self.__getitem__, np.asarray(numbers, np.int64).tolist()))

    def in_order(self) -> Iterator[str]:
        for block in range(len(self.blocks)):
            yield from self._block(block)

    def _block(self, block: int) -> list[str]:
        return zstandard.decompress(self.blocks[block].tobytes()).decode().split("\n")

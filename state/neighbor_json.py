"""The JSON of published neighbour lists.

Most lists change with every refresh. Their text is put together from tables of ready-made pieces, which is
several times faster than making a Python object of each entry and encoding those.
"""

from functools import cache

import numpy as np

from ..model.embedding.selection import SCALE
from ..model.embedding.table import locate
from ..model.ragged import Array

_BLOCK = 2048
_PADDING = b"\0"


def encode_lists(hashtags: Array, neighbors: Array, scores: Array) -> list[str]:
    """`[[id, score], ...]` for each row, without its places of id 0. `hashtags` are all ids, ascending."""
    openings = np.array([f",[{hashtag}," for hashtag in hashtags.tolist()] + [""], np.bytes_)
    lists = []
    for start in range(0, len(neighbors), _BLOCK):
        ids, steps = neighbors[start : start + _BLOCK], np.rint(scores[start : start + _BLOCK] * SCALE)
        entries = np.empty(ids.shape, [("opening", openings.dtype), ("closing", _closings().dtype)])
        entries["opening"] = openings[locate(hashtags, ids.ravel())].reshape(ids.shape)
        entries["closing"] = _closings()[steps.astype(np.int32)]
        lists += [f"[{row.tobytes().translate(None, _PADDING)[1:].decode()}]" for row in entries]
    return lists


@cache
def _closings() -> Array:
    return np.array(["", *(f"{step / SCALE}]" for step in range(1, SCALE + 1))], np.bytes_)

"""Records of arrays as named parts, and the file in which the package ships them."""

import json
from collections.abc import Mapping
from dataclasses import fields
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np
import zstandard

from ..ragged import Array, Ragged
from .strings import Strings

Record = TypeVar("Record")


def to_parts(record: Any) -> dict[str, Array]:
    """The arrays of a dataclass whose fields are arrays, `Ragged`, `Strings` or text."""
    parts = {}
    for field in fields(record):
        value = getattr(record, field.name)
        value = value.blocks if isinstance(value, Strings) else value
        if isinstance(value, Ragged):
            parts[f"{field.name}.offsets"], value = value.offsets, value.values
        parts[field.name] = np.frombuffer(value.encode(), np.uint8) if isinstance(value, str) else value
    return parts


def from_parts(kind: type[Record], parts: Mapping[str, Array]) -> Record:
    values = {}
    for field in fields(kind):  # pyright: ignore[reportArgumentType]
        value: Any = parts[field.name]
        if field.type in (Ragged, Strings):
            value = Ragged(parts[f"{field.name}.offsets"], value)
        if field.type is Strings:
            value = Strings(value)
        values[field.name] = value.tobytes().decode() if field.type is str else value
    return kind(**values)


def layout(parts: Mapping[str, Array]) -> bytes:
    """The type and shape of each part, as one line of JSON."""
    return json.dumps({name: [part.dtype.str, part.shape] for name, part in parts.items()}).encode()


def allocate(description: bytes) -> dict[str, Array]:
    """Unfilled parts with the types and shapes that `layout` described."""
    return {name: np.empty(shape, dtype) for name, (dtype, shape) in json.loads(description).items()}


def raw(part: Array) -> Array:
    """The bytes of a part, not copied."""
    return np.ascontiguousarray(part).reshape(-1).view(np.uint8)


def pack(record: Any) -> bytes:
    parts = to_parts(record)
    data = b"".join(raw(part).tobytes() for part in parts.values())
    # Long matches only: the bulk is topic vectors, which Huffman coding alone packs well and unpacks fastest.
    options = zstandard.ZstdCompressionParameters.from_level(1, min_match=7)
    return layout(parts) + b"\n" + zstandard.ZstdCompressor(compression_params=options).compress(data)


def read_shipped(kind: type[Record], name: str) -> Record:
    with files(__package__ or "").joinpath("data", name).open("rb") as file:
        parts = allocate(file.readline())
        with zstandard.ZstdDecompressor().stream_reader(file) as reader:
            for part in parts.values():
                reader.readinto(raw(part))
    return from_parts(kind, parts)

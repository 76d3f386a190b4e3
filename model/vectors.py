"""Named vectors, as a model version publishes them."""

from dataclasses import dataclass

import numpy as np

from .ragged import Array


@dataclass(frozen=True, slots=True)
class Vectors:
    """Row `i` of the float32 `matrix` belongs to `names[i]`, which the model has seen `uses[i]` times.

    A word's name is its stem, and a hashtag's its normalised form.
    """

    names: list[str]
    matrix: Array
    uses: Array


def unit(vectors: Array) -> Array:
    """Each row at length 1, as float32; a zero row stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]

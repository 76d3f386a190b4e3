"""Named vectors, as a model version publishes them."""

from dataclasses import dataclass

from .ragged import Array


@dataclass(frozen=True, slots=True)
class Vectors:
    """Row `i` of the float32 `matrix` belongs to `names[i]`, which the model has seen `uses[i]` times.

    A word's name is its stem, and a hashtag's its normalised form.
    """

    names: list[str]
    matrix: Array
    uses: Array

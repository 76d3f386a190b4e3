"""The type of the structured arrays that the kernels share."""

from typing import Any, TypeAlias

Records: TypeAlias = Any
"""In a kernel the fields of its items are attributes, which NumPy's own types do not allow."""

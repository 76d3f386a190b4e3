"""The one way in which a function becomes a compiled kernel."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning, so guards against them work.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return cast(
        Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    )

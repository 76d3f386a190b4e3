"""Gives freed memory back to the system."""

import ctypes

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release_freed() -> None:
    """glibc keeps what each thread frees for that thread's later use, which after a refresh is much."""
    if _trim is not None:
        _trim(0)

"""Tells a file's name from the address of a service."""

import re

_SCHEME = re.compile(r"(kafka(?=:)|[a-z][a-z0-9+.-]*(?=://))", re.IGNORECASE)


def scheme_of(address: str) -> str | None:
    """None for a file. Only the scheme is safe to repeat: the rest may hold a password."""
    match = _SCHEME.match(address)
    return match[0].lower() if match else None

"""What a live service has to provide: one connection's events, and how long to wait after it fails."""

import ipaddress
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import NamedTuple, Protocol
from urllib.parse import parse_qsl, urlsplit

from ...model.errors import TagtideError
from ...model.records import Gap, Record

MAX_EVENT_BYTES = 4 << 20


class Event(NamedTuple):
    content: bytes | Record | None
    """A payload to parse, a finished record, or None for a sign of life."""
    heard_to: int | None = None
    """With this event, the stream has been heard up to this many microseconds since 1970."""


class Link(NamedTuple):
    events: Iterator[Event]
    cut: Callable[[], None]
    """Ends the connection from another thread."""


class Dropped(Exception):
    """The connection failed, or was refused with an HTTP status. The message holds no credential."""

    def __init__(self, cause: str, status: int | None = None, retry_after: float = 0.0) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after


class Feed(Protocol):
    name: str
    partition: str

    def connect(self, heard_to: int | None) -> AbstractContextManager[Link]:
        """Go on from `heard_to`, or report a Gap. Raises Dropped, or TagtideError if a retry is no use."""
        ...


def now() -> int:
    """In microseconds since 1970, like an event's `heard_to`."""
    return time.time_ns() // 1000


def backoff(failure: Dropped, attempt: int) -> float:
    """Seconds before the next connection, by X's rules, which suit the other services too."""
    doubling = 2 ** min(attempt - 1, 10)
    if failure.status is None:
        return min(0.25 * attempt, 16)
    seconds = min(60 * doubling, 960) if failure.status == 429 else min(5 * doubling, 320)
    return max(seconds, min(failure.retry_after, 3600))


def gap(name: str, start: int, end: int, why: str) -> Event:
    since, until = (f"{datetime.fromtimestamp(at / 1e6, UTC):%Y-%m-%dT%H:%M:%SZ}" for at in (start, end))
    reason = f"missed {max(end - start, 0) / 1e6:.1f} s, from {since} to {until}: {why}"
    return Event(Gap(f"{name}@{start}", reason))


class Query:
    """The settings after the `?` of a source. They may hold a secret, so no message repeats them."""

    def __init__(self, service: str, query: str, names: Collection[str]) -> None:
        self._service = service
        self._values: Mapping[str, str] = dict(parse_qsl(query, keep_blank_values=True))
        if self._values.keys() - set(names):
            raise TagtideError(
                f"{service} takes the settings {', '.join(names)}; a token goes in TAGTIDE_TOKEN"
            )

    def text(self, name: str) -> str:
        return self._values.get(name, "")

    def flag(self, name: str) -> bool:
        value = self._values.get(name, "false").lower()
        if value not in ("true", "false"):
            raise self._wrong(name, "true or false")
        return value == "true"

    def seconds(self, name: str, default: float) -> float:
        try:
            value = float(self._values.get(name, default))
        except ValueError:
            value = 0
        if not 0 < value <= 86_400:
            raise self._wrong(name, "a number of seconds, up to a day")
        return value

    def endpoint(self, plain: str) -> str | None:
        """The address that stands in for the service's own: `plain://` or its TLS form."""
        if not (value := self.text("endpoint")):
            return None
        if not is_endpoint(value, plain):
            raise self._wrong("endpoint", f"{plain}s://HOST[:PORT][/PATH], with no login or query")
        return value.rstrip("/")

    def _wrong(self, name: str, expected: str) -> TagtideError:
        return TagtideError(f"the {self._service} setting {name} must be {expected}")


def is_endpoint(url: str, plain: str) -> bool:
    try:
        parts = urlsplit(url)
        (parts.hostname or "").encode("idna")
        addressed = parts.scheme in (plain, plain + "s") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return addressed and url.isprintable() and not set("@?# ") & set(url)


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

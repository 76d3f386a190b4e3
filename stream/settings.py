"""What a user can choose about how the pipeline runs. Importing this does not import numpy."""

import re
from dataclasses import dataclass, field

from ..model.errors import TagtideError

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"(\d+(?:\.\d+)?)\s*(ms|[smhdw])\s*"


def parse_duration(text: str) -> float:
    """Seconds in a duration such as `30s`, `1h30m` or `7d`. A unit is required: `30` could be days.

    >>> parse_duration("1h30m")
    5400.0
    """
    typed = text.strip().lower()
    if re.fullmatch(f"(?:{_PART})+", typed):
        seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, typed))
        if seconds > 0:
            return seconds
    raise TagtideError(f"{text!r} is not a duration: write one above zero, such as 30s, 15m, 12h or 7d")


def parse_endpoint(text: str) -> tuple[str, int]:
    """The host and port to listen on. A port alone is reachable from this machine only.

    >>> parse_endpoint("9464"), parse_endpoint("[::]:80")
    (('127.0.0.1', 9464), ('::', 80))
    """
    found = re.fullmatch(r"(?:(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]*)):)?([0-9]{1,5})", text.strip(), re.ASCII)
    if not found or int(found[3]) > 65_535:
        raise TagtideError(f"{text!r} is not an address to listen on: write PORT or HOST:PORT")
    return found[1] or found[2] or "127.0.0.1", int(found[3])


@dataclass(frozen=True)
class DaemonSettings:
    refresh_every: str = field(
        default="30s",
        metadata={"help": "The time between refreshes; 'never' leaves them to another process."},
    )
    retain: str | None = field(
        default=None, metadata={"help": "Expire posts this long after their arrival, such as 30d."}
    )
    batch_size: int = field(default=20_000, metadata={"help": "The most records in one transaction."})
    batch_wait: str = field(default="200ms", metadata={"help": "The longest wait for a batch to fill."})

    def __post_init__(self) -> None:
        if not 1 <= self.batch_size <= 100_000:
            raise TagtideError(f"the batch size must be between 1 and 100,000, not {self.batch_size}")
        _ = self.refresh_seconds, self.retain_seconds, self.wait_seconds

    @property
    def refresh_seconds(self) -> float | None:
        return None if self.refresh_every.lower() == "never" else parse_duration(self.refresh_every)

    @property
    def retain_seconds(self) -> float | None:
        return None if self.retain is None else parse_duration(self.retain)

    @property
    def wait_seconds(self) -> float:
        return parse_duration(self.batch_wait)

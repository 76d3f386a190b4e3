"""Where output goes: a Kafka topic, a JSON Lines file or standard output."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from ...model.errors import TagtideError
from ..addresses import scheme_of
from ..sources.registry import service_of
from .files import PipeSink, check_file_sink, open_file_sink

__all__ = ["Sink", "check_sink", "open_sink"]


class Sink(Protocol):
    """For one thread at a time. The messages of one key arrive in the order in which they were written."""

    name: str
    """What to call the sink in a log. It holds no credential."""

    def write(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """Returns once every (key, one line of JSON) is durable.

        After Unavailable some may have arrived: write them all again, before any later ones. Any other
        TagtideError is a fault that waiting cannot cure.
        """
        ...

    def close(self) -> None: ...


def open_sink(target: str) -> Sink:
    scheme = scheme_of(target)
    if scheme == "kafka":
        from ..kafka.address import parse_address
        from .kafka import KafkaSink

        return KafkaSink(parse_address(target))
    if scheme:
        raise TagtideError(f"cannot write to {scheme}://: the output is kafka://HOST:PORT/TOPIC, a file or -")
    return PipeSink.standard_output() if target == "-" else open_file_sink(Path(target))


def check_sink(target: str | None, sources: Sequence[str]) -> None:
    """Raises what `open_sink` would for a mistyped name, or if the sources would read it. Makes no file."""
    if target is None or target == "-":
        return
    if scheme_of(target):
        open_sink(target).close()
    else:
        files = [Path(source) for source in sources if source != "-" and service_of(source) is None]
        check_file_sink(Path(target), files)

"""Opens the source that a user names. Each kind's library is imported only when it is used."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...model.errors import TagtideError
from ..addresses import scheme_of
from ..formats.options import ReadOptions
from ..formats.parser import Parser
from .feed import Feed
from .live import LiveSource
from .source import Source, StoredPosition

_KINDS = "kafka://HOST:PORT/TOPIC, a file or folder, -, bluesky, mastodon://HOST or x"


def open_source(
    specs: Sequence[str],
    stored: StoredPosition,
    options: ReadOptions,
    *,
    until_end: bool,
    token: str | None,
    store_id: str,
    shared: bool,
) -> Source:
    """One service, or any number of files. `shared` says that other workers may write to the same store."""
    service = _one_service(specs, until_end)
    if service is None:
        from .files import FileSource

        return FileSource(list(specs), stored, options, follow=not until_end)
    if service == "kafka":
        from ..kafka.address import parse_address
        from .kafka import KafkaSource

        address = parse_address(specs[0])
        return KafkaSource(
            address, stored, Parser(options), until_end=until_end, store_id=store_id, shared=shared
        )
    return LiveSource(_feed(service, specs[0], token), stored, Parser(options), until_end=until_end)


def check_source(specs: Sequence[str], *, until_end: bool, token: str | None = None) -> None:
    """Raises what `open_source` would for a mistyped name. It needs no store, and reads no record."""
    service = _one_service(specs, until_end)
    if service is None:
        from .files import check_paths

        check_paths(specs, follow=not until_end)
    elif service == "kafka":
        from kafka import KafkaConsumer

        from ..kafka.address import parse_address
        from ..kafka.connection import Connection

        Connection(parse_address(specs[0]), create_topic=False).start(KafkaConsumer, {}).close()
    else:
        _feed(service, specs[0], token)


def service_of(spec: str) -> str | None:
    """None for a file, a folder or `-`. A file that is called `x` or `bluesky` is written `./x`."""
    name = spec.partition("?")[0]
    if name in ("bluesky", "x") or (name == "mastodon" and not Path(name).exists()):
        return name
    return scheme_of(spec)


def _one_service(specs: Sequence[str], until_end: bool) -> str | None:
    """None for files."""
    if not specs:
        raise TagtideError(f"name a source: {_KINDS}")
    services = [service_of(spec) for spec in specs]
    if any(services) and len(specs) > 1:
        raise TagtideError(
            "only files can be read together: join other sources in a topic with tagtide forward"
        )
    if until_end and services[0] in ("mastodon", "x"):
        raise TagtideError(f"{services[0]} is a live stream with no end: use tagtide run without --until-end")
    return services[0]


def _feed(service: str, spec: str, token: str | None) -> Feed:
    token = token or os.environ.get("TAGTIDE_TOKEN")
    name, _, query = spec.partition("?")
    if name == "bluesky":
        from .bluesky import BlueskyFeed

        return BlueskyFeed(query)
    if name == "x":
        from .x import XFeed

        return XFeed(query, token)
    if service == "mastodon":
        from .mastodon import MastodonFeed

        return MastodonFeed(spec, token)
    raise TagtideError(f"cannot read from {service}://: a source is {_KINDS}")

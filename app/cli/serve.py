"""`serve`, and the `--serve` of other commands."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...model.concepts.settings import RankingSettings
from ...stream.formats.options import ReadOptions
from ...stream.settings import DaemonSettings, parse_endpoint
from ..facade import Tagtide
from .console import LogFormat, log, start_logging, stopping_on_signals
from .options import DEFAULT_STORE, Db

if TYPE_CHECKING:
    from ...stream.daemon import Daemon
    from ...stream.service import Plan

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8130

Serve = Annotated[
    str | None, typer.Option(metavar="[HOST:]PORT", help="Also serve the HTTP API and the dashboard there.")
]
ApiToken = Annotated[str | None, typer.Option(hidden=True)]  # for the environment and the settings file


def serve(
    reading: ReadOptions,
    concepts: RankingSettings,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond this machine, set TAGTIDE_API_TOKEN.")
    ] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    refresh_every: Annotated[
        str, typer.Option(help="The time between refreshes, once records have been posted; or 'never'.")
    ] = DaemonSettings.refresh_every,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Refuse posted records, and changes to merges and mutes.")
    ] = False,
    api_token: ApiToken = None,
    log_format: LogFormat = "text",
    db: Db = DEFAULT_STORE,
) -> None:
    """Serve the HTTP API and the dashboard. Records that are posted to it are learned."""
    start_logging(log_format)
    stop, seconds = threading.Event(), DaemonSettings(refresh_every=refresh_every).refresh_seconds
    with (
        stopping_on_signals(stop),
        Tagtide(db, create=not read_only, ranking=concepts) as tide,
        _announced(
            tide, host, port, api_token, reading=reading, refresh_seconds=seconds, read_only=read_only
        ),
    ):
        stop.wait()


@contextmanager
def serving_beside(daemon: "Daemon", plan: "Plan", address: str | None, token: str | None) -> Iterator[None]:
    """Serve the daemon's store, if there is an address."""
    if address is None:
        yield
        return
    tide = Tagtide(daemon.pipeline.store, embedding=plan.embedding, ranking=plan.ranking)
    with _announced(tide, *parse_endpoint(address), token, daemon=daemon, reading=plan.reading):
        yield


@contextmanager
def _announced(tide: Tagtide, host: str, port: int, token: str | None, **options: Any) -> Iterator[None]:
    from ..http.server import serving

    with serving(tide, host, port, token, **options) as url:
        log.info("serving %s at %s", tide.store.name, url)
        yield

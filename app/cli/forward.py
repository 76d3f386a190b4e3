"""`forward`: fills a Kafka topic from any source."""

import threading
from typing import Annotated

import typer

from ...state.store import Store
from ...stream import forward as forwarding
from ...stream.formats.options import ReadOptions
from ...stream.sources.registry import check_source
from .console import LogFormat, log, start_logging, stopping_on_signals
from .options import DEFAULT_STORE, Db
from .run import Token


def forward(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE", help="Any source that `run` reads.")],
    target: Annotated[str, typer.Argument(metavar="TOPIC", help="kafka://HOST:PORT/TOPIC.")],
    reading: ReadOptions,
    until_end: Annotated[bool, typer.Option("--until-end", help="Stop at the source's present end.")] = False,
    token: Token = None,
    log_format: LogFormat = "text",
    db: Db = DEFAULT_STORE,
) -> None:
    """Feed a Kafka topic from any source. The store keeps only the position, so that a restart resumes."""
    start_logging(log_format)
    forwarding.check_target(target)
    check_source(sources, until_end=until_end, token=token)
    stop = threading.Event()
    with stopping_on_signals(stop), Store(db) as store:
        sent = forwarding.forward(store, sources, target, reading, stop, until_end=until_end, token=token)
    note = "" if sent else "; to send a source again from its start, name a new --db"
    log.info("forwarded %s records%s", f"{sent:,}", note)

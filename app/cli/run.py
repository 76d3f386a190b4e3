"""`run`, `replay` and `refresh`: the commands that keep a store current."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Annotated, Any

import typer

from ...model.concepts.settings import RankingSettings
from ...model.embedding.settings import EmbeddingSettings
from ...state.store import Store
from ...stream.formats.options import ReadOptions
from ...stream.settings import DaemonSettings, parse_duration, parse_endpoint
from ..facade import Tagtide
from ..settings import given_settings, settings_for
from .console import (
    LogFormat,
    log,
    noting_compilation,
    progress_bar,
    progress_lines,
    start_logging,
    stopping_on_signals,
    summary,
)
from .options import DEFAULT_STORE, Dask, Db
from .serve import ApiToken, Serve, serving_beside

Out = Annotated[
    str | None,
    typer.Option(
        metavar="TARGET", help="Write enriched posts to kafka://HOST:PORT/TOPIC, a JSON Lines file or -."
    ),
]
MetricsAt = Annotated[
    str | None,
    typer.Option(
        metavar="[HOST:]PORT", help="Serve /metrics, /healthz and /readyz, by default on 127.0.0.1."
    ),
]
Embedding = Annotated[dict[str, Any], EmbeddingSettings]
Token = Annotated[str | None, typer.Option(hidden=True)]  # for the environment and the settings file

INTERRUPTED = 130


def run(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="kafka://HOST:PORT/TOPIC, files, -, bluesky, mastodon://HOST or x."
        ),
    ],
    daemon: DaemonSettings,
    reading: ReadOptions,
    embedding: Embedding,
    concepts: RankingSettings,
    out: Out = None,
    until_end: Annotated[
        bool, typer.Option("--until-end", help="Stop at the source's present end, after a refresh.")
    ] = False,
    serve: Serve = None,
    metrics: MetricsAt = None,
    token: Token = None,
    api_token: ApiToken = None,
    log_format: LogFormat = "text",
    db: Db = DEFAULT_STORE,
) -> None:
    """Read a stream, keep its counts and embeddings current, and give every post its concepts."""
    start_logging(log_format)
    stop = threading.Event()
    with stopping_on_signals(stop), noting_compilation():
        from ...stream.service import Plan, assemble
        from ...stream.sinks import check_sink
        from ...stream.sources.registry import check_source

        given = given_settings(embedding)
        check_source(sources, until_end=until_end, token=token)
        check_sink(out, sources)
        with Store(db) as store:
            settings = _settings(store, given, refreshing=daemon.refresh_seconds is not None)
            plan = Plan(sources, out, until_end, token, reading, settings, concepts, daemon)
            with assemble(store, plan) as service, progress_lines(service.progress):
                service.stop = stop
                log.info("reading %s into %s", service.source.name, store.name)
                with (
                    _monitored(metrics, store, daemon=service),
                    serving_beside(service, plan, serve, api_token),
                ):
                    ended = service.run()
    log.info("%s: %s", "reached the end" if ended else "stopped", summary(service.progress))


def replay(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders or -.")],
    reading: ReadOptions,
    embedding: Embedding,
    concepts: RankingSettings,
    out: Out = None,
    dask: Dask = None,
    log_format: LogFormat = "text",
    db: Db = DEFAULT_STORE,
) -> None:
    """Read whole files at full speed, and end on a refreshed model. An interrupted replay resumes."""
    from ...batch.replay import replaying
    from ...stream.service import Plan
    from ...stream.sinks import check_sink
    from ...stream.sources.registry import check_source

    start_logging(log_format)
    given = given_settings(embedding)
    check_source(files, until_end=True)
    check_sink(out, files)
    started = time.monotonic()
    if dask:
        from ...batch.distributed import replaying_on

        replaying = partial(replaying_on, dask)
    with Store(db) as store, noting_compilation():
        plan = Plan(files, out, reading=reading, embedding=_settings(store, given), ranking=concepts)
        with (
            replaying(store, plan) as service,
            stopping_on_signals(service.stop),
            progress_bar(service.progress),
        ):
            ended = service.run()
        none_was_new = out and not service.progress.posts and Tagtide(store).status().posts
    if not ended:
        log.info("interrupted after %s; the same command resumes", summary(service.progress))
        raise typer.Exit(INTERRUPTED)
    log.info("replayed %s in %.1f s", summary(service.progress), time.monotonic() - started)
    if service.progress.rejected:
        log.info("`tagtide rejected` lists the rejected records with their reasons")
    if none_was_new:
        log.info(
            "--out gets only posts that are new to the store. For the earlier ones, replay into a new store"
            " with --db, or use `tagtide export posts`"
        )


def refresh(
    embedding: Embedding,
    every: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Keep refreshing at this interval, such as 30s.")
    ] = None,
    metrics: MetricsAt = None,
    log_format: LogFormat = "text",
    db: Db = DEFAULT_STORE,
) -> None:
    """Bring the model up to date with the counts: once, or as a process beside the ingesting ones."""
    start_logging(log_format)
    given = given_settings(embedding)
    if every is None:
        with Store(db, create=False) as store, noting_compilation():
            tide = Tagtide(store, embedding=_settings(store, given))
            log.info("the model is at version %d", tide.refresh())
        return
    from ...stream.schedule import TimedSchedule

    stop, seconds = threading.Event(), parse_duration(every)
    with (
        stopping_on_signals(stop),
        Store(db) as store,
        noting_compilation(),
        closing(TimedSchedule(store, _settings(store, given), seconds)) as schedule,
        _monitored(metrics, store, schedule=schedule),
    ):
        log.info("refreshing %s every %s", store.name, every)
        stop.wait()


def _settings(store: Store, given: dict[str, Any], refreshing: bool = True) -> EmbeddingSettings:
    settings, changes = settings_for(store, given)
    if changes and refreshing:
        log.info("the model is fitted afresh, with %s", ", ".join(changes))
    return settings


@contextmanager
def _monitored(address: str | None, store: Store, **running: Any) -> Iterator[None]:
    if address is None:
        yield
        return
    from ...stream.monitor import monitoring

    with monitoring(parse_endpoint(address), store, **running) as url:
        log.info("metrics are at %s/metrics", url)
        yield

"""What a long-running command writes to standard error, and how it is stopped."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import typer

from .display import harmless

if TYPE_CHECKING:
    from ...stream.daemon import Progress

log = logging.getLogger("tagtide")

LogFormat = Annotated[
    Literal["text", "json"], typer.Option(help="Log lines for people, or one JSON object each.")
]

PROGRESS_SECONDS = 10.0


class _Lines(logging.Handler):
    """Looks `sys.stderr` up each time, since a progress bar replaces it."""

    def __init__(self, form: str) -> None:
        super().__init__()
        self._form = form

    def emit(self, record: logging.LogRecord) -> None:
        moment = datetime.fromtimestamp(int(record.created), UTC)
        level = record.levelname.lower()
        trace = logging.Formatter().formatException(record.exc_info) if record.exc_info else None
        if self._form == "json":
            entry = {"time": moment, "level": level, "message": record.getMessage()}
            entry |= getattr(record, "figures", {}) | ({"trace": trace} if trace else {})
            line = msgspec.json.encode(entry).decode()
        else:
            label = "" if record.levelno == logging.INFO else f"{level}: "
            line = f"{moment:%Y-%m-%dT%H:%M:%SZ} {label}{harmless(record.getMessage())}"
            line += f"\n{trace}" if trace else ""
        try:
            print(line, file=sys.stderr, flush=True)
        except OSError:  # a full disk must not end the daemon by way of its log
            self.handleError(record)


def start_logging(form: str = "text") -> None:
    log.handlers = [_Lines(form)]
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """The first SIGTERM or Ctrl-C sets `stop`. A second ends the process at once, which is safe too."""
    numbers = (signal.SIGINT, signal.SIGTERM)

    def handle(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop.set).start()  # the interrupted code may hold the event's lock

    previous = [signal.signal(number, handle) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)


def summary(done: "Progress") -> str:
    others = {
        "reposts": done.reposts,
        "duplicates": done.duplicates,
        "removed": done.removed,
        "rejected": done.rejected,
        "gaps": done.gaps,
    }
    return ", ".join([f"{done.posts:,} posts"] + [f"{n:,} {name}" for name, n in others.items() if n])


def _share(done: "Progress") -> float | None:
    """Reading runs ahead of storing, and a small file is all read before any of it is stored."""
    return done.share if done.batches and not done.finishing else None


def _notes(done: "Progress", rate: int) -> str:
    notes = [f"{rate:,} a second", f"model {done.model_version}" if done.model_version else "no model yet"]
    notes += [f"{done.lag:,} waiting"] if done.lag is not None else []
    notes += [f"{share:.0%} read"] if (share := _share(done)) is not None else []
    return ", ".join(notes + ["refreshing the model"] * done.finishing)


@contextmanager
def noting_compilation() -> Iterator[None]:
    """Say so when the first kernel is compiled. One that comes from the cache on disk sets off no event."""
    from numba.core import event

    class Note(event.Listener):
        said = False

        def on_start(self, event: Any) -> None:
            if not self.said and event.data["dispatcher"].py_func.__module__.startswith("tagtide."):
                self.said = True
                log.info("compiling kernels, which takes a while; later runs find them ready")

        def on_end(self, event: Any) -> None:
            """Another kernel may follow."""

    with event.install_listener("numba:compile", Note()):
        yield


@contextmanager
def progress_lines(done: "Progress") -> Iterator[None]:
    """Log a line every few seconds."""
    ended = threading.Event()

    def report() -> None:
        posts, since = 0, time.monotonic()
        while not ended.wait(PROGRESS_SECONDS):
            rate = round((done.posts - posts) / (time.monotonic() - since))
            posts, since = done.posts, time.monotonic()
            figures = {"posts": posts, "rate": rate, "rejected": done.rejected, "lag": done.lag}
            log.info("%s; %s", summary(done), _notes(done, rate), extra={"figures": figures})

    threading.Thread(target=report, name="progress", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def progress_bar(done: "Progress") -> Iterator[None]:
    """A bar on a terminal, and lines anywhere else."""
    if not sys.stderr.isatty():
        with progress_lines(done):
            yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def draw() -> Table:
        share = _share(done)
        line = Table.grid(padding=(0, 1))
        line.add_row(
            ProgressBar(total=None if share is None else 1.0, completed=share or 0, width=30),
            summary(done) + ("; refreshing the model" if done.finishing else ""),
        )
        return line

    with Live(get_renderable=draw, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield

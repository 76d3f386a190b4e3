"""The main program of a child process: it holds one object, and answers its parent's calls."""

import os
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..interpreter import tune
from ..model.errors import TagtideError
from .channel import Channel
from .priority import Priority


class Host:
    def __init__(self, make: Callable[[], object]) -> None:
        self._hosted = cache(make)  # tried again until it succeeds
        self._items: Iterator[Any] = iter(())

    def call(self, method: Callable[..., Any], arguments: Any, options: Any) -> Any:
        return method(self._hosted(), *arguments, **options)

    def begin(self, *call: Any) -> None:
        self._items = iter(())  # one that was given up may hold much memory
        self._items = self.call(*call)

    def advance(self) -> Any:
        return next(self._items, None)

    def answer(self, priority: Priority, request: Any, *arguments: Any) -> tuple[Any, Exception | None]:
        try:
            return priority.run(partial(request, self, *arguments)), None
        except TagtideError as error:
            return None, error
        except Exception as error:
            plain = RuntimeError(str(error) or type(error).__name__)  # not every exception can be unpickled
            plain.add_note(traceback.format_exc())
            return None, plain


def main() -> None:
    """Its argument is the descriptor of the channel. It ends when its standard input is closed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a supervisor may send it to all; the parent decides
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # when memory runs out, Linux ends this one first
    tune()
    channel = Channel(socket.socket(fileno=int(sys.argv[1])))
    with suppress(EOFError, ConnectionError):
        host = Host(channel.receive())
        while True:
            channel.send(host.answer(*channel.receive()))
    os._exit(0)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)

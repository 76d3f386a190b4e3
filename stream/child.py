"""An object that lives in a child process, where its work takes no GIL from this one and may crash alone."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from ..model.errors import TagtideError, Unavailable
from .channel import Channel
from .host import Host
from .priority import Priority

Hosted = TypeVar("Hosted")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

_MAIN = f"from {Host.__module__} import main; main()"

_STARVED_SECONDS, _STARVED_SHARE = 10.0, 0.05
"""A call at idle priority that gets less than this share of a core for so long is given up."""
_SPARED_SECONDS = 3600.0
"""After that, no call is at idle priority for so long."""


class Child(Generic[Hosted]):
    """`make` gives the object, anew after a process has ended. One thread calls, and any may `close`.

    Any may also change `priority`, which holds from the next call or item.
    """

    def __init__(self, name: str, make: Callable[[], Hosted]) -> None:
        self.priority = Priority.NORMAL
        self._name = name
        self._make = make
        self._running: tuple[subprocess.Popen[bytes], Channel] | None = None
        self._changing = threading.Lock()
        self._closed = False
        self._spared_until = 0.0

    def start(self) -> int:
        """Returns the id of the process, which makes its imports meanwhile."""
        return self._process()[0].pid

    def call(
        self,
        method: Callable[Concatenate[Hosted, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        return self._ask(Host.call, method, arguments, options)

    def iterate(
        self,
        method: Callable[Concatenate[Hosted, Arguments], Iterator[Result]],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Iterator[Result]:
        """Each item is made when it is asked for. None may be None, and the next `iterate` ends this one."""
        self._ask(Host.begin, method, arguments, options)
        return iter(partial(self._ask, Host.advance), None)

    def close(self) -> None:
        """Whatever it is doing."""
        self._closed = True
        self._end()

    def _ask(self, *request: Any) -> Any:
        process, channel = self._process()
        lowest = Priority.LOW if time.monotonic() < self._spared_until else Priority.IDLE
        priority = max(self.priority, lowest)
        try:
            channel.send((priority, *request))
            if priority is Priority.IDLE and Path("/proc/self/stat").exists():
                self._watch(process.pid, channel)
            result, error = channel.receive()
        except (EOFError, OSError, ValueError):  # the last if another thread has closed the channel
            raise TagtideError(f"the {self._name} process {_ending(self._end())}") from None
        if error:
            raise error
        return result

    def _process(self) -> tuple[subprocess.Popen[bytes], Channel]:
        with self._changing:
            if self._closed:
                raise Unavailable(f"the {self._name} process has been stopped")
            if self._running is None:
                self._running = _spawn()
                with suppress(OSError):  # the next call finds that it has ended
                    self._running[1].send(self._make)
            return self._running

    def _watch(self, pid: int, channel: Channel) -> None:
        """Until the answer comes. Only a new process can have a higher priority."""
        used = _cpu_seconds(pid)
        while not channel.has_message(_STARVED_SECONDS):
            before, used = used, _cpu_seconds(pid)
            if used - before < _STARVED_SHARE * _STARVED_SECONDS:
                self._spared_until = time.monotonic() + _SPARED_SECONDS
                self._end()
                raise Unavailable(
                    f"no core is free, so the {self._name} process restarts with a share of one"
                )

    def _end(self) -> int:
        with self._changing:
            if self._running is None:
                return 0
            (process, channel), self._running = self._running, None
            with closing(channel), process:
                process.kill()
            return process.returncode


def _spawn() -> tuple[subprocess.Popen[bytes], Channel]:
    """Not by `multiprocessing`, which would run the user's main script again. No secret is an argument."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            process_group=0,  # out of reach of Ctrl-C
        )
    return process, Channel(ours)


def _ending(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed, as happens when memory runs out"
    return f"ended on signal {-status}" if status < 0 else f"ended with status {status}"


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

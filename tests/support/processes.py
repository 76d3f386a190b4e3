"""Starts `main(*arguments)` of a support module as a process: a new interpreter, or a fork of a warm one."""

import multiprocessing
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest import mock

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["support.warm"])


def _environment():
    """Without the settings of whoever runs the tests."""
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TAGTIDE_")}
    return kept | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}


def fresh(module, arguments, folder, stdout=subprocess.DEVNULL):
    command = [sys.executable, "-m", module, *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=_environment(), **pipes)


class Forked:
    """Like a Popen, and seconds quicker to start. It skips the interpreter's own shutdown."""

    def __init__(self, module, arguments, folder):
        reading, writing = _FORKS.Pipe(duplex=False)
        self._process = _FORKS.Process(target=_enter, args=(module, arguments, folder, writing))
        with reading, writing, mock.patch.dict(os.environ, _environment(), clear=True):
            self._process.start()
            self.stderr = os.fdopen(os.dup(reading.fileno()), "rb")
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout):
        self._process.join(timeout)
        assert self.poll() is not None, f"process {self.pid} did not end"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def _enter(module, arguments, folder, log):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(log.fileno(), 2)
    os.chdir(folder)
    import_module(module).main(*arguments)

"""Wall time, CPU time and peak memory of whole processes and of calls."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

TAGTIDE = [sys.executable, "-m", "tagtide"]

# A child inherits its parent's peak memory as its own starting figure, so a small process does the starting.
_MEASURE = """
import os, subprocess, sys, time
started = time.monotonic()
_, status, used = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as report:
    print(time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=report)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.megabytes:,.0f} MB"


def process(command: Sequence[str | Path]) -> Cost:
    """Its standard output is thrown away."""
    with tempfile.NamedTemporaryFile("r") as report:
        measured = [sys.executable, "-S", "-c", _MEASURE, report.name, *command]
        ran = subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if ran.returncode:
            raise RuntimeError(ran.stderr.strip())
        return Cost(*map(float, report.read().split()))


class Family:
    """A running process and its children, on Linux. Their peaks are added, though they may not coincide."""

    def __init__(self, pid: int) -> None:
        self._parent = psutil.Process(pid)
        self._seen: dict[int, tuple[float, int]] = {}

    def look(self) -> "Family":
        """Of one that has ended, what was last seen stands."""
        for member in (self._parent, *self._parent.children(recursive=True)):
            with suppress(OSError, IndexError, psutil.Error):
                peak = Path(f"/proc/{member.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
                self._seen[member.pid] = sum(member.cpu_times()[:2]), int(peak)
        return self

    def cost(self, wall: float) -> Cost:
        cpu, kilobytes = map(sum, zip(*self._seen.values(), strict=True))
        return Cost(wall, cpu, kilobytes / 1024)


def call(action: Callable[[], object], budget: float = 1.0) -> float:
    """The median seconds of the calls after the first, of which there are as many as the budget allows."""
    action()
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def verdict(what: str, figure: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'}  {what}: {figure} (target: {target})", flush=True)


def describe_machine() -> None:
    print(
        f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, Python {sys.version.split()[0]}", flush=True
    )

"""Wall time, CPU time and peak memory of whole processes and of calls."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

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


def so_far(pid: int, wall: float) -> Cost:
    """Of a process that is still running, on Linux."""
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(wall, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024)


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

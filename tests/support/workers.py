"""Real tagtide processes, to be killed, frozen and starved. Shared by the fault tests and benchmarks."""

import gzip
import json
import os
import re
import resource
import signal
import threading
import time
from hashlib import sha256
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from support.processes import Forked
from tagtide.app.synthetic import synthetic_posts
from tagtide.model.errors import Unavailable
from tagtide.state.check import check
from tagtide.state.status import read_status
from tagtide.state.store import Store
from tagtide.state.tables import HEADERS, read_counts

PATIENCE = 180
"""Enough for a cold compile on a busy machine. No test waits this long unless it fails."""

SHORT_WAITS = {
    "state.leases.LEASE_SECONDS": 2.0,
    "state.stalls.FROZEN_WRITER_SECONDS": 2,
    "stream.background.LONGEST_PAUSE_SECONDS": 0.3,
    "stream.delivery._USUAL_WAIT_SECONDS": 0.3,
    "stream.schedule._STOP_WAIT_SECONDS": 1,
}
LIGHT_MODEL = ("--effort", "0.05", "--dimensions", "16")


def until(condition, what="", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.03)
    return result


def congress_file():
    path = Path(os.environ.get("TAGTIDE_DATA", "")) / "posts" / "congress.jsonl.gz"
    return path if path.exists() else None


def post_lines(count):
    """Real tweets where the public data is at hand, and synthetic posts where it is not."""
    if path := congress_file():
        with gzip.open(path) as file:
            return [line.rstrip() for line in islice(file, count)]
    return [json.dumps(post).encode() for post in synthetic_posts(range(count), "space")]


def append(path, lines):
    with path.open("ab") as file:
        file.writelines(line + b"\n" for line in lines)


def ids_in(lines):
    return {json.loads(line)["id"] for line in lines}


def counts_of(location):
    """A digest of each relation by name, from a store whose counts agree with its posts."""
    with Store(location, create=False) as store, store.read() as connection:
        assert check(connection) == []
        digests = {"posts": read_status(connection).posts}
        for relation in HEADERS:
            digest, rows = sha256(), read_counts(connection, relation)
            while piece := [tuple(row) for row in islice(rows, 100_000)]:
                digest.update(json.dumps(piece).encode())
            digests[relation] = digest.hexdigest()
    return digests


def status_of(store):
    """None while the store is out of reach."""
    try:
        with store.read() as connection:
            return read_status(connection)
    except Unavailable:
        return None


class Worker:
    def __init__(self, process):
        self.process = process
        self._lines = []
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def log(self):
        return "".join(self._lines)

    def logged(self, pattern):
        """Wait for it, and give the match."""
        until(lambda: re.search(pattern, self.log) or not self._listener.is_alive(), pattern)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found

    def is_running(self):
        return self.process.poll() is None

    def wait(self):
        status = self.process.wait(PATIENCE)
        self._listener.join()
        return status

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.wait()

    def kill(self):
        self.stop(signal.SIGKILL)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def limit_files(self, size=resource.RLIM_INFINITY):
        """Like a full disk: a write beyond this size is cut short and fails."""
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def get(self, path):
        """For a worker that was given `--metrics 0`."""
        port = int(self.logged(r"metrics are at http://127\.0\.0\.1:(\d+)")[1])
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        try:
            connection.request("GET", path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        finally:
            connection.close()

    def metrics(self):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return {s.name.removeprefix("tagtide_"): s.value for family in families for s in family.samples}

    def _listen(self):
        with self.process.stderr as log:
            for line in log:
                self._lines.append(line.decode(errors="replace"))


class Fleet:
    """Starts workers in a folder, and leaves none behind."""

    def __init__(self, folder, constants=SHORT_WAITS):
        self.folder = folder
        self.workers = []
        self._constants = constants

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        for worker in self.workers:
            worker.kill()
            if kind:
                print(f"--- process {worker.process.pid}\n{worker.log}")

    def start(self, *arguments, constants=(), launch=Forked):
        arguments = [json.dumps(self._constants | dict(constants)), *map(str, arguments)]
        self.workers.append(Worker(launch("support.staged", arguments, self.folder)))
        return self.workers[-1]

    def run(self, source, db, *arguments, refresh="never", **options):
        usual = ("--db", db, "--refresh-every", refresh, "--metrics", 0, *LIGHT_MODEL)
        return self.start("run", source, *usual, *arguments, **options)

    def clean_replay(self, lines):
        """The counts that these posts give when nothing goes wrong."""
        posts, db = self.folder / "clean.jsonl", self.folder / "clean.db"
        append(posts, lines)
        worker = self.start("replay", posts, "--db", db, *LIGHT_MODEL)
        assert worker.wait() == 0, worker.log
        return counts_of(db)

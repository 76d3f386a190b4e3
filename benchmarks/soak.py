"""Runs the daemon through ten times the congress corpus, and restarts it on that store.

    TAGTIDE_DATA=... python benchmarks/soak.py [--posts N] [--folder DIR] [--db URL] [-- OPTIONS OF RUN]

Each tenth is the same tweets with fresh ids. In each, the hashtags and words that the corpus uses at most
five times get new names, so the vocabulary grows at a constant rate, and every text gains a random word, so
that none is damped as a repeat. The store needs about 4 GB of disk.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from timing import Family

from support.workers import append, congress_file, post_lines, status_of
from tagtide.state.store import Store, read_head

MOST_BYTES, LEAST_SPEED, MOST_RESTART_SECONDS = 3e9, 0.8, 10
RARE = 5
LONGEST_SECONDS = 4 * 3600
_PIECES = re.compile(r"(https?://\S+|[@&]\w+|#?[^\W\d_]{3,}\w*)")


class Copies:
    def __init__(self, lines: list[bytes]) -> None:
        self._posts = [json.loads(line) for line in lines]
        uses = Counter(name.lower() for post in self._posts for name in _PIECES.findall(post["text"]))
        names = {name: count for name, count in uses.items() if name.lstrip("#").isalnum()}
        self._rare = {name for name, count in names.items() if count <= RARE}
        self._words = [name for name in names if name not in self._rare and name[0] != "#"]

    def copy(self, number: int) -> Iterator[bytes]:
        chance, suffix = random.Random(number), f"q{'bcdfghjkmpz'[number]}x"
        for place, post in enumerate(self._posts):
            pieces = _PIECES.split(post["text"])
            pieces[1::2] = [name + suffix if name.lower() in self._rare else name for name in pieces[1::2]]
            text = f"{''.join(pieces)} {chance.choice(self._words)}"
            yield json.dumps(post | {"id": str(10**18 + (number << 40) + place), "text": text}).encode()


def watch(command: list[str], store: Store, marks: list[int]) -> tuple[list[tuple[float, int]], float]:
    """The time and the number of posts on passing each mark, and its processes' peak memory in bytes."""
    started, passed = time.monotonic(), []
    process = subprocess.Popen(command)
    try:
        family = Family(process.pid)
        while process.poll() is None and time.monotonic() - started < LONGEST_SECONDS:
            with store.connect() as connection:
                posts = read_head(connection).posts
            if len(passed) == len(marks):
                family.look()
            elif posts >= marks[len(passed)]:
                passed.append((time.monotonic() - started, posts))
                family.look()
            time.sleep(0.05)
    finally:
        process.kill()
    if process.returncode != 0 or len(passed) < len(marks):
        sys.exit(f"the daemon failed, having passed {len(passed)} marks of {len(marks)}")
    return passed, family.cost(0).megabytes * 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=351_510, help="in each tenth")
    parser.add_argument("--folder", help="where the temporary files go")
    parser.add_argument("--db", help="an empty PostgreSQL database; by default a SQLite file")
    parser.add_argument("options", nargs="*")
    given = parser.parse_args()
    if not congress_file():
        sys.exit("TAGTIDE_DATA does not name a folder with posts/congress.jsonl.gz")

    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        lines = post_lines(given.posts)
        tenth, copies, feed = len(lines), Copies(lines), Path(folder, "posts.jsonl")
        for number in range(10):
            append(feed, copies.copy(number))
        afterwards = list(islice(copies.copy(10), 1000))
        del lines, copies

        db = given.db or f"{folder}/tagtide.db"
        command = [
            sys.executable,
            "-m",
            "tagtide",
            "run",
            str(feed),
            "--until-end",
            "--db",
            db,
            *given.options,
        ]
        with Store(db) as store:
            passed, peak = watch(command, store, [1, *(tenth * number for number in range(1, 11))])
            append(feed, afterwards)
            [(restart, _)], peak_after = watch(command, store, [10 * tenth + 1])
            status = status_of(store)
        disk = sum(path.stat().st_size for path in Path(folder).glob("tagtide.db*"))

    rates = [(after[1] - before[1]) / (after[0] - before[0]) for before, after in pairwise(passed)]
    speed, peak = rates[9] / rates[1], max(peak, peak_after)
    print(f"{status.posts:,} posts, {status.hashtags:,} hashtags, {status.words:,} words")
    print(f"{status.model_version} model versions" + (f"; {disk / 1e9:.2f} GB on disk" if disk else ""))
    print("posts a second, by tenths:", " ".join(f"{rate:,.0f}" for rate in rates))
    print(f"last tenth beside the second: {speed:.0%} (at least {LEAST_SPEED:.0%})")
    print(f"peak memory: {peak / 1e9:.2f} GB (under {MOST_BYTES / 1e9:.0f})")
    print(f"from a restart to its first commit: {restart:.1f} s (within {MOST_RESTART_SECONDS})")
    return int(speed < LEAST_SPEED or peak >= MOST_BYTES or restart > MOST_RESTART_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

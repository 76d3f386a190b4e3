"""Times ingestion into PostgreSQL beside ingestion into SQLite.

    TAGTIDE_DATA=... python benchmarks/postgres.py [--posts N] [--rounds N] [-- OPTIONS OF RUN]

Each is a whole `tagtide run --until-end --refresh-every never`, by the wall clock, with commits flushed to
the disk. The server has its default settings, and shares the machine. The best round of each counts.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.postgres import Postgres
from support.workers import append, congress_file, post_lines, status_of
from tagtide.state.store import Store

TARGET = 0.7


def rate(feed: Path, db: str, options: list[str]) -> float:
    command = [sys.executable, "-m", "tagtide", "run", feed, "--until-end", "--refresh-every", "never"]
    started = time.monotonic()
    ran = subprocess.run([*command, "--db", db, *options], capture_output=True, text=True)
    seconds = time.monotonic() - started
    if ran.returncode:
        sys.exit(ran.stderr)
    with Store(db) as store:
        return status_of(store).posts / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=351_510)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("options", nargs="*")
    given = parser.parse_args()

    sqlite, postgresql = [], []
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as server:
        lines, feed, few = post_lines(given.posts), Path(folder, "posts.jsonl"), Path(folder, "few.jsonl")
        print(f"{len(lines):,} {'real tweets' if congress_file() else 'synthetic posts'}")
        append(feed, lines)
        append(few, lines[:100])
        rate(few, f"{folder}/compiling.db", given.options)
        for number in range(given.rounds):
            sqlite.append(rate(feed, f"{folder}/{number}.db", given.options))
            postgresql.append(rate(feed, server.new_database(), given.options))
            print(f"SQLite {sqlite[-1]:,.0f} posts a second, PostgreSQL {postgresql[-1]:,.0f}")
    ratio = max(postgresql) / max(sqlite)
    print(f"PostgreSQL runs at {ratio:.0%} of SQLite's speed (at least {TARGET:.0%})")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())

"""Three workers on Kafka and PostgreSQL, under kills, freezes and database crashes, beside one clean replay.

    TAGTIDE_DATA=... python benchmarks/faults.py [--posts N] [--faults N] [--seed N]

It ends with status 1 unless every count is equal and every post is in the output topic. Leases and the limit
on a frozen writer are shortened to 2 s, so that a freeze of up to 8 s outlasts them and the Kafka session.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.kafka import open_cluster
from support.postgres import Postgres
from support.storm import Storm
from support.workers import Fleet, congress_file, counts_of, ids_in, post_lines

MIX = ("kill", "freeze", "database", "kill", "freeze", "database", "kill", "freeze", "broker")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=36)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    lines, faults = post_lines(given.posts), list(islice(cycle(MIX), given.faults))
    random.Random(given.seed).shuffle(faults)
    print(
        f"{len(lines):,} {'real tweets' if congress_file() else 'synthetic posts'}; {dict(Counter(faults))}"
    )
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, Fleet(Path(folder)) as fleet:
        expected, db = fleet.clean_replay(lines), postgres.new_database()
        started = time.monotonic()
        with open_cluster() as kafka:
            storm = Storm(fleet, kafka, db, workers=3, postgres=postgres, freezes=(1, 8), seed=given.seed)
            seen = storm.run(lines, faults)
        seconds, found = time.monotonic() - started, counts_of(db)
        conflicts = sum(worker.log.count("another reader has moved") for worker in fleet.workers)

    differing = [name for name in expected if found[name] != expected[name]]
    missing = ids_in(lines) - set(seen.output)
    print(f"{seconds:.0f} s; {seen.mid_stream} of {len(faults)} faults struck while posts were waiting")
    print(f"{found['posts']:,} posts stored; {conflicts} stale commits refused; {seen.gaps} gaps")
    print(f"{seen.model_version} model versions published")
    print(f"counts that differ from a clean replay: {', '.join(differing) or 'none'}")
    print(f"output: {len(missing):,} posts missing, {len(seen.output) - found['posts']:,} records repeated")
    return int(bool(differing or missing or seen.gaps))


if __name__ == "__main__":
    sys.exit(main())

"""Times every feature through every interface, on inputs of several sizes.

    TAGTIDE_DATA=... python benchmarks/all.py [small] [untuned] [congress] [tenfold]

`small` is 1,000 tweets. `untuned` is every other set joined: two of tweets, and the labelled ones with their
capitalised words made hashtags. `tenfold` is the soak's ten copies of congress, and needs 10 GB of disk.
"""

import argparse
import gzip
import json
import os
import re
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import features
import replay
import soak
import streaming
from timing import describe_machine, verdict

from support.workers import append, congress_file, post_lines

CONGRESS_POSTS = 351_510
INPUTS = ("small", "untuned", "congress", "tenfold")


def untuned_lines() -> Iterator[bytes]:
    data = Path(os.environ["TAGTIDE_DATA"])
    for name in ("seven_topics", "crisislex_t26"):
        yield from gzip.decompress((data / "posts" / f"{name}.jsonl.gz").read_bytes()).splitlines()
    for path in sorted((data / "labelled").glob("*.jsonl.gz")):
        with gzip.open(path) as file:
            for post in map(json.loads, file):
                yield json.dumps(post | {"text": re.sub(r" ([A-Z]\w{3,})", r" #\1", post["text"])}).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", help=f"any of {', '.join(INPUTS)}; all by default")
    chosen = parser.parse_args().inputs or INPUTS
    congress = congress_file()
    if congress is None or set(chosen) - set(INPUTS):
        parser.error(f"set TAGTIDE_DATA to the folder of public data, and choose from {', '.join(INPUTS)}")
    describe_machine()
    replay.compile_kernels()
    lines, once = post_lines(CONGRESS_POSTS), None
    for name in (name for name in INPUTS if name in chosen):
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            file, db = Path(folder, f"{name}.jsonl"), Path(folder, "store.db")
            if name == "congress":
                once, ratio = replay.compare(congress, db)
                replay.judge(ratio)
                streaming.measure(lines)
            elif name == "tenfold":
                once = once or replay.replay(congress, Path(folder, "once.db"))
                append(file, chain.from_iterable(map(soak.Copies(lines).copy, range(10))))
                ratio = (cost := replay.replay(file, db)).wall / once.wall
                verdict(f"replay ({cost})", f"{ratio:.1f} times congress's time", "11", ratio <= 11)
            else:
                append(file, lines[-1000:] if name == "small" else untuned_lines())
                replay.compare(file, db)
                streaming.measure(file.read_bytes().splitlines(), seconds=0)
            features.measure(db)


if __name__ == "__main__":
    main()

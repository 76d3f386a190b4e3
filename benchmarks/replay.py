"""Times a whole default replay beside gensim's skip-gram training alone, on the same posts.

    python benchmarks/replay.py FILE

tagtide's time is that of its process, from the compressed file to the published neighbours. gensim is given
the same words and hashtags already in memory, and only `train` is timed: window 5, 5 epochs, 2 workers.
"""

import argparse
import tempfile
import time
from pathlib import Path

from gensim.models import Word2Vec
from timing import TAGTIDE, Cost, describe_machine, process, verdict

from tagtide.batch.loading import load
from tagtide.stream.formats.options import ReadOptions

TARGET = 3.0


def compile_kernels() -> None:
    process([*TAGTIDE, "demo"])


def replay(file: Path, db: Path) -> Cost:
    return process([*TAGTIDE, "replay", file, "--db", db])


def compare(file: Path, db: Path) -> tuple[Cost, float]:
    """The replay's cost, and its speed as a multiple of gensim's. Leaves the store at `db`."""
    ours = replay(file, db)
    sentences = [list(sentence) for sentence in load(file.name, [file], ReadOptions()).sentences()]
    peer = Word2Vec(sg=1, window=5, epochs=5, workers=2)
    peer.build_vocab(sentences)
    wall, cpu = time.monotonic(), time.process_time()
    peer.train(sentences, total_examples=len(sentences), epochs=peer.epochs)
    wall, cpu = time.monotonic() - wall, time.process_time() - cpu
    print(f"{file.name}, {len(sentences):,} posts")
    print(f"  tagtide replay   {ours}; {len(sentences) / ours.wall:,.0f} posts a second")
    print(
        f"  gensim training  {wall:.2f} s wall, {cpu:.2f} s CPU; {len(sentences) / wall:,.0f} posts a second"
    )
    return ours, wall / ours.wall


def judge(ratio: float) -> None:
    verdict("replay beside gensim", f"{ratio:.2f} times", f"{TARGET:.0f}", ratio >= TARGET)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    describe_machine()
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        judge(compare(parser.parse_args().file, Path(folder, "store.db"))[1])

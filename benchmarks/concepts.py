"""Times conceptualization beside plain NumPy, single texts, and a large import.

    TAGTIDE_DATA=... python benchmarks/concepts.py [--posts N] [--db STORE]
    python benchmarks/concepts.py --import-rows 30000000

`--db` names a store that holds a replay; without it, single texts are asked of an empty store.
Figures other than the opening of a base are CPU time, so that other work on the machine moves them little.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

import tagtide
from tagtide.model.concepts.conceptualizer import Conceptualizer
from tagtide.model.concepts.inference import MIN_SHARE, Inference
from tagtide.model.concepts.settings import RankingSettings
from tagtide.model.cooccurrence import term_term
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.state.knowledge import load_base

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.coranking import Reference

BATCH = 5000
SAMPLE = 1000
_ONE_KERNEL = "import sqlalchemy; from tagtide.model.knowledge.keys import phrase_keys; phrase_keys([])"
_OPEN = """
import sys, time
from tagtide.state.knowledge import Store, load_base
start = time.perf_counter()
base = load_base(Store(sys.argv[1]))
print(f"opens in {time.perf_counter() - start:.2f} s: {len(base):,} terms, {len(base.counts):,} facts")
"""


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def process(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak gigabytes of a Python process."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def batches(texts: list[str]) -> None:
    """From text to ranking. Both sides have the counts of all the texts, and NumPy's caches are warm."""
    base = KnowledgeBase.builtin()
    pairs = term_term(Conceptualizer(base).read(Tokenizer().tokenize(texts)).terms)
    reference, sample = (
        Reference(base, pairs, len(texts), RankingSettings("paper")),
        texts[:: -(-len(texts) // SAMPLE)],
    )
    plain = min(
        seconds(lambda: [reference.paper(reference.segment(text)) for text in sample]) for _ in range(3)
    )
    print(f"{'plain NumPy, as printed':28}{plain / len(sample) * 1e6:8.1f} µs a text")

    for ranking in ("default", "paper"):
        conceptualizer = Conceptualizer(base, RankingSettings(ranking))
        conceptualizer.observe(pairs, len(texts))
        conceptualizer.rank(Tokenizer().tokenize(sample))
        tokenizer, cutting, ranking_alone = Tokenizer(), 0.0, 0.0
        for start in range(0, len(texts), BATCH):
            began = time.process_time()
            tokens = tokenizer.tokenize(texts[start : start + BATCH])
            cut = time.process_time()
            conceptualizer.rank(tokens)
            cutting, ranking_alone = cutting + cut - began, ranking_alone + time.process_time() - cut
        for label, spent in ((ranking, ranking_alone), ("  with tokenising", ranking_alone + cutting)):
            each = spent / len(texts)
            print(f"{label:28}{each * 1e6:8.1f} µs a text, {plain / len(sample) / each:.0f} times as fast")


def single_texts(texts: list[str], db: str) -> None:
    with tagtide.open(db) as tide:
        tide.concepts_many(texts[-SAMPLE:])
        times = [
            seconds(lambda text=text: tide.concepts(text)) * 1e3
            for text in texts[:: -(-len(texts) // SAMPLE)]
        ]
    print(
        "one text from Python: median {:.2f} ms, 95th percentile {:.2f} ms".format(
            *np.percentile(times, [50, 95])
        )
    )
    floor = min(process("-c", "import numba, sqlalchemy")[0] for _ in range(3))
    command = min(process("-m", "tagtide", "concepts", "--db", db, "--", texts[-1])[0] for _ in range(3))
    print(f"tagtide concepts: {command:.2f} s, {command / floor:.1f} times importing numba and SQLAlchemy")
    kernel = min(process("-c", _ONE_KERNEL)[0] for _ in range(3))
    print(f"those imports and one cached kernel: {kernel / floor:.1f} times")


def inferred_concepts(db: str) -> None:
    """Each name that the base has is treated as unknown, and gets a concept from its neighbours."""
    with tagtide.open(db) as tide:
        inference = Inference(load_base(tide.store), tide.vectors("word"))
    names = inference.known_names()
    guesses = [(guess, right) for stem, right in names for guess in inference.concepts(stem)[:1]]
    marks = [concept == right for (concept, share), right in guesses if share >= MIN_SHARE]
    print(f"inferred a concept for {len(marks):,} of {len(names):,} names, the base's own for {sum(marks):,}")


def large_import(rows: int, folder: Path) -> None:
    """Names of one to three words, with a term for every 2.4 rows and a concept for every 5.6."""
    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (100_000, 9), np.uint8)
    words = [row[: 4 + number % 6].tobytes().decode() for number, row in enumerate(letters)]

    def names(size: int, different: int, start: int) -> list[str]:
        skewed = (different * random.random(size) ** 4).astype(np.int64)
        ids = np.where(np.arange(size) % 2, skewed, (start + np.arange(size)) // 2 % different).tolist()
        return [
            " ".join(
                [words[i % 99_991], words[i * 7 % 99_989], words[i * 13 % 99_971]][
                    : 1 if i < 50_000 else 2 + i % 2
                ]
            )
            for i in ids
        ]

    with (folder / "facts.tsv").open("w") as file:
        for start in range(0, rows, 1_000_000):
            size = min(rows - start, 1_000_000)
            columns = (
                names(size, int(rows / 5.6), start),
                names(size, int(rows / 2.4), start),
                random.zipf(2, size).tolist(),
            )
            file.writelines(map("{}\t{}\t{}\n".format, *columns))
    spent, peak = process("-m", "tagtide", "kb", "import", folder / "facts.tsv", "--db", folder / "large.db")
    print(f"{rows:,} rows import in {spent:.0f} s and {peak:.1f} GB", flush=True)
    subprocess.run([sys.executable, "-c", _OPEN, folder / "large.db"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--posts", type=int)
    parser.add_argument("--db")
    parser.add_argument("--import-rows", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.import_rows:
            return large_import(options.import_rows, Path(folder))
        with gzip.open(Path(os.environ["TAGTIDE_DATA"], "posts", "congress.jsonl.gz")) as file:
            texts = [json.loads(line)["text"] for line in islice(file, options.posts)]
        batches(texts)
        single_texts(texts, options.db or f"{folder}/empty.db")
        if options.db:
            inferred_concepts(options.db)


if __name__ == "__main__":
    main()

"""What the embeddings cost beside their peers, and how good the stored model is, by the twin test.

    python benchmarks/embeddings.py FILE [stored] [cold] [warm] [grown] [--report FOLDER]

stored  the neighbours and the exported vectors that `tagtide replay` leaves
cold    cold fits of growing effort beside tuned gensim, each from tokens to vectors
warm    a refresh after 1% new posts beside a cold fit, both published to a SQLite store
grown   a model grown through 100 refreshes beside a cold fit

Times are CPU seconds, with the kernels compiled. Tuned gensim takes minutes: `--report` takes its figures
from an earlier `tagtide evaluate embeddings FILE --method word2vec-tuned` on the same machine.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from tagtide.app.facade import Tagtide
from tagtide.batch.corpus import MIN_USES, Corpus
from tagtide.batch.evaluation import RESULTS
from tagtide.batch.experiments import twins as twin_test
from tagtide.batch.experiments.suggestion import REFRESHES, kept
from tagtide.batch.experiments.twins import K, Twins
from tagtide.batch.loading import corpus_names, load
from tagtide.batch.methods import embeddings
from tagtide.batch.methods.learned import Learned, by_name
from tagtide.batch.plans import LEARNERS
from tagtide.batch.report.results import Results
from tagtide.batch.runs import Figures
from tagtide.model.embedding.settings import NEIGHBORS
from tagtide.model.errors import TagtideError
from tagtide.model.ragged import Array
from tagtide.stream.formats.options import ReadOptions

EFFORTS = (0.5, 0.7, 1.0)
LATE = 0.2
"""A hashtag arrived late if its first use is in this last share of the posts."""

Value = TypeVar("Value")


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def shown(figures: Figures) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())


def records(texts: list[str], first: int = 0) -> Iterator[dict[str, str]]:
    """The reader decodes entities once, and these texts have been through it already."""
    return ({"id": str(first + i), "text": text.replace("&", "&amp;")} for i, text in enumerate(texts))


def stored_neighbors(tide: Tagtide, corpus: Corpus, hashtags: Array, k: int) -> Array:
    ids = {name: i for i, name in enumerate(corpus.hashtag_names)}
    found = np.full((len(hashtags), k), -1)
    for row, hashtag in zip(found, hashtags, strict=True):
        try:
            neighbors = tide.neighbors(corpus.hashtag_names[hashtag], k)
        except TagtideError:  # it has no neighbours yet, which counts as a miss
            continue
        row[: len(neighbors)] = [ids.get(neighbor.hashtag, -1) for neighbor in neighbors]
    return found


def stored(twins: Twins, folder: Path) -> None:
    posts, db, vectors = folder / "twins.jsonl", folder / "stored.db", folder / "vectors.txt"
    posts.write_text("".join(json.dumps(record) + "\n" for record in records(twins.texts())))
    for command in (("replay", posts), ("export", "vectors", "--kind", "hashtag", "-o", vectors)):
        subprocess.run([sys.executable, "-m", "tagtide", *command, "--db", db], check=True)
    exported = KeyedVectors.load_word2vec_format(vectors)
    matrix = by_name(twins.corpus.hashtag_names, exported.index_to_key, exported.vectors)
    with Tagtide(db) as tide:
        served = Learned(
            matrix, neighbors=lambda ids: stored_neighbors(tide, twins.corpus, ids, NEIGHBORS).tolist()
        )
        print(f"stored neighbours: {shown(twins.recall(served))}")
    print(f"exported vectors:  {shown(twins.recall(Learned(matrix)))}")


def cold(twins: Twins, gensim: Figures, seed: int) -> None:
    print(f"tuned gensim: recall {gensim['recall']:.3f} in {gensim['CPU seconds']:.1f} s")
    for effort in EFFORTS:
        model, seconds = timed(lambda effort=effort: embeddings.fit(twins.corpus, seed, False, effort=effort))
        recall = twins.recall(Learned(embeddings.learned_by(model, twins.corpus).hashtags))["recall"]
        ratio = gensim["CPU seconds"] / seconds
        print(f"effort {effort}: vectors' recall {recall:.3f} in {seconds:.1f} s, 1/{ratio:.0f} of gensim's")
        if recall >= gensim["recall"]:
            return


def warm(corpus: Corpus, folder: Path) -> None:
    new = len(corpus) // 100
    old = len(corpus) - new
    hashtags = (corpus.between(0, old).uses() >= MIN_USES).nonzero()[0]
    with Tagtide(folder / "warm.db") as tide:
        tide.learn(records(corpus.texts[:old]))
        _, cold_seconds = timed(tide.refresh)
        before = stored_neighbors(tide, corpus, hashtags, K)
        tide.learn(records(corpus.texts[old:], old))
        _, seconds = timed(tide.refresh)
        after = stored_neighbors(tide, corpus, hashtags, K)
    used = corpus.between(old, len(corpus)).uses()[hashtags] > 0
    print(f"cold fit of {old:,} posts: {cold_seconds:.2f} s")
    print(f"refresh after {new:,} more: {seconds:.2f} s, 1/{cold_seconds / seconds:.1f} of the cold fit")
    print(f"top-{K} neighbours kept: {kept(before, after):.3f} of all {len(hashtags):,} hashtags'")
    print(f"  and {kept(before[used], after[used]):.3f} of those of the {used.sum():,} in the new posts")


def grown(twins: Twins, seed: int) -> None:
    corpus = twins.corpus
    growing = embeddings.Refreshing(seed)
    parts = np.array_split(np.arange(len(corpus)), REFRESHES)
    costs = [timed(lambda part=part: growing.learn(corpus.take(part)))[1] for part in parts]
    fitted, seconds = timed(lambda: embeddings.fit(corpus, seed))
    late = ~corpus.between(0, int(len(corpus) * (1 - LATE))).uses()[twins.scored()].any(axis=1)
    for name, model in (("grown", growing.model), ("cold ", fitted)):
        learned = embeddings.learned_by(model, corpus)
        arrivals = (
            f"; {twins.hits(learned)[late].mean():.3f} on {late.sum()} late pairs" if late.any() else ""
        )
        print(f"{name}: {shown(twins.figures(learned))}{arrivals}")
    last = costs[-REFRESHES // 5 :]
    print(
        f"the last {len(last)} refreshes: median {np.median(last):.2f} s, mean {np.mean(last):.2f} s,",
        end=" ",
    )
    print(f"longest {max(last):.2f} s; the cold fit {seconds:.2f} s")


def tuned_gensim(corpus: Corpus, seed: int, report: Path | None) -> Figures:
    if report is None:
        return twin_test.measure(LEARNERS["word2vec-tuned"], corpus, seed)[0].figures
    results = Results.read(report / RESULTS)
    results.begin(corpus)
    for row in results.rows:
        if (row.corpus, row.table, row.method, row.seed) == (corpus.name, "twins", "word2vec-tuned", seed):
            return row.figures
    sys.exit(f"{report} has no twin test of word2vec-tuned on this corpus with seed {seed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("parts", nargs="*", default=["stored", "cold", "warm", "grown"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--report", type=Path)
    given = parser.parse_args()
    corpus = load(corpus_names([given.file])[0], [given.file], ReadOptions())
    twins = Twins.plant(corpus, given.seed)
    embeddings.compile_kernels()
    with TemporaryDirectory() as folder, threadpool_limits(1):
        parts = {
            "stored": lambda: stored(twins, Path(folder)),
            "cold": lambda: cold(twins, tuned_gensim(corpus, given.seed, given.report), given.seed),
            "warm": lambda: warm(corpus.distinct(), Path(folder)),
            "grown": lambda: grown(twins, given.seed),
        }
        if not parts.keys() >= set(given.parts):
            parser.error(f"the parts are {', '.join(parts)}")
        for part in given.parts:
            print(f"\n{corpus.name}: {part} ({len(twins.scored()):,} pairs of twins)", flush=True)
            parts[part]()


if __name__ == "__main__":
    main()

"""`demo`: a synthetic stream through the real daemon, in a store of its own."""

import json
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import typer

from ...stream.settings import DaemonSettings
from ..facade import Tagtide
from ..synthetic import AMBIGUOUS_TEXTS, SHIFTING_TAG, synthetic_posts
from .console import stopping_on_signals

_PARTS = ((range(4_000), "space"), (range(4_000, 10_000), "music"))


def demo(seed: Annotated[int, typer.Option(help="Another seed gives another stream.")] = 0) -> None:
    """Run a synthetic stream through the real daemon, and show neighbours and concepts."""
    from ...stream.service import Plan, assemble

    print("This stream is synthetic, and its store is temporary. A first run also compiles the kernels.")
    with tempfile.TemporaryDirectory(prefix="tagtide-demo-") as folder:
        feed = Path(folder, "stream.jsonl")
        feed.touch()
        plan = Plan([str(feed)], daemon=DaemonSettings(refresh_every="1s"))
        with (
            Tagtide(Path(folder, "demo.db")) as tide,
            assemble(tide.store, plan) as daemon,
            stopping_on_signals(daemon.stop),
            ThreadPoolExecutor(1) as thread,
        ):
            running = thread.submit(daemon.run)
            try:
                _tell_the_story(tide, feed, seed, running)
            finally:
                daemon.stop.set()


def _tell_the_story(tide: Tagtide, feed: Path, seed: int, running: Future[bool]) -> None:
    for numbers, topic in _PARTS:
        print(
            f"\nStreaming {len(numbers):,} posts, in which #{SHIFTING_TAG} is about {topic} ...", flush=True
        )
        _append(feed, synthetic_posts(numbers, topic, seed))
        while (status := tide.status()).posts < numbers.stop or status.model_batches_behind:
            if running.done():
                running.result()
                raise typer.Abort
            time.sleep(0.1)
        print(f"Neighbours in model version {status.model_version}:")
        for tag in ("baking", "tech", SHIFTING_TAG.lower()):
            print(f"  #{tag:8}", " ".join(f"#{near.hashtag}" for near in tide.neighbors(tag, 5)))
    print("\nConcepts, and each term's sense in its context:")
    for text in AMBIGUOUS_TEXTS:
        found = tide.concepts(text)
        print(f'  "{text}"')
        print("    terms:   ", ", ".join(f"{term.term} ({term.concept})" for term in found.terms))
        print("    concepts:", ", ".join(concept.concept for concept in found.concepts[:4]))


def _append(feed: Path, records: Iterable[dict[str, Any]]) -> None:
    with feed.open("a", encoding="utf-8") as stream:
        stream.write("".join(json.dumps(record) + "\n" for record in records))

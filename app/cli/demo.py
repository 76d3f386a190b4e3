"""`demo`: a synthetic stream through the real daemon, in a store of its own."""

import itertools
import json
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...model.errors import TagtideError
from ...stream.settings import DaemonSettings
from ..facade import Tagtide
from ..synthetic import AMBIGUOUS_TEXTS, SHIFTING_TAG, synthetic_posts
from .console import stopping_on_signals
from .display import say_written, text_output

if TYPE_CHECKING:
    from ...stream.daemon import Daemon

_POSTS_A_SECOND = 5
_PARTS = ((range(4_000), "space"), (range(4_000, 10_000), "music"))


def demo(
    seed: Annotated[int, typer.Option(help="Another seed gives another stream.")] = 0,
    dashboard: Annotated[
        bool, typer.Option("--dashboard", help="Then keep streaming, and serve the dashboard until Ctrl-C.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only write the stream to this new file, as JSON Lines."),
    ] = None,
) -> None:
    """Run a synthetic stream through the real daemon, and show neighbours and concepts."""
    if save is not None:
        return _save(save, seed)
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
                if dashboard:
                    _keep_streaming(tide, feed, seed, daemon)
                else:
                    print("\nTo see it in a browser: `make dashboard`, or `tagtide demo --dashboard`.")
                    print(
                        "To ask it your own questions: `tagtide demo --save tweets.jsonl`, and replay that."
                    )
            finally:
                daemon.stop.set()


def _save(path: Path, seed: int) -> None:
    if path.is_file():
        raise TagtideError(f"{path} is there already: name a new file")
    with text_output(path) as stream:
        for numbers, topic in _PARTS:
            stream.write(_lines(synthetic_posts(numbers, topic, seed)))
    say_written(path, f"{_PARTS[-1][0].stop:,} synthetic posts")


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


def _keep_streaming(tide: Tagtide, feed: Path, seed: int, daemon: "Daemon") -> None:
    from ..http.server import serving

    numbers, topic = _PARTS[-1]
    with serving(tide, daemon=daemon) as url:
        print(f"\nThe dashboard is at {url}. Ctrl-C ends the demo.", flush=True)
        for start in itertools.count(numbers.stop, _POSTS_A_SECOND):
            if daemon.stop.wait(1):
                return
            _append(feed, synthetic_posts(range(start, start + _POSTS_A_SECOND), topic, seed))


def _append(feed: Path, records: Iterable[dict[str, Any]]) -> None:
    with feed.open("a", encoding="utf-8") as stream:
        stream.write(_lines(records))


def _lines(records: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)

"""How fast and how exact neighbours are, in a large synthetic store that a daemon is writing to.

    python benchmarks/neighbors.py [--hashtags 100000] [--rate 1000] [--seconds 60] [--folder DIR]

Python is timed beside gensim's `most_similar` on the same vectors. HTTP is timed beside the empty endpoint of
a bare FastAPI application in the same process, for `tagtide serve` and for `run --serve`. The calls take
turns, each with a random hashtag, and the figures are medians of wall time. Then the daemon stops, and its
lists are compared with brute force and between the interfaces. `--folder` keeps the store for another run.
"""

import argparse
import json
import random
import re
import socket
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tagtide

K = 10
TOPIC_SIZE = 25
USES = 3
SAMPLE = 1000
TAGTIDE = [sys.executable, "-m", "tagtide"]

Ask = Callable[[str], Any]


def name(number: int) -> str:
    return "".join("bcdfghklmn"[int(digit)] + "o" for digit in f"{number:06}")


def post(first: int, hashtags: int, chance: random.Random) -> dict[str, str]:
    """Two hashtags of one topic, with words of that topic, of the first hashtag, and of everybody."""
    topic = first // TOPIC_SIZE
    second = min(topic * TOPIC_SIZE + chance.randrange(TOPIC_SIZE), hashtags - 1)
    words = [topic * 7919 + 101 * chance.randrange(30) for _ in range(5)]
    words += [first * 31 + chance.randrange(4) for _ in range(2)]
    words += [int(chance.paretovariate(0.4)) for _ in range(3)]
    text = " ".join(f"z{name(word % 30_000)}" for word in words) + f" #{name(first)} #{name(second)}"
    return {"id": f"{chance.getrandbits(64)}", "text": text}


def build(db: Path, hashtags: int) -> None:
    chance, started = random.Random(0), time.monotonic()
    with tagtide.open(db) as tide:
        tide.learn(post(tag, hashtags, chance) for _ in range(USES) for tag in range(hashtags))
        tide.refresh()
    print(f"built the store in {time.monotonic() - started:.0f} s", flush=True)


@contextmanager
def feeding(file: Path, hashtags: int, rate: int) -> Iterator[None]:
    """Appends posts, in which a few hashtags are common and most are rare."""
    stop, chance = threading.Event(), random.Random(time.time())
    posts = (post(int(hashtags ** chance.random()) - 1, hashtags, chance) for _ in count())

    def feed() -> None:
        started = time.monotonic()
        for step in count(1):
            with file.open("a") as lines:
                lines.write("".join(json.dumps(record) + "\n" for record in islice(posts, rate // 10)))
            if stop.wait(started + step / 10 - time.monotonic()):
                return

    thread = threading.Thread(target=feed)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def command_beside_an_empty_endpoint() -> None:
    """The child process of `server`."""
    from fastapi import FastAPI, Response

    from tagtide.app.cli import main
    from tagtide.app.http.server import running

    bare = FastAPI()

    @bare.get("/empty")
    async def empty() -> Response:
        return Response(b"[]")

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with running(bare, listener) as url:
        print(url, file=sys.stderr, flush=True)
        del sys.argv[1]
        main()


@contextmanager
def server(*arguments: str) -> Iterator[tuple[Ask, Ask]]:
    """Runs a command that serves. Gives a call of its neighbours, and one of the empty endpoint."""
    command = [sys.executable, __file__, "child", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            found = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in child.stderr or ())
            empty, ours = (int(match[1]) for match in islice(filter(None, found), 2))
            yield client(ours, f"/v1/hashtags/{{}}/neighbors?k={K}"), client(empty, "/empty")
        finally:
            child.terminate()
            child.communicate()


def client(port: int, path: str) -> Ask:
    connection = HTTPConnection("127.0.0.1", port, timeout=60)

    def ask(tag: str) -> bytes:
        try:
            connection.request("GET", path.format(tag))
            response = connection.getresponse()
        except ConnectionError:  # the server closes an idle connection
            connection.close()
            connection.request("GET", path.format(tag))
            response = connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()

    return ask


def race(contestants: dict[str, Ask], tags: list[str], seconds: float) -> None:
    """Each in turn makes twenty calls. A busy machine slows long calls most, so CPU time is shown too."""
    wall: dict[str, list[float]] = {label: [] for label in contestants}
    cpu: dict[str, list[float]] = {label: [] for label in contestants}
    chance, end = random.Random(1), time.monotonic() + seconds
    while time.monotonic() < end:
        for label, ask in contestants.items():
            for tag in chance.sample(tags, 20):
                used, started = time.thread_time(), time.perf_counter()
                ask(tag)
                wall[label].append(time.perf_counter() - started)
                cpu[label].append(time.thread_time() - used)
    for label, times in wall.items():
        median, slow = 1e3 * statistics.median(times), 1e3 * statistics.quantiles(times, n=100)[-1]
        print(f"{label:20} {len(times):6,} calls, median {median:7.3f} ms, 99% within {slow:7.2f} ms")
    print(
        f"Python is {ratio(wall, 'gensim', 'Python'):.1f} times as fast as gensim;"
        f" {ratio(cpu, 'gensim', 'Python'):.1f} times by the caller's CPU time"
    )
    for label in ("serve", "run --serve"):
        print(f"{label} takes {ratio(wall, label, f'{label}, empty'):.2f} times an empty endpoint")


def ratio(times: dict[str, list[float]], first: str, second: str) -> float:
    return statistics.median(times[first]) / statistics.median(times[second])


def exact_share(tide: tagtide.Tagtide, tags: list[str]) -> float:
    """The stored share of the true top ten under the model's score. Equal scores are equally right."""
    import numpy as np

    from tagtide.model.embedding.neighbors import Similarity
    from tagtide.state import versions

    with tide.store.read() as connection:
        embeddings = versions.load(connection)
        similarity = Similarity(embeddings.tables["hashtags"], embeddings.tables.get("profiles"))
        row = {
            tag: at for at, tag in enumerate(versions.named(connection, "hashtag", embeddings.hashtags).names)
        }
    right = 0
    for tag in tags:
        scores = similarity.scores(np.array([row[tag]]))[0]
        scores[row[tag]] = -np.inf
        tenth = np.partition(scores, -K)[-K]
        right += sum(scores[row[near.hashtag]] >= tenth - 1e-6 for near in tide.neighbors(tag, K))
    return right / (K * len(tags))


def agreeing(tide: tagtide.Tagtide, db: Path, over_http: Ask, tags: list[str]) -> int:
    def pairs(answer: bytes) -> list[tuple[str, float]]:
        return [(near["hashtag"], near["score"]) for near in json.loads(answer)]

    def answers(tag: str) -> Iterable[list[tuple[str, float]]]:
        sql = f"SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = ? ORDER BY rank LIMIT {K}"
        yield connection.execute(sql, [tag]).fetchall()
        yield pairs(subprocess.check_output([*TAGTIDE, "neighbors", tag, "--json", "--db", str(db)]))
        yield pairs(over_http(tag))

    with closing(sqlite3.connect(db)) as connection:
        ours = {tag: [(near.hashtag, near.score) for near in tide.neighbors(tag, K)] for tag in tags}
        return sum(all(answer == ours[tag] for answer in answers(tag)) for tag in tags)


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < end, "the daemon is stuck"
        time.sleep(0.5)


def measure(folder: Path, hashtags: int, rate: int, seconds: float) -> None:
    from gensim.models import KeyedVectors

    db, feed = folder / f"neighbors-{hashtags}.db", folder / f"feed-{time.time_ns()}.jsonl"
    if not db.exists():
        build(db, hashtags)
    feed.touch()
    with tagtide.open(db) as tide, server("serve", "--port", "0", "--db", str(db)) as alone:
        vectors = tide.vectors("hashtag")
        peer = KeyedVectors(vectors.matrix.shape[1])
        peer.add_vectors(vectors.names, vectors.matrix)
        peer.fill_norms()
        print(f"{len(vectors.names):,} hashtags have neighbours", flush=True)
        daemon = ("run", str(feed), "--serve", "0", "--refresh-every", "10s", "--db", str(db))
        with server(*daemon) as beside, feeding(feed, hashtags, rate):
            at_rest = tide.status().posts
            wait_until(lambda: tide.status().posts > at_rest)
            before, started = tide.status(), time.monotonic()
            contestants = {"gensim": lambda tag: peer.most_similar(tag, topn=K), "Python": tide.neighbors}
            contestants |= dict(zip(("serve", "serve, empty"), alone, strict=True))
            contestants |= dict(zip(("run --serve", "run --serve, empty"), beside, strict=True))
            race(contestants, vectors.names, seconds)
            after, elapsed = tide.status(), time.monotonic() - started
            print(
                f"meanwhile {(after.posts - before.posts) / elapsed:,.0f} posts a second went in,"
                f" and {after.model_version - before.model_version} model versions came out"
            )
            wait_until(lambda: tide.status().model_version > before.model_version)  # patched lists
        tags = random.Random(2).sample(vectors.names, min(SAMPLE, len(vectors.names)))
        refreshes = tide.status().model_version - before.model_version
        print(f"after {refreshes} refreshes, {exact_share(tide, tags):.2%} of the exact top {K} are stored")
        print(f"SQL, the command, Python and HTTP agree on {agreeing(tide, db, alone[0], tags[:10])} of 10")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hashtags", type=int, default=100_000)
    parser.add_argument("--rate", type=int, default=1000, help="posts a second")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as temporary:
        measure(given.folder or Path(temporary), given.hashtags, given.rate, given.seconds)


if __name__ == "__main__":
    command_beside_an_empty_endpoint() if sys.argv[1:2] == ["child"] else main()

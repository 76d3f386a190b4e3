"""Times every feature through the command line, Python, HTTP and SQL, on a store that exists.

    python benchmarks/features.py STORE.db

A command is a whole process on its second run. The other three are the median of calls after the first, on
an open store or connection. The floors are a bare import, an empty endpoint and `SELECT 1`. The last
rows add posts to the store.
"""

import argparse
import json
import os
import sqlite3
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from timing import TAGTIDE, Cost, call, describe_machine, process, verdict

import tagtide
from tagtide.app.http.server import serving

TEXT = "Apple and Microsoft ask the Senate for help with vaccines and new schools"
_FLOORS = {
    "neighbors": [sys.executable, "-c", "import sqlalchemy"],
    "concepts": [sys.executable, "-c", "import numba, sqlalchemy"],
}


Command = Sequence[str | Path]


class Feature(NamedTuple):
    command: Command | Callable[[], Command]
    """A function where each run needs other arguments."""
    python: Callable[[], object] | None = None
    http: str | tuple[str, Callable[[], bytes]] | None = None
    """A path to get, or one to post a body to."""
    sql: str | None = None


def questions(tide: tagtide.Tagtide, folder: str) -> dict[str, Feature]:
    tag, text = tide.complete("", 3)[-1].hashtag, quote(TEXT)
    at, nowhere = f"/v1/hashtags/{quote(tag)}", ["-o", os.devnull]
    concept = tide.hashtag_concepts(tag).concepts[0].concept
    return {
        "neighbors": Feature(
            ["neighbors", tag],
            partial(tide.neighbors, tag),
            f"{at}/neighbors",
            f"SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = '{tag}' ORDER BY rank",
        ),
        "neighbors, why": Feature(
            ["neighbors", tag, "--why"], partial(tide.explain_neighbors, tag), f"{at}/neighbors/explained"
        ),
        "concepts": Feature(
            ["concepts", TEXT],
            partial(tide.concepts, TEXT),
            f"/v1/concepts?text={text}",
            "SELECT concept, score FROM post_concepts WHERE post = 500",
        ),
        "hashtag's concepts": Feature(
            ["concepts", "--hashtag", tag], partial(tide.hashtag_concepts, tag), f"{at}/concepts"
        ),
        "kb show": Feature(["kb", "show", "apple"], partial(tide.term, "apple"), "/v1/terms/apple"),
        "suggest": Feature(["suggest", TEXT], partial(tide.suggest, TEXT), f"/v1/suggest?text={text}"),
        "topics": Feature(["topics"], tide.topics, "/v1/topics"),
        "status": Feature(["status"], tide.status, "/v1/status"),
        "hashtag": Feature(
            ["hashtag", tag],
            partial(tide.overview, tag),
            at,
            f"SELECT * FROM hashtag_counts WHERE hashtag = '{tag}'",
        ),
        "words": Feature(["words", tag], partial(tide.related_words, tag), f"{at}/words"),
        "examples": Feature(
            ["examples", tag],
            partial(tide.example_posts, tag),
            f"{at}/posts",
            f"SELECT text FROM posts_by_hashtag WHERE hashtag = '{tag}' LIMIT 10",
        ),
        "volume": Feature(
            ["volume", tag],
            partial(tide.volume, tag),
            f"{at}/volume",
            f"SELECT day, posts FROM hashtag_daily WHERE hashtag = '{tag}'",
        ),
        "search": Feature(
            ["search", TEXT], partial(tide.search_hashtags, TEXT), f"/v1/search/hashtags?q={text}"
        ),
        "search posts": Feature(
            ["search", TEXT, "--posts"], partial(tide.search_posts, TEXT), f"/v1/search/posts?q={text}"
        ),
        "search by concept": Feature(
            ["search", "--concept", concept],
            partial(tide.hashtags_by_concept, concept),
            f"/v1/concepts/{quote(concept)}/hashtags",
        ),
        "complete": Feature(["complete", "co"], partial(tide.complete, "co"), "/v1/hashtags?prefix=co"),
        "sppmi": Feature(["sppmi", "today"], partial(tide.sppmi, "today"), "/v1/words/today/sppmi"),
        "trends": Feature(["trends"], tide.trends, "/v1/trends"),
        "compare": Feature(["compare", tag], partial(tide.compare, tag), f"{at}/compare"),
        "expand": Feature(["expand", tag], partial(tide.expand, [tag]), f"/v1/expand?seed={quote(tag)}"),
        "variants": Feature(["variants"], tide.variants, "/v1/variants"),
        "map": Feature(["map"], tide.hashtag_map, "/v1/map"),
        "export vectors": Feature(["export", "vectors", "--kind", "hashtag", *nowhere], tide.vectors),
        "export counts": Feature(
            ["export", "counts", "--relation", "hashtag-word", *nowhere],
            lambda: deque(tide.counts("hashtag-word"), 0),
        ),
        "export graph": Feature(["export", "graph", "-o", f"{folder}/graph.gexf"]),
        "export posts": Feature(["export", "posts", "-o", f"{folder}/posts.parquet"]),
        "check": Feature(["check"]),
    }


def changes(tide: tagtide.Tagtide, db: Path, folder: str) -> dict[str, Feature]:
    with closing(sqlite3.connect(db)) as plain:
        latest = plain.execute("SELECT id, text FROM posts ORDER BY number DESC LIMIT 1000").fetchall()
    known, texts = zip(*latest, strict=True)
    numbers, doomed = count(), count()

    def posts() -> list[dict[str, str]]:
        turn = next(numbers)
        return [{"id": f"new{turn}-{n}", "text": f"{text} word{turn}"} for n, text in enumerate(texts)]

    def saved() -> Path:
        path = Path(folder, f"{next(numbers)}.jsonl")
        path.write_text("".join(json.dumps(post) + "\n" for post in posts()))
        return path

    return {
        "backup": Feature(lambda: ["backup", f"{folder}/{next(numbers)}.db"]),
        "learn 1,000 posts, and refresh": Feature(
            lambda: ["replay", saved()], lambda: (tide.learn(posts()), tide.refresh())
        ),
        "learn 1,000 posts": Feature(
            lambda: ["run", saved(), "--until-end", "--refresh-every", "never"],
            lambda: tide.learn(posts()),
            ("/v1/records", lambda: json.dumps(posts()).encode()),
        ),
        "forget a post": Feature(
            lambda: ["forget", known[next(doomed)]], lambda: tide.forget(known[next(doomed)])
        ),
    }


def fetch(server: HTTPConnection, path: str, body: Callable[[], bytes] | None = None) -> None:
    server.request("POST" if body else "GET", path, body and body(), {"Content-Type": "application/json"})
    answer = server.getresponse()
    text = answer.read()
    if answer.status != 200:
        raise RuntimeError(f"{path}: {text.decode()}")


def _in_turn(commands: Sequence[Command]) -> list[Cost]:
    return [process(command) for command in commands]


def measure(db: Path) -> None:
    def row(name: str, command: Callable[[], Command], *calls: Callable[[], object] | None) -> None:
        cost = process(command())
        cost = min([cost, *(process(command()) for _ in range(4 if cost.wall < 1.5 else cost.wall < 5))])
        cells = [f"{call(action, 0.3) * 1000:,.2f}" if action else "" for action in calls]
        print(
            f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:,.0f} | {' | '.join(cells)} |",
            flush=True,
        )

    print(
        "| Feature | Command, wall s | CPU s | Peak MB | Python ms | HTTP ms | SQL ms |\n" + "|---" * 7 + "|"
    )
    with (
        tagtide.open(db) as tide,
        serving(tide, refresh_seconds=None) as url,
        closing(sqlite3.connect(db)) as plain,
        tempfile.TemporaryDirectory() as folder,
    ):

        def as_process(given: Command | Callable[[], Command]) -> Callable[[], Command]:
            return lambda: [*TAGTIDE, *(given() if callable(given) else given), "--db", db]

        def over_http(request: str | tuple[str, Callable[[], bytes]] | None) -> Callable[[], None] | None:
            arguments = (request,) if isinstance(request, str) else request
            return partial(fetch, HTTPConnection(urlsplit(url).netloc), *arguments) if arguments else None

        def in_sql(sql: str | None) -> Callable[[], object] | None:
            return (lambda: plain.execute(sql).fetchall()) if sql else None

        row("`import sqlalchemy`", _FLOORS["neighbors"].copy, None, over_http("/healthz"), in_sql("SELECT 1"))
        row("`import numba, sqlalchemy`", _FLOORS["concepts"].copy, None, None, None)
        asked = questions(tide, folder)
        # In turns, since a machine's speed drifts. The quickest round of each counts.
        turns = {name: (as_process(asked[name].command)(), floor) for name, floor in _FLOORS.items()}
        walls = {
            name: [min(costs).wall for costs in zip(*(_in_turn(pair) for _ in range(10)), strict=True)]
            for name, pair in turns.items()
        }
        for name, each in (asked | changes(tide, db, folder)).items():
            row(name, as_process(each.command), each.python, over_http(each.http), in_sql(each.sql))
    for name, (ours, floor) in walls.items():
        figure = f"{ours:.2f} s and {floor:.2f} s, {ours / floor:.2f} times"
        verdict(f"`tagtide {name}` beside its imports", figure, "within 2", ours <= 2 * floor)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    describe_machine()
    measure(parser.parse_args().db)

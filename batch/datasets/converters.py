"""Turns each upstream file into records with `id`, `text` and, where known, `created_at` and `label`."""

import csv
import io
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath

Row = dict[str, str]

_MENTION = re.compile(r"(?<!\w)@\w{1,15}")
_HASHTAG = re.compile(r"(?<![&\w])#\w*[^\W\d]")
_SENTENCE_END = re.compile(r"(?:[a-z]{4}|[\d)]|[A-Z]{2})\.(?= [A-Z]|[A-Z][a-z]+ [a-z])")
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657

_NEWS_CLASSES = ("World", "Sports", "Business", "Sci/Tech")
_DBPEDIA_CLASSES = (
    "Artist", "Company", "OfficeHolder", "Building", "Village", "Plant", "EducationalInstitution", "Animal",
    "Album", "WrittenWork", "NaturalPlace", "MeanOfTransportation", "Athlete", "Film",
)  # fmt: skip


def _lines(data: bytes) -> io.StringIO:
    return io.StringIO(data.decode("utf-8-sig"), newline="")


def _timestamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _tweet(tweet_id: str | int, text: str, label: str) -> Row:
    """Since late 2010 a tweet's id begins with its time."""
    seconds = ((int(tweet_id) >> 22) + _SNOWFLAKE_EPOCH_MS) // 1000
    created_at = _timestamp(datetime.fromtimestamp(seconds, UTC))
    return {"id": str(tweet_id), "created_at": created_at, "text": text, "label": label}


def congress(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    """Only the tweets that have a hashtag."""
    for row in csv.DictReader(_lines(data), delimiter="|"):
        if _HASHTAG.search(row["text"] or ""):
            time = datetime.strptime(row["created_at"], "%a %b %d %H:%M:%S %z %Y")
            yield {"id": row["id"], "created_at": _timestamp(time), "text": row["text"]}


def seven_topics(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    from pyarrow import parquet

    for row in parquet.read_table(io.BytesIO(data), columns=["id", "text"]).to_pylist():
        yield _tweet(row["id"], _MENTION.sub("@user", row["text"]), path.stem.removeprefix("api_"))


def crisislex(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    rows = csv.reader(_lines(data))
    next(rows, None)
    for tweet_id, text, *_, informativeness in filter(None, rows):
        tweet = _tweet(tweet_id, _MENTION.sub("@user", text), path.parent.name)
        yield tweet | {"informativeness": informativeness}


def trec(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    """Lines of `COARSE:fine question`, in Latin-1."""
    for number, line in enumerate(data.splitlines()):
        label, question = line.decode("latin-1").split(" ", 1)
        yield {"id": f"trec-{path.suffix[1:]}-{number}", "text": question, "label": label.split(":")[0]}


def news_titles(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    for number, (label, title, _) in enumerate(csv.reader(_lines(data))):
        yield {"id": f"ag-{number}", "text": title, "label": _NEWS_CLASSES[int(label) - 1]}


def wiki_first(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    for number, (label, abstract) in enumerate(csv.reader(_lines(data))):
        end = _SENTENCE_END.search(abstract)
        sentence = abstract[: end.end() if end else None].strip()
        yield {"id": f"dbp-{path.stem}-{number}", "text": sentence, "label": _DBPEDIA_CLASSES[int(label) - 1]}


def tweet_topics(path: PurePosixPath, data: bytes) -> Iterator[Row]:
    for row in json.loads(data):
        yield _tweet(row["id"], row["text"], row["label_name"])

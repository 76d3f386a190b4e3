"""Times every input format beside plain JSON Lines, from the file to the records.

    TAGTIDE_DATA=... python benchmarks/formats.py [--posts N] [--rounds N]

The general formats hold the same tweets of the congress corpus. The services' formats are the sample files
of the data folder, repeated. Speed is CPU time per byte of the uncompressed file, the best of several rounds.
"""

import argparse
import bz2
import csv
import gzip
import io
import json
import lzma
import os
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

import pyarrow
import pyarrow.parquet
import zstandard

from tagtide.stream.sources.files import FileSource

TARGET = 0.5
Posts = list[dict[str, str]]


def table(posts: Posts, delimiter: str, time_format: str | None = None) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["id", "created_at", "text"])
    for post in posts:
        created_at = post["created_at"]
        spelled = datetime.fromisoformat(created_at).strftime(time_format) if time_format else created_at
        writer.writerow([post["id"], spelled, post["text"]])
    return text.getvalue().encode()


def parquet(posts: Posts) -> bytes:
    file = io.BytesIO()
    rows = [{**post, "created_at": datetime.fromisoformat(post["created_at"])} for post in posts]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file, compression="none")
    return file.getvalue()


def repeated(sample: Path, size: int) -> bytes:
    content = sample.read_bytes()
    times = size // len(content) + 1
    if sample.suffix == ".csv":
        header, _, rows = content.partition(b"\n")
        return header + b"\n" + rows * times
    return (content.rstrip() + b"\n") * times


def inputs(data: Path, count: int) -> Iterator[tuple[str, bytes, int]]:
    """Each file's name, content and size before compression."""
    with gzip.open(data / "posts/congress.jsonl.gz") as file:
        lines = list(islice(file, 0, count * 5, 5))
    plain, posts = b"".join(lines), [json.loads(line) for line in lines]
    contents = {
        "plain.jsonl": plain,
        "array.json": json.dumps(posts, ensure_ascii=False).encode(),
        "indented.json": json.dumps(posts, ensure_ascii=False, indent=2).encode(),
        "table.csv": table(posts, ","),
        "table.tsv": table(posts, "\t"),
        "spreadsheet_dates.csv": table(posts, ";", "%d.%m.%Y %H:%M"),
        "table.parquet": parquet(posts),
        "lines.txt": "".join(" ".join(post["text"].split()) + "\n" for post in posts).encode(),
    }
    for sample in sorted((data / "formats").iterdir()):
        if sample.suffix in (".jsonl", ".json", ".js", ".csv"):
            contents[sample.name] = repeated(sample, len(plain))
    yield from ((name, content, len(content)) for name, content in contents.items())
    for suffix, module in {"zst": zstandard, "gz": gzip, "xz": lzma, "bz2": bz2}.items():
        yield f"plain.jsonl.{suffix}", module.compress(plain), len(plain)


def read(path: Path) -> tuple[float, int]:
    start, records = time.process_time(), 0
    source = FileSource([path], lambda partition: None)
    while (reading := source.read(5000, 0)) is not None:
        records += len(reading.records)
    return time.process_time() - start, records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=40_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if "TAGTIDE_DATA" not in os.environ:
        parser.error("set TAGTIDE_DATA to the folder of public data")
    with tempfile.TemporaryDirectory() as folder:
        sizes: dict[Path, int] = {}
        for name, content, size in inputs(Path(os.environ["TAGTIDE_DATA"]), arguments.posts):
            Path(folder, name).write_bytes(content)
            sizes[Path(folder, name)] = size
        rounds = [{path: read(path) for path in sizes} for _ in range(arguments.rounds)]
        packed, start = Path(folder, "plain.jsonl.bz2").read_bytes(), time.process_time()
        floor = len(bz2.decompress(packed)) / (time.process_time() - start)
    print("| File | MB a second | µs a record | Against plain JSON Lines |\n|---|---|---|---|")
    plain = None
    for path, size in sizes.items():
        seconds, records = min(results[path] for results in rounds)
        speed = size / seconds
        plain = plain or speed
        ratio = f"{speed / plain:.2f}" + (f", under the target of {TARGET}" if speed < TARGET * plain else "")
        print(f"| {path.name} | {speed / 1e6:.0f} | {seconds / records * 1e6:.1f} | {ratio} |")
    print(f"\nbz2.decompress alone: {floor / 1e6:.0f} MB a second")


if __name__ == "__main__":
    main()

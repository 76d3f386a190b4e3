"""Fetches a dataset from its repository or from a clone, converts it, and checks it."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from ...model.errors import TagtideError
from .catalogue import Dataset
from .converters import Row

GITHUB = "https://github.com"
MAX_DOWNLOAD = 4 << 30
MAX_FILE = 256 << 20
TIMEOUT = 60


def fetch(dataset: Dataset, folder: Path, origin: str = GITHUB) -> Path:
    """Put the dataset into the data folder. `origin` is GitHub, a mirror of it, or the folder of a clone.

    Nothing gets the dataset's file name unless it has the dataset's checksum.
    """
    remote = origin.startswith(("https://", "http://"))
    rows: list[Row] = []
    for path, data in _downloaded(dataset, origin) if remote else _cloned(dataset, Path(origin)):
        try:
            rows += dataset.convert(path, data)
        except (ValueError, LookupError, TypeError, csv.Error) as error:
            raise TagtideError(
                f"{path} of {dataset.repository} is not laid out as expected: {error!r}."
            ) from None
    if not rows:
        raise TagtideError(
            f"{origin} has no records in {', '.join(dataset.paths)}; is it {dataset.repository}?"
        )
    if dataset.unique_ids:
        rows = list({row["id"]: row for row in reversed(rows)}.values())[::-1]
    rows.sort(key=lambda row: row.get("created_at", ""))

    target = dataset.path(folder)
    unverified = target.with_name(f"{dataset.name}.unverified.jsonl.gz")
    target.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(unverified, "wt", encoding="utf-8", compresslevel=6) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    if dataset.checksum_of(rows) != dataset.checksum:
        raise TagtideError(
            f"{dataset.name} fails its checksum ({len(rows):,} records, {dataset.records:,} expected); "
            f"what arrived is in {unverified}, and figures on it may differ from the published ones."
        )
    return unverified.replace(target)


def is_intact(dataset: Dataset, folder: Path) -> bool:
    """Whether the data folder's copy is there and has the dataset's checksum."""
    try:
        with gzip.open(dataset.path(folder), "rt", encoding="utf-8") as file:
            return dataset.checksum_of(map(json.loads, file)) == dataset.checksum
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError):
        return False


def _cloned(dataset: Dataset, clone: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    for pattern in dataset.paths:
        for path in sorted(clone.glob(pattern)):
            yield PurePosixPath(path.relative_to(clone).as_posix()), path.read_bytes()


def _downloaded(dataset: Dataset, origin: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    repository = f"{origin.rstrip('/')}/{dataset.repository}"
    for path in dataset.paths:
        with TemporaryFile() as file:
            if "*" in path:
                _download(f"{repository}/archive/{dataset.commit}.zip", file, MAX_DOWNLOAD)
                yield from _members(file, path)
            else:
                _download(f"{repository}/raw/{dataset.commit}/{quote(path)}", file, MAX_FILE)
                yield PurePosixPath(path), file.read()


def _download(url: str, file: IO[bytes], limit: int) -> None:
    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            while block := response.read(1 << 20):
                file.write(block)
                if file.tell() > limit:
                    raise TagtideError(f"{url} is larger than {limit >> 20:,} MB, so it is not the dataset.")
    except (OSError, HTTPException) as error:
        raise TagtideError(
            f"Cannot download {url}: {error}. Try again, or give a clone with --origin."
        ) from None
    file.seek(0)


def _members(file: IO[bytes], pattern: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Members are read, never unpacked, so their names cannot reach the file system."""
    try:
        with ZipFile(file) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                path = PurePosixPath(*PurePosixPath(member.filename).parts[1:])
                if not ("/" / path).match(f"/{pattern}"):
                    continue
                if member.file_size > MAX_FILE:
                    raise TagtideError(
                        f"{path} is larger than {MAX_FILE >> 20} MB, so it is not the dataset."
                    )
                yield path, archive.read(member)
    except (BadZipFile, zlib.error) as error:
        raise TagtideError(f"The downloaded archive is damaged ({error}); try again.") from None

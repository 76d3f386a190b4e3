"""Reads files, in any format that the daemon reads, into a corpus."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..model.batch import Events
from ..model.errors import TagtideError
from ..model.identity import admit, hash_text
from ..model.records import Post, Record
from ..state.tombstones import delete_keys
from ..stream.formats.options import ReadOptions
from ..stream.formats.values import storable
from ..stream.sources.files import FileSource
from .corpus import Corpus

log = logging.getLogger("tagtide")


def _records(paths: Sequence[Path], options: ReadOptions) -> Iterator[Record]:
    with closing(FileSource(paths, lambda partition: None, options)) as source:
        while reading := source.read(10_000, 1.0):
            yield from reading.records
            source.acknowledge(reading.moves)


def read_posts(paths: Sequence[Path], options: ReadOptions) -> list[Post]:
    """The posts that a store would hold after these files, in time order if all have times."""
    events = Events.sort(_records(paths, options))
    if rejected := events.rejected:
        first = rejected[0]
        log.warning(
            "%d records could not be read; the first, %s: %s", len(rejected), first.position, first.reason
        )
    verdict = admit(
        events.posts,
        [hash_text(post.text) for post in events.posts],
        stored=(),
        tombstones=delete_keys(events),
        deleted_authors={(record.platform, record.author) for record in events.deleted_authors},
    )
    kept = [events.posts[row] for row in verdict.added]
    if all(post.created_at is not None for post in kept):
        kept.sort(key=lambda post: post.created_at or 0)
    return kept


def corpus_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its endings, or its whole path where that would not tell them apart."""
    short = [re.sub(r"(\.[A-Za-z]\w*){1,2}$", "", path.resolve().name) for path in paths]
    return [
        storable(name if name and short.count(name) == 1 else str(path))
        for name, path in zip(short, paths, strict=True)
    ]


def load(name: str, paths: Sequence[Path], options: ReadOptions, label_field: str | None = None) -> Corpus:
    """A label field that is named must be there. With none, `label` is used if it is there."""
    field = "label" if label_field is None else label_field
    posts = read_posts(paths, replace(options, pass_through=(field,) if field else ()))
    if not posts:
        raise TagtideError(f"There are no posts in {', '.join(map(str, paths))}.")
    values = [(post.extra or {}).get(field) for post in posts]
    labels = [None if value is None else str(value).strip() for value in values]
    if label_field and not any(labels):
        raise TagtideError(f"No post of {name} has a value in {label_field!r}; check --label-field.")
    return Corpus.from_texts(name, [post.text for post in posts], labels, [post.tags for post in posts])

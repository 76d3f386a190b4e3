"""Reads files, in any format that the daemon reads, into a corpus."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..model.errors import TagtideError
from ..model.records import ANY_PLATFORM, Delete, DeleteAuthor, Post, Record, Rejected, Repost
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
    """Each post once, in time order if all have times. A repost gives its original; deletes are obeyed."""
    posts: dict[tuple[str, str, str], Post] = {}
    deleted: set[tuple[str, str | None]] = set()
    closed: set[tuple[str, str | None]] = set()
    rejected: list[Rejected] = []
    for record in _records(paths, options):
        match record.original if isinstance(record, Repost) else record:
            case Post() as post:
                posts.setdefault((post.platform, post.id, post.text), post)
            case Delete(id=post_id, platform=platform):
                deleted.add((platform, post_id))
            case DeleteAuthor(author=author, platform=platform):
                closed.add((platform, author))
            case Rejected() as fault:
                rejected.append(fault)
    if rejected:
        first = rejected[0]
        log.warning(
            "%d records could not be read; the first, %s: %s", len(rejected), first.position, first.reason
        )

    def stands(post: Post) -> bool:
        names = {(where, name) for where in (post.platform, ANY_PLATFORM) for name in (post.id, post.alias)}
        return (post.platform, post.author) not in closed and not names & deleted

    kept = list(filter(stands, posts.values()) if deleted or closed else posts.values())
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

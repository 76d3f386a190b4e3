"""`rejected`, `forget`, `check` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from ...model.errors import TagtideError
from ...stream.formats.options import ReadOptions
from ..facade import Tagtide
from .display import print_json, print_table
from .options import DEFAULT_STORE, Db, Json

_SHOWN_CHARACTERS = 60


def rejected(
    reading: ReadOptions,
    retry: Annotated[
        bool, typer.Option("--retry", help="Read them again, with the reading options.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="List at most this many.")] = 100,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """List the records that could not be read, with their reasons, or retry them."""
    with Tagtide(db, create=False) as tide:
        if retry:
            learned = tide.retry_rejected(reading)
            if json:
                print_json(learned)
            else:
                print(f"{learned.posts:,} posts went in; {learned.rejected:,} records are still rejected")
            return
        rows = [
            (stored.record.position, stored.record.reason, stored.record.payload.decode(errors="replace"))
            for stored in tide.rejected(limit)
        ]
        total = tide.status().rejected
    header = ["position", "reason", "record"]
    if json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
        return
    if rows:
        print_table(header, [(where, why, record[:_SHOWN_CHARACTERS]) for where, why, record in rows])
    print(f"{len(rows):,} of {total:,} rejected records")


def forget(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Post ids, on any platform.")],
    db: Db = DEFAULT_STORE,
) -> None:
    """Delete posts: subtract their counts, erase their text, and keep them out should they come again."""
    with Tagtide(db, create=False) as tide:
        removed = tide.forget(*ids)
    print(f"forgot {removed:,} stored post{'s' * (removed != 1)}")


def check(json: Json = False, db: Db = DEFAULT_STORE) -> None:
    """Count the stored posts afresh, and compare with the stored counts."""
    with Tagtide(db, create=False) as tide:
        found = tide.check()
    if json:
        print_json(found)
    elif found:
        print_table(["counts", "wrong cells"], [(entry.counts, entry.cells) for entry in found])
    else:
        print("every count agrees with the stored posts")
    if found:
        raise TagtideError(
            "the counts do not agree with the posts: restore a backup, or replay into a new store"
        )


def backup(
    target: Annotated[Path, typer.Argument(help="The new file.")],
    db: Db = DEFAULT_STORE,
) -> None:
    """Copy a SQLite store as of one moment, while it is in use."""
    from ...state.backup import copy_store

    with Tagtide(db, create=False) as tide:
        copy_store(tide.store, target)
    print(f"copied to {target}")

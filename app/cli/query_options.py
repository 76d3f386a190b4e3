"""The options that the queries share, and the way in which they show a list of results."""

import dataclasses
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from .display import print_json, print_table

Tag = Annotated[str, typer.Argument(help="A hashtag, with or without #, in any letter case.")]
Count = Annotated[int, typer.Option("-k", help="How many, up to 1,000.")]
Since = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="From 2020, 2020-03, 2020-03-08, an ISO time, or 7d before the newest post."
    ),
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to this time. A named day is included.")]


def tags(names: Iterable[str]) -> str:
    return " ".join(f"#{name}" for name in names)


def show(found: Any, json: bool) -> None:
    """As JSON or, given a list of dataclasses, as a table with a column for each field."""
    if json:
        print_json(found)
    elif not found:
        print("nothing found")
    else:
        names = [field.name for field in dataclasses.fields(found[0])]
        rows = ([_shown(name, getattr(one, name)) for name in names] for one in found)
        print_table([name.replace("_", " ") for name in names], rows)


def _shown(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(value)
    return f"#{value}" if name == "hashtag" else value

"""`neighbors` and `export counts`."""

import csv
from typing import Annotated, Literal

import typer

from ..facade import Tagtide
from .display import say_written, text_output
from .options import DEFAULT_STORE, Db, Json, Output
from .query_options import Since, Tag, Until, show

Relation = Literal["hashtag", "hashtag-hashtag", "hashtag-word", "hashtag-post", "word-word", "sppmi"]


def neighbors(
    tag: Tag,
    k: Annotated[int, typer.Option("-k", help="How many, up to 50.")] = 10,
    why: Annotated[
        bool, typer.Option("--why", help="Add the words and posts that they have in common.")
    ] = False,
    apart: Annotated[bool, typer.Option("--apart", help="Only those that are rarely used with TAG.")] = False,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the hashtags that now mean most nearly the same as TAG."""
    with Tagtide(db, create=False) as tide:
        find = tide.explain_neighbors if why else tide.neighbors
        show(find(tag, k, apart=apart, since=since, until=until), json)


def export_counts(
    relation: Annotated[Relation, typer.Option(help="Which counts.")],
    output: Output = None,
    db: Db = DEFAULT_STORE,
) -> None:
    """Write exact counts as tab-separated values, sorted by name."""
    from ...state.tables import HEADERS

    with Tagtide(db, create=False) as tide, text_output(output) as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(HEADERS[relation])
        writer.writerows(tide.counts(relation))
    say_written(output, f"the {relation} counts")

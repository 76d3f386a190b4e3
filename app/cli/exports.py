"""`export graph`, `export projector` and `export posts`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..facade import Tagtide
from ..queries.files import Target
from .display import say_written, text_output
from .options import DEFAULT_STORE, Db, Output
from .query_options import Since, Until

Commonest = Annotated[int, typer.Option("-k", help="How many of the commonest hashtags.")]


def graph(
    k: Commonest = 2000,
    edges: Annotated[
        Literal["together", "neighbors"], typer.Option(help="Join hashtags that share posts, or neighbours.")
    ] = "together",
    min_posts: Annotated[int, typer.Option(min=1, help="The shared posts that make an edge.")] = 1,
    since: Since = None,
    until: Until = None,
    output: Output = None,
    db: Db = DEFAULT_STORE,
) -> None:
    """Write the graph of hashtags as GEXF, for Gephi."""
    with Tagtide(db, create=False) as tide, _target(output) as target:
        tide.export_graph(target, k, edges=edges, min_posts=min_posts, since=since, until=until)
    say_written(output, "the graph of hashtags")


def projector(
    folder: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")] = Path(
        "projector"
    ),
    k: Commonest = 10_000,
    since: Since = None,
    until: Until = None,
    db: Db = DEFAULT_STORE,
) -> None:
    """Write hashtag vectors and their labels for the TensorFlow projector."""
    with Tagtide(db, create=False) as tide:
        tide.export_projector(folder, k, since=since, until=until)
    say_written(folder, "vectors.tsv and metadata.tsv")


def posts(
    export_format: Annotated[
        Literal["csv", "parquet"] | None, typer.Option("--format", help="By default, by the file's ending.")
    ] = None,
    hashtag: Annotated[str | None, typer.Option(help="Only the posts of this hashtag.")] = None,
    since: Since = None,
    until: Until = None,
    output: Output = None,
    db: Db = DEFAULT_STORE,
) -> None:
    """Write the posts with their hashtags, terms and concepts, as Parquet or as CSV for a spreadsheet."""
    with Tagtide(db, create=False) as tide, _target(output) as target:
        tide.export_posts(target, export_format, hashtag=hashtag, since=since, until=until)
    say_written(output, "the posts")


@contextmanager
def _target(output: Path | None) -> Iterator[Target]:
    if output is not None:
        yield output
    else:
        with text_output(None) as stream:
            yield stream

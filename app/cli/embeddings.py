"""`suggest`, `topics` and `export vectors`."""

from contextlib import closing
from typing import Annotated, Literal

import typer

from ...model.errors import TagtideError
from ..facade import Tagtide
from ..queries.files import format_ending
from .display import harmless, print_json, print_table, say_written, text_output
from .lines import arriving_lines
from .options import DEFAULT_STORE, Db, Json, Output
from .query_options import Count


def suggest(
    text: Annotated[
        str | None, typer.Argument(help="Without it, read one text a line and write one JSON value a line.")
    ] = None,
    k: Count = 10,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Suggest hashtags for TEXT, besides any that it has."""
    with Tagtide(db, create=False) as tide:
        if text is None:
            for texts in arriving_lines():
                for found in tide.suggest_many(texts, k):
                    print_json(found)
        elif json:
            print_json(tide.suggest(text, k))
        else:
            print_table(["hashtag", "score"], [(f"#{s.hashtag}", s.score) for s in tide.suggest(text, k)])


def topics(
    count: Annotated[int, typer.Option("--count", "-n", help="At most so many topics.")] = 20,
    top: Annotated[int, typer.Option(help="Words and hashtags to show for each.")] = 10,
    by: Annotated[
        Literal["cluster", "dimension"],
        typer.Option(help="A topic is a cluster of hashtags or, as in the paper, a dimension."),
    ] = "cluster",
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the stream's topics with their top words and hashtags, the most used first."""
    with Tagtide(db, create=False) as tide:
        found = tide.topics(count, top, by)
    if json:
        print_json(found)
        return
    for number, topic in enumerate(found, 1):
        print(f"Topic {number} ({topic.uses:,} uses)")
        print("  words    ", harmless(" ".join(topic.words)))
        print("  hashtags ", harmless(" ".join(f"#{hashtag}" for hashtag in topic.hashtags)))


def export_vectors(
    kind: Annotated[Literal["hashtag", "word", "post"], typer.Option(help="Whose vectors.")] = "hashtag",
    output: Output = None,
    db: Db = DEFAULT_STORE,
) -> None:
    """Write vectors in word2vec's text format, which gensim's KeyedVectors loads."""
    if output is not None and format_ending(output) == ".bin":
        raise TagtideError(
            "vectors are written as text, not in the binary format: use a name like vectors.txt"
        )
    with Tagtide(db, create=False) as tide, closing(tide.vector_lines(kind)) as lines:
        header = next(lines)  # with no model this fails, and an earlier export is still whole
        with text_output(output) as stream:
            stream.write(header)
            stream.writelines(lines)
    count, dimensions = map(int, header.split())
    say_written(output, f"{count:,} {kind} vectors of {dimensions} dimensions")

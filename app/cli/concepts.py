"""`concepts`, `kb show`, `kb import` and `kb reset`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...model.concepts.results import Concept
from ...model.concepts.settings import RankingSettings
from ...model.errors import TagtideError
from ...state.store import Store
from ..facade import Tagtide
from .display import harmless, print_json, print_table
from .lines import arriving_lines
from .options import DEFAULT_STORE, Db, Json


@contextmanager
def _store_if_any(db: str) -> Iterator[Store | None]:
    """The built-in knowledge base needs no store, so a file that is not there is no error."""
    if "://" in db or Path(db).expanduser().exists():
        with Store(db, create=False) as store:
            yield store
        return
    if db != DEFAULT_STORE:
        print(
            f"tagtide: there is no store at {harmless(db)}; using the built-in knowledge base alone",
            file=sys.stderr,
        )
    yield None


def _marked(name: str, inferred: bool) -> str:
    return f"{name} (inferred)" if inferred else name


def _print_concepts(found: list[Concept]) -> None:
    print_table(["concept", "score"], [(_marked(each.concept, each.inferred), each.score) for each in found])


def concepts(
    text: Annotated[
        str | None, typer.Argument(help="Without it: one text a line in, one JSON value a line out.")
    ] = None,
    hashtag: Annotated[
        str | None, typer.Option(metavar="TAG", help="Show the concepts of this hashtag's posts instead.")
    ] = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
    *,
    ranking: RankingSettings,
) -> None:
    """Show the concepts and key terms of TEXT, and the sense that each term has in it."""
    from ..concepts import ConceptQueries

    if hashtag is not None:
        if text is not None:
            raise TagtideError("give either TEXT or --hashtag, not both")
        with Tagtide(db, create=False) as tide:
            of_hashtag = tide.hashtag_concepts(hashtag, ranking.top_concepts)
        print_json(of_hashtag) if json else _print_concepts(of_hashtag.concepts)
        return
    with _store_if_any(db) as store:
        queries = ConceptQueries(store, ranking, once=text is not None)
        if text is None:
            for lines in arriving_lines():
                for each in queries.concepts(lines):
                    print_json(each)
            return
        [found] = queries.concepts([text])
    if json:
        print_json(found)
    elif not found.terms:
        print("The text has no term that the knowledge base knows.")
    else:
        _print_concepts(found.concepts)
        print()
        print_table(
            ["term", "score", "sense"],
            [(each.term, each.score, _marked(each.concept, each.inferred)) for each in found.terms],
        )


def kb_show(
    term: Annotated[str, typer.Argument(help="A word, a name or a phrase.")],
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the senses of TERM. For a word that the base lacks, infer them from the stream."""
    from ..concepts import ConceptQueries

    with _store_if_any(db) as store:
        entry = ConceptQueries(store, RankingSettings(), once=True).term(term)
    if json:
        print_json(entry)
    else:
        rows = [(sense.share, _marked(", ".join(sense.concepts), sense.inferred)) for sense in entry.senses]
        print_table(["share", f"concepts of {harmless(entry.term)}"], rows)


def kb_import(
    file: Annotated[
        Path, typer.Argument(help="Probase's layout, ConceptNet assertions or a table; .gz too.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Use only these facts, rather than add them.")
    ] = False,
    layout: Annotated[
        Literal["auto", "probase", "conceptnet", "table"],
        typer.Option(help="With no header line, `probase` has the concept first and `table` the term."),
    ] = "auto",
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, if it is not UTF-8.")] = None,
    skip_malformed: Annotated[
        bool, typer.Option("--skip-malformed", help="Pass over malformed lines, rather than stop.")
    ] = False,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Add the isA facts of FILE to the knowledge base. Later posts get them, in a running daemon too."""
    file.stat()  # a mistyped name makes no store
    with Tagtide(db) as tide:
        done = tide.import_knowledge(
            file, replace=replace, layout=layout, encoding=encoding, skip_malformed=skip_malformed
        )
    if json:
        print_json(done)
        return
    term, concept = map(harmless, done.example)
    print(
        f"Imported {done.facts:,} fact{'s' * (done.facts != 1)};"
        f" the first gives the term {term!r} the concept {concept!r}."
    )
    if done.passed_over:
        print(f"Passed over {done.passed_over:,} lines with no English isA fact to use.")
    if done.malformed:
        print(f"Skipped {done.malformed:,} malformed lines; the first is {harmless(done.first_fault)}.")
    print(f"The knowledge base is now {done.knowledge_version}, with {done.terms:,} terms.")


def kb_reset(db: Db = DEFAULT_STORE) -> None:
    """Drop every imported fact, and go back to the built-in knowledge base."""
    with Tagtide(db, create=False) as tide:
        tide.reset_knowledge()
    print("The built-in knowledge base is in force.")

"""Imports a file of facts as a store's knowledge base."""

import gzip
import zlib
from pathlib import Path

from ..model.concepts.results import Imported
from ..model.errors import TagtideError
from ..model.knowledge.importing import import_facts
from ..model.knowledge.tables import FactTable, Layout, lines_of, read_facts
from ..state.knowledge import install_base, read_base
from ..state.store import Store, read_head


def import_file(
    store: Store, path: Path, replace: bool, layout: Layout, encoding: str, skip_malformed: bool
) -> Imported:
    """The old base stays in force unless all of it succeeds."""
    try:
        table = _read(path, layout, encoding, skip_malformed)
    except (TagtideError, EOFError, gzip.BadGzipFile, zlib.error, UnicodeError, LookupError) as error:
        raise TagtideError(f"{path}: {error}") from None
    example = next(iter(table.terms)), next(iter(table.concepts))
    with store.read() as connection:
        number = read_head(connection).knowledge
        onto = None if replace else read_base(connection, number)
    base = import_facts(table, onto)
    install_base(store, base, number)
    return Imported(
        len(table.counts),
        table.passed_over,
        table.malformed,
        table.first_fault,
        example,
        len(base),
        base.version,
    )


def _read(path: Path, layout: Layout, encoding: str, skip_malformed: bool) -> FactTable:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
        return read_facts(lines_of(file.readline), layout, skip_malformed)

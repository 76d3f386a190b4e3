"""Performs runs on corpora, and keeps their results and the report in a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from .corpus import Corpus
from .report.page import page
from .report.results import Results
from .runs import Map, Result, Run, perform_all

RESULTS = "results.json"
REPORT = "report.html"


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def evaluate(
    runs: Sequence[Run],
    corpora: Sequence[Corpus],
    folder: Path,
    spread: Map = map,
    on_result: Callable[[Result], None] = lambda result: None,
) -> Results:
    """Adds to the results that the folder already has. An interrupted evaluation keeps its finished runs."""
    results = Results.read(folder / RESULTS)
    folder.mkdir(parents=True, exist_ok=True)
    for corpus in corpora:
        results.begin(corpus)
    _replace(folder / RESULTS, results.encoded())
    try:
        for result in perform_all(runs, corpora, spread):
            results.add(result)
            _replace(folder / RESULTS, results.encoded())
            on_result(result)
    finally:
        _replace(folder / REPORT, page(results).encode())
    return results

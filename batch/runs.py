"""An evaluation is a list of independent runs, which anything with the signature of `map` can spread."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from threadpoolctl import threadpool_limits

from .corpus import Corpus

Figures = dict[str, float]
Series = dict[str, list[float | None]]


class Measured(Struct, frozen=True):
    """One row of one table of the report."""

    table: str
    figures: Figures
    series: Series = {}
    """Values over time, all of one length, with None where there is none."""
    method: str | None = None
    """For a run that measures several methods."""


class Skip(Exception):
    """The corpus lacks what a run needs. The message says what."""


@dataclass(frozen=True)
class Run:
    """Small and picklable. Its result depends on nothing but itself and the corpus."""

    experiment: str
    method: str
    seed: int
    measure: Callable[[Corpus, int], list[Measured]]


class Result(Struct, frozen=True):
    corpus: str
    experiment: str
    method: str
    seed: int
    measured: list[Measured]
    skipped: str | None = None


def perform(run: Run, corpus: Corpus) -> Result:
    """On one thread, so that CPU seconds compare."""
    try:
        with threadpool_limits(1):
            return Result(corpus.name, run.experiment, run.method, run.seed, run.measure(corpus, run.seed))
    except Skip as reason:
        return Result(corpus.name, run.experiment, run.method, run.seed, [], str(reason))


Map = Callable[..., Iterable[Any]]


def perform_all(runs: Sequence[Run], corpora: Sequence[Corpus], spread: Map = map) -> Iterator[Result]:
    """Every run on every corpus. `spread(function, runs, corpora)` may give the results in any order.

    The corpus is an argument of its own, so that a cluster can send each to its workers once.
    """
    yield from spread(perform, [*runs] * len(corpora), [corpus for corpus in corpora for _ in runs])

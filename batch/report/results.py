"""`results.json`: every measured row by seed, with the mean and the spread. Later evaluations add to it."""

from collections import defaultdict
from hashlib import sha256
from pathlib import Path
from statistics import fmean, stdev
from typing import Literal

import msgspec
from msgspec import Struct

from ...model.errors import TagtideError
from ..corpus import Corpus
from ..runs import Figures, Result, Series


class CorpusFacts(Struct, frozen=True):
    posts: int
    distinct_posts: int
    hashtags: int
    labels: int
    digest: str
    """Of the texts and labels. New data under an old name replaces that name's rows."""


class Row(Struct, frozen=True, omit_defaults=True):
    corpus: str
    table: str
    method: str
    seed: int
    figures: Figures
    series: Series = {}


class Skipped(Struct, frozen=True):
    corpus: str
    experiment: str
    method: str
    reason: str


class Spread(Struct, frozen=True):
    mean: float
    sd: float | None
    """The sample standard deviation over seeds, if there are several."""
    seeds: int


Table = dict[str, dict[str, Spread]]
"""By method, then by figure."""


class Results(Struct, forbid_unknown_fields=True):
    format: Literal["tagtide-evaluation/1"]
    corpora: dict[str, CorpusFacts] = {}
    summary: dict[str, dict[str, Table]] = {}
    """By corpus, then by table."""
    skipped: list[Skipped] = []
    rows: list[Row] = []

    @classmethod
    def read(cls, path: Path) -> "Results":
        """What the file holds, or nothing if there is none yet."""
        if not path.exists():
            return cls("tagtide-evaluation/1")
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except msgspec.DecodeError:
            raise TagtideError(f"{path} is not an evaluation's; move it, or choose another folder.") from None

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"

    def begin(self, corpus: Corpus) -> None:
        digest = sha256(msgspec.json.encode([corpus.texts, corpus.labels.tolist()])).hexdigest()
        if corpus.name in self.corpora and self.corpora[corpus.name].digest != digest:
            self.rows = [row for row in self.rows if row.corpus != corpus.name]
            self.skipped = [skip for skip in self.skipped if skip.corpus != corpus.name]
        sizes = len(corpus), len(corpus.distinct()), len(corpus.hashtag_names), len(corpus.label_names)
        self.corpora[corpus.name] = CorpusFacts(*sizes, digest)
        self._summarise()

    def add(self, result: Result) -> None:
        """A row takes the place of the one with the same corpus, table, method and seed."""
        rows = {(row.corpus, row.table, row.method, row.seed): row for row in self.rows}
        for measured in result.measured:
            key = result.corpus, measured.table, measured.method or result.method, result.seed
            rows[key] = Row(*key, measured.figures, measured.series)
        self.rows = list(rows.values())
        run = result.corpus, result.experiment, result.method
        self.skipped = [skip for skip in self.skipped if (skip.corpus, skip.experiment, skip.method) != run]
        if result.skipped:
            self.skipped.append(Skipped(*run, result.skipped))
        self._summarise()

    def skipped_on(self, corpus: str) -> list[str]:
        """What was left out and why, a line for each experiment and reason."""
        methods: dict[tuple[str, str], list[str]] = defaultdict(list)
        for skip in self.skipped:
            if skip.corpus == corpus:
                methods[skip.experiment, skip.reason].append(skip.method)
        return [
            f"{experiment} ({', '.join(names) if len(names) < 4 else f'{len(names)} methods'}): {reason}"
            for (experiment, reason), names in methods.items()
        ]

    def _summarise(self) -> None:
        values: dict[tuple[str, str, str, str], list[float]] = defaultdict(list)
        for row in self.rows:
            for figure, value in row.figures.items():
                values[row.corpus, row.table, row.method, figure].append(value)
        self.summary = {}
        for (corpus, table, method, figure), by_seed in values.items():
            spread = Spread(fmean(by_seed), stdev(by_seed) if len(by_seed) > 1 else None, len(by_seed))
            self.summary.setdefault(corpus, {}).setdefault(table, {}).setdefault(method, {})[figure] = spread

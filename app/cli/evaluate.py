"""`evaluate embeddings`, `evaluate concepts` and `datasets`."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...batch.datasets.catalogue import DATASETS, dataset_named
from ...model.errors import TagtideError
from ...stream.formats.options import ReadOptions
from .console import log, start_logging
from .display import harmless, print_json, print_table
from .options import Dask, Json

if TYPE_CHECKING:
    from ...batch.corpus import Corpus
    from ...batch.runs import Result, Run

DEFAULT_REPORT = Path("tagtide-report")
DEFAULT_DATA = Path("tagtide-data")

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files, folders, or names from `tagtide datasets`.")
]
Report = Annotated[
    Path, typer.Option(help="The folder for results.json and report.html. Results that it has are added to.")
]
Experiments = Annotated[list[str] | None, typer.Option(help="Run only these experiments.")]
Methods = Annotated[list[str] | None, typer.Option(help="Run only these methods, slow ones too.")]
Seeds = Annotated[int, typer.Option(min=1, max=100, help="Repeat each run with so many seeds, from 0 up.")]
LabelField = Annotated[
    str | None, typer.Option(help="The field that holds a post's label; by default label.")
]
Together = Annotated[bool, typer.Option("--together", help="Read the files as one corpus, not one each.")]
Data = Annotated[Path, typer.Option(help="The folder of the benchmark sets.")]


def embeddings(
    files: Files,
    reading: ReadOptions,
    report: Report = DEFAULT_REPORT,
    experiment: Experiments = None,
    method: Methods = None,
    slow: Annotated[bool, typer.Option("--slow", help="Add the baselines that take minutes.")] = False,
    seeds: Seeds = 3,
    label_field: LabelField = None,
    together: Together = False,
    dask: Dask = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Measure neighbours, clusters and suggestions: twins, clustering, suggestion, replay and ablation."""
    _prepare()
    from ...batch.plans import embedding_runs

    runs = embedding_runs(range(seeds), _items(experiment), _items(method), slow)
    _evaluate(runs, _corpora(files, together, data, reading, label_field), report, dask, json)


def concepts(
    files: Files,
    reading: ReadOptions,
    report: Report = DEFAULT_REPORT,
    experiment: Experiments = None,
    method: Methods = None,
    development: Annotated[
        bool, typer.Option("--development", help="Make pseudo-words from the words that are kept for tuning.")
    ] = False,
    seeds: Seeds = 3,
    label_field: LabelField = None,
    together: Together = False,
    dask: Dask = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Measure concepts and senses: text-clustering and pseudo-words."""
    _prepare()
    from ...batch.plans import concept_runs

    half = "development" if development else "held-out"
    runs = concept_runs(range(seeds), _items(experiment), _items(method), half)
    _evaluate(runs, _corpora(files, together, data, reading, label_field), report, dask, json)


def datasets(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME...]", help="Fetch these; with none, list all.")
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option(metavar="URL-or-FOLDER", help="A mirror of GitHub, or a clone of the set's repository."),
    ] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check the listed copies' checksums.")] = False,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """List the public benchmark sets, or download, convert and check some."""
    from ...batch.datasets.download import GITHUB, fetch, is_intact

    start_logging()
    chosen = [dataset_named(name) for name in names or ()]
    for dataset in chosen:
        if not is_intact(dataset, data):
            log.info("fetching %s from %s (%s)", dataset.name, dataset.repository, dataset.credit)
            fetch(dataset, data, origin or GITHUB)
    listed = []
    for dataset in chosen or DATASETS:
        copy = "present" if dataset.path(data).exists() else "absent"
        if chosen or (verify and copy == "present"):
            copy = "verified" if chosen or is_intact(dataset, data) else "differs"
        facts = ("name", "records", "description", "credit", "repository", "commit", "checksum")
        listed.append(
            {fact: getattr(dataset, fact) for fact in facts} | {"copy": copy, "path": str(dataset.path(data))}
        )
    if json:
        print_json(listed)
    else:
        columns = ("name", "records", "copy", "description", "credit")
        print_table(columns, ([entry[column] for column in columns] for entry in listed))
    if differing := [entry["name"] for entry in listed if entry["copy"] == "differs"]:
        raise TagtideError(
            f"Some copies differ; `tagtide datasets {' '.join(differing)}` fetches them again."
        )


def _items(given: list[str] | None) -> list[str]:
    return [item.strip() for part in given or () for item in part.split(",")]


def _prepare() -> None:
    start_logging()
    if missing := [name for name in ("fasttext", "gensim", "matplotlib", "sklearn") if not find_spec(name)]:
        raise TagtideError(
            f"Evaluation needs {', '.join(missing)}: install tagtide with its [evaluate] extra."
        )


def _located(file: str, data: Path) -> Path:
    """A file of that name comes before a dataset."""
    if Path(file).exists() or file not in (dataset.name for dataset in DATASETS):
        return Path(file)
    path = dataset_named(file).path(data)
    if not path.exists():
        raise TagtideError(
            f"{file} is not in {data}; fetch it with `tagtide datasets {file}`, or set --data."
        )
    return path


def _corpora(
    files: list[str], together: bool, data: Path, reading: ReadOptions, label_field: str | None
) -> list["Corpus"]:
    from ...batch.loading import corpus_names, load

    paths = list(dict.fromkeys(_located(file, data) for file in files))
    names = corpus_names(paths)
    groups = dict(zip(names, ([path] for path in paths), strict=True))
    if together and len(paths) > 1:
        groups = {f"{names[0]} and {len(paths) - 1} more": paths}
    return [load(name, group, reading, label_field) for name, group in groups.items()]


def _evaluate(
    runs: Sequence["Run"], corpora: Sequence["Corpus"], folder: Path, dask: str | None, json: bool
) -> None:
    from ...batch.cluster import spreading
    from ...batch.evaluation import REPORT, evaluate
    from ...batch.report.tables import ABOUT, as_text

    done = count(1)

    def note(result: "Result") -> None:
        what = f"{result.corpus}, {result.experiment}, {result.method}, seed {result.seed}"
        log.info("%d/%d %s%s", next(done), len(runs) * len(corpora), what, ": skipped" * bool(result.skipped))

    with spreading(dask) as spread:
        results = evaluate(runs, corpora, folder, spread, note)
    if json:
        print_json(results)
    for corpus in () if json else corpora:
        for key, table in results.summary.get(corpus.name, {}).items():
            print(f"{harmless(corpus.name)}: {ABOUT[key].title}")
            header, *rows = as_text(table)
            print_table(header, rows)
            print()
        for line in results.skipped_on(corpus.name):
            print(f"{harmless(corpus.name)}: skipped {line}")
    log.info("the report is %s", folder / REPORT)

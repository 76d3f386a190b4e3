"""Which runs make up `evaluate embeddings` and `evaluate concepts`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from ..model.embedding.settings import RELATIONS
from ..model.errors import TagtideError
from ..model.knowledge.base import KnowledgeBase
from .experiments import ablation, paper, pseudowords, suggestion, texts, twins
from .methods import author_topic, counts, embeddings, walks, word2vec
from .methods.learned import Learner
from .methods.suggesters import RecentPopularity, Suggester, TunedFastText
from .runs import Run

OBJECTIVES = {"tagtide": "default", "paper": "paper", "paper-agg": "paper-agg"}

LEARNERS: dict[str, Learner] = {
    **{method: partial(embeddings.tagtide, objective=objective) for method, objective in OBJECTIVES.items()},
    "sparse-rows": counts.sparse_rows,
    "sparse-rows-words-only": partial(counts.sparse_rows, with_hashtags=False),
    "word2vec": word2vec.word2vec,
    "word2vec-tuned": partial(word2vec.word2vec, **word2vec.TUNED),
    "nmf": counts.nmf,
    "author-topic": author_topic.author_topic,
    "deepwalk": walks.deepwalk,
    "node2vec": walks.node2vec,
}
SUGGESTERS: dict[str, Callable[[int], Suggester]] = {
    "tagtide": partial(embeddings.Refreshing, with_neighbors=False),
    "recent-popularity": RecentPopularity,
    "fasttext": TunedFastText,
}
REPLAYERS: dict[str, Callable[[int], Suggester]] = {
    "tagtide": embeddings.Refreshing,
    "recent-popularity": RecentPopularity,
}
SLOW = ("word2vec-tuned", "nmf", "author-topic", "deepwalk", "node2vec", "fasttext")
"""Baselines that run only when asked for."""

EMBEDDING_EXPERIMENTS = ("twins", "clustering", "suggestion", "replay", "ablation")
CONCEPT_EXPERIMENTS = ("text-clustering", "pseudo-words")


def _chosen(kind: str, wanted: Sequence[str], known: Iterable[str]) -> list[str]:
    known = list(dict.fromkeys(known))
    for name in wanted:
        if name not in known:
            raise TagtideError(f"There is no {kind} {name!r}; choose from {', '.join(known)}.")
    return [name for name in known if name in wanted or not wanted]


def _selected(runs: list[Run], experiments: Collection[str]) -> list[Run]:
    runs = [run for run in runs if run.experiment in experiments]
    if not runs:
        raise TagtideError(f"None of these methods takes part in {' or '.join(experiments)}; choose others.")
    return runs


def embedding_runs(
    seeds: Sequence[int], experiments: Sequence[str] = (), methods: Sequence[str] = (), slow: bool = False
) -> list[Run]:
    """With no `methods`, all but the slow ones; `slow` adds those."""
    chosen = {
        name for name in _chosen("method", methods, [*LEARNERS, *SUGGESTERS]) if methods or name not in SLOW
    }
    chosen |= set(SLOW if slow else ())
    ablated = {
        f"{method} without {relation}" if relation else method: partial(
            embeddings.tagtide, objective=objective, without=(relation,) if relation else ()
        )
        for method, objective in OBJECTIVES.items()
        if method in chosen
        for relation in ("", *RELATIONS[objective])
    }
    plan = (
        ("twins", twins.measure, LEARNERS),
        ("clustering", paper.measure, LEARNERS),
        ("suggestion", suggestion.held_out, SUGGESTERS),
        ("replay", suggestion.replay, REPLAYERS),
        ("ablation", ablation.measure, ablated),
    )
    runs = [
        Run(experiment, name, seed, partial(measure, method))
        for experiment, measure, candidates in plan
        for name, method in candidates.items()
        if name in chosen or name in ablated
        for seed in seeds
    ]
    return _selected(runs, _chosen("experiment", experiments, EMBEDDING_EXPERIMENTS))


def concept_runs(
    seeds: Sequence[int],
    experiments: Sequence[str] = (),
    methods: Sequence[str] = (),
    half: pseudowords.Half = "held-out",
    base: KnowledgeBase | None = None,
) -> list[Run]:
    """With no `base`, the built-in one."""
    chosen = _chosen("method", methods, texts.REPRESENTATIONS)
    runs = [
        Run("text-clustering", method, seed, partial(texts.measure, base, method))
        for method in chosen
        for seed in seeds
    ]
    if answering := [method for method in chosen if method in pseudowords.METHODS]:
        measure = partial(pseudowords.measure, base, half, answering)
        runs += [Run("pseudo-words", "all methods", seed, measure) for seed in seeds]
    return _selected(runs, _chosen("experiment", experiments, CONCEPT_EXPERIMENTS))

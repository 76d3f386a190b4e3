"""The default objective: which edges of the network are trained on, and how often.

Hashtags and words each have a vector and a context vector. A relation trains the vectors of one kind to tell
their true contexts from random ones. Samples are given to a hashtag in proportion to the share of its window
that is new, so a refresh costs what changed and a cold fit is the case in which everything did.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..cooccurrence import WINDOW
from ..ragged import Array, Ragged
from .cores import side_by_side
from .network import Contexts, Network, known
from .parameters import draw, draw_places, grown
from .settings import EmbeddingSettings
from .sgd import NEGATIVES, descend
from .table import Table, locate

K = dict(hw=25.0, wh=11.0, hh=40.0, ww=4.0, row=0.5, col=0.3, nw=0.5, nh=0.4, tp=1.0)
_ROUND = 600_000
"""Relations take turns after about this many samples."""
_FEWEST_ROUNDS = 4
_MOST_NOISE = 1 << 19

Edges = Callable[[float, np.random.Generator], Array]
"""Draws a given share of a relation's (source, target) samples."""


def train(
    tables: Mapping[str, Table],
    network: Network,
    contexts: Contexts,
    shares: Array,
    new_posts: Array,
    settings: EmbeddingSettings,
    random: np.random.Generator,
) -> dict[str, Table]:
    """The four tables of parameters, after each hashtag of `contexts` has had its share of a cold fit."""
    trained = {
        f"{kind}_{role}": grown(tables.get(f"{kind}_{role}"), ids, settings.dimensions, start)
        for kind, ids in (("hashtag", network.hashtags), ("word", network.words))
        for role, start in (("vectors", random), ("contexts", None))
    }
    shares = shares * settings.effort
    relations: dict[tuple[str, str], tuple[float, Edges]] = {}
    if settings.uses("hashtag-word"):
        cells = _Cells(contexts.rows, contexts.words, network.words, network.word_counts, shares)
        relations["hashtag", "word"] = cells.edges(K["hw"])
        relations["word", "hashtag"] = cells.edges(K["wh"], backwards=True)
    if settings.uses("hashtag-hashtag"):
        cells = _Cells(contexts.rows, contexts.hashtags, network.hashtags, network.hashtag_counts, shares)
        relations["hashtag", "hashtag"] = cells.edges(K["hh"])
    if settings.uses("word-word"):
        relations["word", "word"] = _near_words(network, new_posts, K["ww"] * settings.effort)
    samples = sum(count for count, _ in relations.values())
    rounds = max(_FEWEST_ROUNDS, round(samples / _ROUND))
    noise_size = min(_MOST_NOISE, NEGATIVES * samples + 100)
    noise = {
        "word": draw_places(network.word_counts[network.words] ** K["nw"], noise_size, random),
        "hashtag": draw_places(network.members.lengths ** K["nh"], noise_size, random),
    }
    randoms = dict(zip(relations, random.spawn(len(relations)), strict=True))

    def step(source: str, target: str) -> None:
        own = randoms[source, target]
        edges = relations[source, target][1](1 / rounds, own)
        if len(edges):
            vectors, others = trained[f"{source}_vectors"], trained[f"{target}_contexts"]
            start = int(own.integers(len(noise[target])))
            descend(
                edges,
                noise[target],
                start,
                vectors["vector"],
                vectors["squares"],
                others["vector"],
                others["squares"],
            )

    # The two relations of a turn have no table in common.
    turns = ((("hashtag", "word"), ("word", "hashtag")), (("hashtag", "hashtag"), ("word", "word")))
    for _ in range(rounds):
        for turn in turns:
            side_by_side([partial(step, *relation) for relation in turn if relation in relations])
    return trained


class _Cells:
    """A relation between hashtags and the columns that have vectors. Common columns are damped."""

    def __init__(self, rows: Array, counts: csr_array, ids: Array, totals: Array, shares: Array) -> None:
        self._rows = rows
        self._cells = Ragged(counts.indptr.astype(np.int64), locate(ids, counts.indices).astype(np.int32))
        damping = np.zeros(len(totals), np.float32)
        damping[ids] = totals[ids] ** -K["col"]
        self._weights = counts.data ** K["tp"] * damping[counts.indices]
        self._quotas = (counts @ (damping > 0).astype(np.float32)) ** K["row"] * shares

    def edges(self, rate: float, backwards: bool = False) -> tuple[float, Edges]:
        def some(share: float, random: np.random.Generator) -> Array:
            edges = draw(self._cells, self._weights, self._quotas * (rate * share), random)
            edges[:, 0] = self._rows[edges[:, 0]]
            return np.ascontiguousarray(edges[:, ::-1]) if backwards else edges

        return rate * self._quotas.sum(), some


def _near_words(network: Network, posts: Array, rate: float) -> tuple[float, Edges]:
    """Words within `WINDOW` places. In a cold fit a word has `rate` times the root of its uses in samples."""
    words = known(network.words, network.posts.words.take(posts))
    weights = (network.word_counts[network.words].astype(np.float32) ** -0.5)[words.values]
    owners = np.arange(len(words), dtype=np.int32).repeat(words.lengths)
    count = rate * float(weights.sum())

    def some(share: float, random: np.random.Generator) -> Array:
        here = draw_places(weights, count * share, random)
        first = np.maximum(words.offsets[owners[here]], here - WINDOW)
        last = np.minimum(words.offsets[owners[here] + 1] - 1, here + WINDOW)
        there = first + (random.random(len(here)) * (last - first)).astype(np.int64)
        there = np.minimum(there + (there >= here), last)
        edges = np.column_stack([words.values[there], words.values[here]])
        return edges[edges[:, 0] != edges[:, 1]]

    return count, some

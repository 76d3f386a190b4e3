"""The default objective: which edges of the network are trained on, and how often.

Hashtags and words each have a vector and a context vector. A relation trains the vectors of one kind to tell
their true contexts from random ones. Samples are given to a hashtag in proportion to the share of its window
that is new, so a refresh costs what changed and a cold fit is the case in which everything did.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..cooccurrence import WINDOW
from ..ragged import Array, Ragged
from .cores import side_by_side
from .network import Contexts, Network, known
from .parameters import draw, draw_places, grown
from .settings import EmbeddingSettings
from .sgd import NEGATIVES, descend, descend_posts
from .table import Table, locate

SAMPLES = {"hashtag-word": 28.0, "hashtag-hashtag": 40.0, "hashtag-post": 26.0, "word-word": 4.0}
"""In a cold fit, a hashtag or word has so many samples times the square root of its count in the relation."""

_UNTAGGED_WEIGHT = 12.0
"""Word-word is all that learns from a post with no hashtag, and so takes more samples from it."""

_DAMPING = 0.3
"""A context is drawn in proportion to its count with the hashtag over this power of its total."""

_ROUND = 600_000
"""Relations take turns after about this many samples."""
_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 20
_FEW = 5_000
"""So few samples are not worth a further round, or a second thread."""
_MOST_NOISE = 1 << 19

_TURNS = (("hashtag-word", "hashtag-post"), ("hashtag-hashtag", "word-word"))
"""The relations of a turn have no table in common, so they run at once and still reproducibly."""


@dataclass(frozen=True, slots=True)
class _Relation:
    source: str
    target: str
    samples: float
    edges: Callable[[float, np.random.Generator], Array]
    """Draws a given share of the samples, as (source, target) rows."""
    descend: Callable[..., None]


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
    relations = _relations(network, contexts, shares, new_posts, settings)
    samples = sum(relation.samples for relation in relations.values())
    rounds = int(np.clip(round(samples / _ROUND), min(_FEWEST_ROUNDS, 1 + samples // _FEW), _MOST_ROUNDS))
    noise_size = min(_MOST_NOISE, NEGATIVES * samples + 100)
    noise = {
        "word": draw_places(network.word_counts[network.words] ** 0.5, noise_size, random),
        "hashtag": draw_places(network.members.lengths**0.4, noise_size, random),
    }

    def step(relation: _Relation, random: np.random.Generator) -> None:
        edges, negatives = relation.edges(1 / rounds, random), noise[relation.target]
        if len(edges):
            own, other = trained[f"{relation.source}_vectors"], trained[f"{relation.target}_contexts"]
            parameters = own["vector"], own["squares"], other["vector"], other["squares"]
            relation.descend(edges, negatives, int(random.integers(len(negatives))), *parameters)

    randoms = dict(zip(relations, random.spawn(len(relations)), strict=True))
    for _ in range(rounds):
        for turn in _TURNS:
            steps = [partial(step, relations[name], randoms[name]) for name in turn if name in relations]
            side_by_side(steps, samples > _FEW)
    return trained


def _relations(
    network: Network, contexts: Contexts, shares: Array, new_posts: Array, settings: EmbeddingSettings
) -> dict[str, _Relation]:
    rates = {name: rate * settings.effort for name, rate in SAMPLES.items() if settings.uses(name)}
    relations = {}
    for target, counts, ids, totals in (
        ("word", contexts.words, network.words, network.word_counts),
        ("hashtag", contexts.hashtags, network.hashtags, network.hashtag_counts),
    ):
        if rate := rates.get(f"hashtag-{target}"):
            relations[f"hashtag-{target}"] = _contexts(
                target, contexts.rows, counts, ids, totals, rate * shares
            )
    if rate := rates.get("hashtag-post"):
        relations["hashtag-post"] = _posts(network, contexts.rows, rate * shares)
    if rate := rates.get("word-word"):
        relations["word-word"] = _near_words(network, new_posts, rate)
    return relations


def _contexts(
    target: str, rows: Array, counts: csr_array, ids: Array, totals: Array, rates: Array
) -> _Relation:
    """From a hashtag to those of its words, or of its fellow hashtags, that have vectors."""
    cells = Ragged(counts.indptr.astype(np.int64), locate(ids, counts.indices).astype(np.int32))
    damping = np.zeros(len(totals), np.float32)
    damping[ids] = totals[ids] ** -_DAMPING
    weights = counts.data * damping[counts.indices]
    quotas = rates * np.sqrt(counts @ (damping > 0).astype(np.float32))

    def edges(share: float, random: np.random.Generator) -> Array:
        drawn = draw(cells, weights, quotas * share, random)
        drawn[:, 0] = rows[drawn[:, 0]]
        return drawn

    return _Relation("hashtag", target, quotas.sum(), edges, descend)


def _posts(network: Network, rows: Array, rates: Array) -> _Relation:
    """From a post, as the sum of its words, to the hashtag in whose window it is."""
    members = network.members.take(rows)
    weights, quotas = network.post_weights[members.values], rates * np.sqrt(members.lengths)
    words, places = network.posts.words, np.full(len(network.word_counts), -1, np.int32)
    places[network.words] = np.arange(len(network.words))

    def edges(share: float, random: np.random.Generator) -> Array:
        drawn = draw(members, weights, quotas * share, random)
        return np.column_stack([drawn[:, 1], rows[drawn[:, 0]].astype(np.int32)])

    return _Relation(
        "word", "hashtag", quotas.sum(), edges, partial(descend_posts, words.offsets, words.values, places)
    )


def _near_words(network: Network, posts: Array, rate: float) -> _Relation:
    """From a word to one within `WINDOW` places of it, in these posts."""
    words = known(network.words, network.posts.words.take(posts))
    weights = (network.word_counts[network.words].astype(np.float32) ** -0.5)[words.values]
    owners = np.arange(len(words), dtype=np.int32).repeat(words.lengths)
    weights *= np.where(network.posts.hashtags.lengths[posts] > 0, 1, _UNTAGGED_WEIGHT).astype(np.float32)[
        owners
    ]
    count = rate * float(weights.sum())

    def edges(share: float, random: np.random.Generator) -> Array:
        here = draw_places(weights, count * share, random)
        first = np.maximum(words.offsets[owners[here]], here - WINDOW)
        last = np.minimum(words.offsets[owners[here] + 1] - 1, here + WINDOW)
        there = first + (random.random(len(here)) * (last - first)).astype(np.int64)
        there = np.minimum(there + (there >= here), last)
        drawn = np.column_stack([words.values[there], words.values[here]])
        return drawn[drawn[:, 0] != drawn[:, 1]]

    return _Relation("word", "word", count, edges, descend)

"""A hashtag's profile: the words and hashtags that mark its posts out, and the vector that sums them up."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..ragged import Array, Ragged
from ..vectors import unit
from .network import Contexts, Network, cell_rows, matrix
from .parameters import centre, centred
from .selection import mark_heaviest
from .settings import EmbeddingSettings
from .table import Table, locate

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEATURES = 128
"""The most that a profile holds."""

_HASHTAG_WEIGHT = 1.4
"""A hashtag that occurs beside this one says more about it than a word does."""

_SATURATION = 2.5
_BLOCK = 2048


def word_feature(ids: Array) -> Array:
    return 2 * ids


def hashtag_feature(ids: Array) -> Array:
    return 2 * ids + 1


def as_features(words: Ragged, hashtags: Ragged) -> Ragged:
    """Each row's words, then its hashtags."""
    return _beside(
        Ragged(words.offsets, word_feature(words.values)),
        Ragged(hashtags.offsets, hashtag_feature(hashtags.values)),
    )


def _beside(first: Ragged, second: Ragged) -> Ragged:
    in_turn = np.arange(2 * len(first)).reshape(2, -1).T.ravel()
    return Ragged(first.offsets + second.offsets, Ragged.concatenate([first, second]).take(in_turn).values)


def profiles(network: Network, contexts: Contexts, settings: EmbeddingSettings) -> Table:
    """For each hashtag of `contexts`, its heaviest features, with weights of unit length.

    A feature weighs by how often it occurs with the hashtag, and by how much likelier it is there than in any
    post. One that occurs only once links nothing.
    """
    relations = [
        (counts, _rarity(totals, len(network.posts)), scale * settings.uses(relation))
        for relation, counts, totals, scale in (
            ("hashtag-word", contexts.words, network.word_counts, 1.0),
            ("hashtag-hashtag", contexts.hashtags, network.hashtag_counts, _HASHTAG_WEIGHT),
        )
    ]
    blocks = []
    for start in range(0, len(contexts.rows), _BLOCK):
        rows = slice(start, start + _BLOCK)
        (words, word_weights), (hashtags, hashtag_weights) = (
            _weighed(counts[rows], contexts.sizes[rows], rarity, scale) for counts, rarity, scale in relations
        )
        blocks.append(_heaviest(as_features(words, hashtags), _beside(word_weights, hashtag_weights).values))
    features = Ragged.concatenate([features for features, _ in blocks])
    weights = np.concatenate([np.empty(0, np.float32), *(weights for _, weights in blocks)])
    return Table(
        network.hashtags[contexts.rows], {"features": features, "weights": Ragged(features.offsets, weights)}
    )


def _rarity(totals: Array, posts: int) -> Array:
    return np.where(totals > 1, posts / np.maximum(totals, 1), 0).astype(np.float32)


def _weighed(counts: "csr_array", sizes: Array, rarity: Array, scale: float) -> tuple[Ragged, Ragged]:
    lift = counts.data / sizes[cell_rows(counts)] * rarity[counts.indices]
    weights = np.log1p(_SATURATION * counts.data) * np.log1p(lift) * scale
    offsets = counts.indptr.astype(np.int64)
    return Ragged(offsets, counts.indices.astype(np.int32, copy=False)), Ragged(offsets, weights)


def _heaviest(features: Ragged, weights: Array) -> tuple[Ragged, Array]:
    keep = np.zeros(len(weights), bool)
    mark_heaviest(features.offsets, weights, FEATURES, keep)
    features, weights = features.where(keep), weights[keep]
    lengths = np.sqrt(np.bincount(features.rows, weights * weights, len(features))).astype(np.float32)
    return features, weights / lengths.repeat(features.lengths)


def summed_up(profile: Table, tables: Mapping[str, Table], middle: Table | None) -> tuple[Table, Table]:
    """The published vectors of these hashtags, and the centre that they are measured from.

    A hashtag's vector is the weighted sum of its features' context vectors. So it is as good after three
    posts as the features are, and follows the window at once.
    """
    features, weights = profile.ragged("features"), profile.ragged("weights").values
    total = np.zeros((len(profile), tables["word_contexts"]["vector"].shape[1]), np.float32)
    for table, name in (
        (tables["word_contexts"], word_feature),
        (tables["hashtag_contexts"], hashtag_feature),
    ):
        places = locate(name(table.ids), features.values).astype(np.int32)
        present = Ragged(features.offsets, places).where(places >= 0)
        total += matrix(present, len(table), weights[places >= 0]) @ centred(table["vector"])
    middle = middle or Table(np.zeros(1, np.int64), {"vector": centre(unit(total))[None]})
    return Table(profile.ids, {"vector": centred(total, middle["vector"])}), middle

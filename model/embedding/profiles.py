"""A hashtag's profile: the words and hashtags that mark its posts out, and the vector that sums them up."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from ..ragged import Array, Ragged
from .network import Contexts, Network, cell_rows, matrix
from .parameters import centre, centred, unit
from .selection import mark_heaviest
from .settings import EmbeddingSettings
from .table import Table, locate

K = dict(F=128, hw=1.2, own=0.3, self=0.0, sm=0.0, ip=1.0, tf=1.0, mode=0, a=0.8)


def word_feature(ids: Array) -> Array:
    return 2 * ids


def hashtag_feature(ids: Array) -> Array:
    return 2 * ids + 1


def profiles(network: Network, contexts: Contexts, settings: EmbeddingSettings) -> Table:
    """For each hashtag of `contexts`, its heaviest features, with weights of unit length."""
    total = float(len(network.posts))
    parts = []
    for relation, counts, totals, name, scale in (
        ("hashtag-word", contexts.words, network.word_counts, word_feature, 1.0),
        ("hashtag-hashtag", contexts.hashtags, network.hashtag_counts, hashtag_feature, K["hw"]),
    ):
        weights = _weights(counts, contexts.sizes, totals, total, len(network.hashtags)) * np.float32(
            scale * settings.uses(relation)
        )
        parts.append((Ragged(counts.indptr.astype(np.int64), name(counts.indices).astype(np.int32)), weights))
    count = len(contexts.rows)
    in_turn = np.arange(2 * count).reshape(2, count).T.ravel()
    features = Ragged.concatenate([part for part, _ in parts]).take(in_turn)
    weights = (
        Ragged.concatenate([Ragged(part.offsets, values) for part, values in parts]).take(in_turn).values
    )
    features = Ragged(np.ascontiguousarray(features.offsets[::2]), features.values)
    keep = np.zeros(len(weights), bool)
    mark_heaviest(features.offsets, weights, K["F"], keep)
    features, weights = features.where(keep), weights[keep]
    lengths = np.sqrt(np.bincount(features.rows, weights * weights, count)).astype(np.float32)
    weights /= lengths.repeat(features.lengths)
    return Table(
        network.hashtags[contexts.rows], {"features": features, "weights": Ragged(features.offsets, weights)}
    )


def _weights(counts: csr_array, sizes: Array, totals: Array, posts: float, tags: int) -> Array:
    rarity = np.where(totals > 1, (posts + 1) / (totals + K["sm"] + 1e-9), 0).astype(np.float32)
    if K["mode"] == 0:
        w = np.log1p(counts.data / sizes[cell_rows(counts)] * rarity[counts.indices])
    elif K["mode"] == 1:
        w = np.log(np.maximum(rarity, 1))[counts.indices]
    elif K["mode"] == 2:
        w = (
            np.log((tags + 1) / np.maximum(np.bincount(counts.indices, minlength=len(totals)), 1))
            * (totals > 1)
        ).astype("f")[counts.indices]
    elif K["mode"] == 3:
        w = np.log(np.maximum(1, (counts.data / sizes[cell_rows(counts)]) ** K["a"] * rarity[counts.indices]))
    return np.log1p(counts.data * np.float32(K["tf"])) * w ** np.float32(K["ip"])


def summed_up(profile: Table, tables: Mapping[str, Table], middle: Table | None) -> tuple[Table, Table]:
    """The published vectors of these hashtags, and the centre that they are measured from."""
    features, weights = profile.ragged("features"), profile.ragged("weights").values
    total = np.zeros((len(profile), tables["word_contexts"]["vector"].shape[1]), np.float32)
    for table, name in (
        (tables["word_contexts"], word_feature),
        (tables["hashtag_contexts"], hashtag_feature),
    ):
        places = locate(name(table.ids), features.values).astype(np.int32)
        present = Ragged(features.offsets, places).where(places >= 0)
        total += matrix(present, len(table), weights[places >= 0]) @ centred(table["vector"])
    own = tables["hashtag_vectors"]
    own = centred(own["vector"])[locate(own.ids, profile.ids)]
    total = unit(total) + own * (np.float32(K["own"]) * (features.lengths > 0))[:, None]
    middle = middle or Table(np.zeros(1, np.int64), {"vector": centre(unit(total))[None]})
    return Table(profile.ids, {"vector": centred(total, middle["vector"])}), middle

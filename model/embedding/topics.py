"""Topics, each shown by its top words and hashtags as in Hashtag2Vec's Table 4."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

from ..analytics.profiles import best
from ..ragged import Array
from ..vectors import unit
from .embeddings import Embeddings
from .profiles import word_feature
from .table import locate

_CLUSTERED = 4000
"""Topics are found among so many of the most used hashtags. The others then join the nearest."""


@dataclass(frozen=True, slots=True)
class TopicIds:
    words: Array
    hashtags: Array
    uses: int
    """Of all its hashtags, not only the top ones."""


def by_cluster(embeddings: Embeddings, count: int, top: int) -> list[TopicIds]:
    """Groups of hashtags, by k-means on their vectors; the most used first."""
    hashtags = embeddings.hashtags
    rows = np.flatnonzero(hashtags.matrix.any(axis=1))
    if not len(rows):
        return []
    common = rows[best(hashtags.uses[rows], max(_CLUSTERED, count))]
    points = hashtags.matrix[common]
    with warnings.catch_warnings(action="ignore"):  # about a cluster left empty, which is dropped below
        centres = unit(kmeans2(points, _seeds(points, hashtags.uses[common], count), 20, minit="matrix")[0])
    cosines = hashtags.matrix[rows] @ centres.T
    nearest = cosines.argmax(axis=1)
    topics = []
    for topic in np.unique(nearest).tolist():
        members = rows[nearest == topic]
        weights = np.maximum(cosines[nearest == topic, topic], 0) ** 2 * np.log1p(hashtags.uses[members])
        words = _word_weights(embeddings, members, weights, centres[topic])
        uses = int(hashtags.uses[members].sum())
        topics.append(
            TopicIds(embeddings.words.ids[best(words, top)], hashtags.ids[members[best(weights, top)]], uses)
        )
    return sorted(topics, key=lambda topic: -topic.uses)


def by_dimension(embeddings: Embeddings, count: int, top: int) -> list[TopicIds]:
    """The paper's reading (section 4.6): a dimension is a topic, and its members weigh most on it."""
    hashtags, words = embeddings.hashtags, embeddings.words
    strongest = np.where(hashtags.matrix.any(axis=1), hashtags.matrix.argmax(axis=1), -1)
    uses = np.bincount(strongest + 1, hashtags.uses, embeddings.settings.dimensions + 1)[1:]
    return [
        TopicIds(
            words.ids[best(words.matrix[:, axis], top)],
            hashtags.ids[best(hashtags.matrix[:, axis], top)],
            int(uses[axis]),
        )
        for axis in best(uses, count).tolist()
    ]


def _seeds(points: Array, uses: Array, count: int) -> Array:
    """Each next seed is a much used hashtag far from all earlier ones. With no dice, topics stay put."""
    distances, chosen = np.ones(len(points)), []
    while len(chosen) < count and distances.max() > 1e-4:
        chosen.append(np.argmax(distances**2 * np.log1p(uses)))
        distances = np.minimum(distances, 1 - points @ points[chosen[-1]])
    return points[chosen]


def _word_weights(embeddings: Embeddings, members: Array, weights: Array, centre: Array) -> Array:
    """The words that the members' profiles share or, without profiles, the common words near their centre."""
    words = embeddings.words
    if "profiles" not in embeddings.tables or not embeddings.settings.uses("hashtag-word"):
        return words.matrix @ centre * np.log1p(words.uses)
    profiles = embeddings.tables["profiles"].take(members)
    features = profiles.ragged("features")
    places = locate(word_feature(words.ids), features.values)
    shares = profiles.ragged("weights").values * weights[features.rows]
    return np.bincount(places + 1, shares, len(words.ids) + 1)[1:]

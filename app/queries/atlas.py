"""The commonest hashtags with their vectors and topics: for the map, and for the exports that draw them."""

from dataclasses import dataclass

import numpy as np

from ...model.analytics.layout import layout
from ...model.analytics.profiles import best
from ...model.embedding.table import locate
from ...model.embedding.topics import by_cluster
from ...model.ragged import Array
from ...state import versions
from ...state.status import model_version
from .results import HashtagMap, MapPoint
from .snapshot import Snapshot

_MOST_TOPICS = 20
_LEADERS = 4


@dataclass(frozen=True, slots=True)
class Atlas:
    """All but `topics` run parallel, commonest first."""

    ids: Array
    names: list[str]
    posts: list[int]
    vectors: Array
    topic: list[int]
    topics: list[list[str]]


def atlas(view: Snapshot, k: int) -> Atlas:
    """The `k` hashtags with a vector that have most posts in the period."""
    model, counts = versions.load(view.connection), view.counts()
    known = model.hashtags
    # A merged hashtag has the vector of its most used spelling.
    order = best(known.uses * known.matrix.any(axis=1) * view.audible(known.ids), len(known.ids))
    ids, firsts = np.unique(view.merged(known.ids[order]), return_index=True)
    top = best(counts.at(ids), k)
    ids, rows = ids[top], order[firsts[top]]
    named = view.names(ids)
    names = [named[hashtag] for hashtag in ids.tolist()]

    clusters = np.full(len(known.ids), -1)
    wanted = int(np.clip(np.sqrt(len(order) / 2), 1, _MOST_TOPICS))
    for number, cluster in enumerate(by_cluster(model, wanted, len(known.ids))):
        clusters[locate(known.ids, cluster.hashtags)] = number
    topic = np.unique(clusters[rows] % (wanted + 1), return_inverse=True)[1]
    leaders = [(topic == number).nonzero()[0][:_LEADERS] for number in range(topic.max(initial=-1) + 1)]
    topics = [[names[place] for place in places] for places in leaders]
    return Atlas(ids, names, counts.at(ids).tolist(), known.matrix[rows], topic.tolist(), topics)


def hashtag_map(view: Snapshot, k: int) -> HashtagMap:
    """Empty before the first refresh."""
    if not (version := model_version(view.connection)):
        return HashtagMap(0, [], [])
    found = atlas(view, k)
    xs, ys = layout(found.vectors).round(4).T.tolist()
    return HashtagMap(
        version, list(map(MapPoint, found.names, xs, ys, found.posts, found.topic)), found.topics
    )

"""DeepWalk and node2vec: gensim's skip-gram over random walks between hashtags that share posts."""

from typing import Any

import numpy as np
from gensim.models import Word2Vec

from ...model.cells import pack
from ...model.ragged import Array
from ..corpus import Corpus
from ..runs import Skip
from ..similarity import Matrix
from .counts import hashtag_hashtag
from .learned import DIMENSIONS, Learned

WALKS = 10
LENGTH = 40
WINDOW = 10


def random_walks(graph: Matrix, p: float, q: float, random: np.random.Generator) -> Array:
    """`WALKS` walks from each node that has an edge.

    A step follows the edges' weights, times 1/p for going back and 1/q for going where the node before
    has no edge. That bias is applied by rejection, for all walks at once.
    """
    graph = graph.sorted_indices()
    degrees = np.diff(graph.indptr)
    edges = pack(np.arange(len(degrees)).repeat(degrees), graph.indices)
    reach = np.append(0, graph.data.cumsum(dtype=np.float64))

    def step(nodes: Array) -> Array:
        points = random.uniform(reach[graph.indptr[nodes]], reach[graph.indptr[nodes + 1]])
        return graph.indices[np.minimum(reach.searchsorted(points, "right"), graph.indptr[nodes + 1]) - 1]

    starts = random.permutation(degrees.nonzero()[0].repeat(WALKS))
    walks = np.empty((len(starts), LENGTH), np.int32)
    walks[:, 0], walks[:, 1] = starts, step(starts)
    for place in range(2, LENGTH):
        waiting = np.arange(len(walks))
        while len(waiting):
            before = walks[waiting, place - 2]
            proposed = walks[waiting, place] = step(walks[waiting, place - 1])
            keys = pack(before, proposed)
            linked = edges[np.minimum(edges.searchsorted(keys), len(edges) - 1)] == keys
            bias = np.select([proposed == before, linked], [1 / p, 1], 1 / q)
            waiting = waiting[random.uniform(0, max(1 / p, 1, 1 / q), len(waiting)) >= bias]
    return walks


def node2vec(corpus: Corpus, seed: int, p: float = 1.0, q: float = 0.5) -> Learned:
    graph = hashtag_hashtag(corpus)
    if not graph.nnz:
        raise Skip("no two hashtags share a post")
    walks = random_walks(graph, p, q, np.random.default_rng(seed)).tolist()
    settings: dict[str, Any] = {
        "sg": 1,
        "window": WINDOW,
        "epochs": 1,
        "min_count": 1,
        "vector_size": DIMENSIONS,
    }
    model: Any = Word2Vec(walks, workers=1, seed=seed, **settings).wv
    hashtags = np.zeros((graph.shape[0], DIMENSIONS), np.float32)
    hashtags[model.index_to_key] = model.vectors
    return Learned(hashtags)


def deepwalk(corpus: Corpus, seed: int) -> Learned:
    return node2vec(corpus, seed, p=1.0, q=1.0)

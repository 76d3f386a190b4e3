"""Hashtag2Vec as printed (Liu, He and Huang, IJCAI 2018): eq. 13 as `paper`, eq. 15 as `paper-agg`.

Hashtags, words and posts have one vector each. SGD takes the edges of all relations in one random order, and
fits the sigmoid of each edge's dot product to that edge's empirical value.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.sparse import csr_array

from ..cooccurrence import sppmi, word_word
from ..ragged import Array
from .network import Network, cell_rows, known, matrix, product, without_own
from .paper_sgd import descend_squared
from .parameters import draw_places, grown
from .settings import EmbeddingSettings
from .table import Table

EPOCHS = 5
_KINDS: tuple[str, ...] = ("hashtag", "word", "post")
_WALK_CELLS = 1 << 22


def train(
    tables: Mapping[str, Table],
    network: Network,
    shares: Array,
    new_posts: Array,
    settings: EmbeddingSettings,
    random: np.random.Generator,
) -> dict[str, Table]:
    """The three tables of vectors. An edge has the share of a cold fit's steps that its first node has."""
    ids = dict(zip(_KINDS, (network.hashtags, network.words, network.posts.numbers), strict=True))
    trained = {
        kind: grown(tables.get(f"{kind}_vectors"), ids[kind], settings.dimensions, random) for kind in _KINDS
    }
    starts = dict(zip(_KINDS, np.cumsum([0, *map(len, ids.values())]).tolist(), strict=False))
    new_words = known(network.words, network.posts.words.take(new_posts)).values
    due = np.concatenate([
        shares,
        np.bincount(new_words, minlength=len(network.words)) / network.word_counts[network.words],
        np.bincount(new_posts, minlength=len(network.posts)),
    ]).astype(np.float32)  # fmt: skip
    firsts, seconds, targets = [], [], []
    for first, second, values in empirical(network, settings):
        firsts.append(cell_rows(values) + starts[first])
        seconds.append(values.indices.astype(np.int32) + starts[second])
        targets.append(values.data.astype(np.float32))
    firsts, seconds, targets = map(np.concatenate, (firsts, seconds, targets))
    weights = np.where(seconds >= starts["post"], np.maximum(due[firsts], due[seconds]), due[firsts])
    vectors = np.concatenate([table["vector"] for table in trained.values()])
    epochs = max(EPOCHS, round(EPOCHS * settings.effort))
    for _ in range(epochs):
        order = draw_places(weights, float(weights.sum()) * EPOCHS * settings.effort / epochs, random)
        descend_squared(firsts, seconds, targets, order, vectors)
    for kind, table in trained.items():
        table["vector"][:] = vectors[starts[kind] : starts[kind] + len(table)]
    return {f"{kind}_vectors": table for kind, table in trained.items()}


def empirical(network: Network, settings: EmbeddingSettings) -> Iterator[tuple[str, str, csr_array]]:
    """For each relation in use: the kinds of its nodes, and its edges with their empirical values."""
    words = known(network.words, network.posts.words)
    post_word = matrix(words, len(network.words)).copy()
    post_word.sum_duplicates()
    hashtag_post = matrix(network.members, len(network.posts))
    if settings.uses("post-word"):
        yield "post", "word", _normalised(post_word)
    if settings.uses("hashtag-word"):
        yield "hashtag", "word", _normalised(product(hashtag_post, post_word))
    if settings.uses("hashtag-post"):
        yield "hashtag", "post", _normalised(hashtag_post)  # eq. 11
    if settings.uses("word-word"):
        cells, size = word_word(words), len(network.words)
        sums = np.bincount(cells.rows, cells.values, size)
        values = sppmi(cells.values, sums[cells.rows], sums[cells.columns], sums.sum())  # eq. 6
        offsets = cells.rows.searchsorted(np.arange(size + 1))
        yield "word", "word", csr_array((values, cells.columns, offsets), shape=(size, size))
    if settings.uses("hashtag-hashtag"):
        post_hashtag = matrix(known(network.hashtags, network.posts.hashtags), len(network.hashtags))
        graph = without_own(product(hashtag_post, post_hashtag), np.arange(len(network.hashtags)))
        yield "hashtag", "hashtag", _walk(_normalised(graph), settings.walk_steps)


def _normalised(counts: csr_array) -> csr_array:
    rows = cell_rows(counts)
    values = counts.data / np.bincount(rows, counts.data)[rows]
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _walk(moves: csr_array, steps: int) -> csr_array:
    """Eq. 8 at each edge: the log of the mean chance of being at its end after 1 to `steps` moves."""
    values, size = moves.data.copy(), len(moves.indptr) - 1
    block = max(1, _WALK_CELLS // max(size, 1))  # the powers are nearly dense
    for start in range(0, size, block):
        edges = reached = moves[start : start + block]
        for _ in range(steps - 1):
            reached = product(reached, moves)
            values[moves.indptr[start] :][: edges.nnz] += reached.toarray()[cell_rows(edges), edges.indices]
    return csr_array((np.log(values / steps), moves.indices, moves.indptr), shape=moves.shape)

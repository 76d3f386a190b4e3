"""The embedding model: takes in posts, trains on what changed, and answers from its latest version."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import TagtideError
from ..posts import PostIds
from ..ragged import Array, Ragged
from ..vectors import unit
from . import paper, training
from .cores import plain_blas
from .embeddings import Embeddings, IdVectors
from .neighbors import Similarity, neighbor_lists
from .network import Network
from .profiles import profiles, summed_up
from .settings import EmbeddingSettings
from .table import Table, locate
from .windows import UNTAGGED, Archive, Windows

REBUILD_SHARE = 0.2
"""Once this share of the windows has changed, every hashtag is trained on a little and described anew."""

_UNTAGGED_WEIGHT = 0.1
"""Posts with no hashtag move the words, and so count a little towards that."""

_CHUNK = 250_000
"""A backlog is taken in so many posts at a time: each time costs a pass over all windows."""


@dataclass(frozen=True, slots=True)
class Progress:
    """What a model remembers besides its tables."""

    refreshes: int = 0
    last_post: int = 0
    """The number of the last post trained on."""
    backlog: float = 0.0
    """The places of windows that have changed since every hashtag was last described anew."""


class EmbeddingModel:
    """A refresh is a pure function of the model, the posts and the seed.

    It replaces the model's state and never writes into it. So a refresh that fails changes nothing, other
    threads may read meanwhile, and `copy.copy` makes an independent snapshot.
    """

    def __init__(self, settings: EmbeddingSettings | None = None) -> None:
        self.settings = settings or EmbeddingSettings()
        self.progress = Progress()
        self.windows = Windows.empty()
        self._embeddings: Embeddings | None = None

    @classmethod
    def restore(cls, embeddings: Embeddings, progress: Progress, posts: PostIds) -> "EmbeddingModel":
        """Continue from a version, given the posts of its windows that still exist."""
        model = cls(embeddings.settings)
        model.progress, model._embeddings = progress, embeddings
        model.windows = Windows.from_table(embeddings.tables["windows"], posts)
        return model

    @property
    def embeddings(self) -> Embeddings:
        """The latest version; an empty one before the first refresh."""
        if self._embeddings is None:
            blank = EmbeddingModel(self.settings)
            blank.train()
            return blank.embeddings
        return self._embeddings

    def refresh(
        self, added: PostIds | Iterable[PostIds], removed: PostIds | None = None, neighbors: bool = True
    ) -> None:
        """`read`, then `train`."""
        before = self.windows
        try:
            self.read([added] if isinstance(added, PostIds) else added, [removed] if removed else [])
            self.train(neighbors)
        except BaseException:
            self.windows = before
            raise

    def read(
        self, added: Iterable[PostIds], removed: Iterable[PostIds] = (), archive: Archive | None = None
    ) -> None:
        """Take in the posts that arrived since the last call, and drop earlier ones that are gone."""
        windows, settings = self.windows, self.settings
        for posts in removed:
            windows = windows.removing(posts)
        for index, posts in enumerate(_gathered(added)):
            windows = (windows.bounded(settings) if index else windows).adding(posts, settings)
        if archive:
            windows = windows.recalling(archive, settings)
        self.windows = windows.bounded(settings)

    def train(self, neighbors: bool = True) -> None:
        """Make the next version. Without `neighbors` it has no lists, and the next makes all anew."""
        old = self._embeddings.tables if self._embeddings else {}
        network = Network(self.windows, self.settings)
        lengths = network.members.lengths
        described = locate(old["hashtags"].ids, network.hashtags) >= 0 if old else lengths < 0
        fresh = np.where(described, np.minimum(network.fresh, lengths), lengths)
        untagged = self.windows.fresh[self.windows.ids == UNTAGGED].sum()
        backlog = self.progress.backlog + float(fresh.sum() + _UNTAGGED_WEIGHT * untagged)
        rebuild = backlog >= REBUILD_SHARE * lengths.sum()
        shares = fresh / lengths
        if rebuild:
            shares = np.maximum(shares, REBUILD_SHARE)
        with plain_blas():
            tables = self._trained(old, network, shares, rebuild)
            if not all(table.is_finite() for table in tables.values()):
                raise TagtideError(
                    "training gave values that are not finite; the last good model stays in use"
                )
            if neighbors:
                similarity = Similarity(tables["hashtags"], tables.get("profiles"))
                tables["neighbors"] = neighbor_lists(similarity, old.get("neighbors"), shares.nonzero()[0])
        last_post = max(self.progress.last_post, int(network.posts.numbers.max(initial=0)))
        self.progress = Progress(self.progress.refreshes + 1, last_post, 0.0 if rebuild else backlog)
        self.windows = self.windows.trained()
        self._embeddings = Embeddings(self.settings, tables)

    def _trained(
        self, old: Mapping[str, Table], network: Network, shares: Array, rebuild: bool
    ) -> dict[str, Table]:
        """Only hashtags with a share are described anew. The rest stand still, and so their lists can."""
        settings, rows = self.settings, shares.nonzero()[0]
        random = np.random.default_rng([settings.seed, self.progress.refreshes])
        new_posts = (network.posts.numbers > self.progress.last_post).nonzero()[0]
        if settings.objective == "default":
            contexts = network.contexts(rows)
            tables = training.train(old, network, contexts, shares[rows], new_posts, settings, random)
            changed = profiles(network, contexts, settings)
            vectors, tables["centre"] = summed_up(changed, tables, None if rebuild else old.get("centre"))
            tables["profiles"] = old.get("profiles", changed).patched(network.hashtags, changed)
        else:
            tables = paper.train(old, network, shares, new_posts, settings, random)
            vectors = Table(
                network.hashtags[rows], {"vector": unit(tables["hashtag_vectors"]["vector"][rows])}
            )
        earlier = Table(old["hashtags"].ids, {"vector": old["hashtags"]["vector"]}) if old else vectors
        matrix = earlier.patched(network.hashtags, vectors)["vector"]
        tables["hashtags"] = Table(network.hashtags, {"vector": matrix, "uses": network.uses})
        tables["words"] = Table(network.words, {"uses": network.word_counts[network.words]})
        tables["windows"] = self.windows.table()
        return tables

    def hashtag_vectors(self) -> IdVectors:
        return self.embeddings.hashtags

    def word_vectors(self) -> IdVectors:
        return self.embeddings.words

    def post_vectors(self, posts: PostIds) -> Array:
        return self.embeddings.post_vectors(posts)

    def neighbors(self, hashtags: Array, k: int = 10) -> tuple[Array, Array]:
        return self.embeddings.neighbors(hashtags, k)

    def suggest(self, words: Ragged, k: int = 10) -> tuple[Array, Array]:
        return self.embeddings.suggest(words, k)

    def loss(self, posts: PostIds) -> Array:
        return self.embeddings.loss(posts)


def _gathered(parts: Iterable[PostIds]) -> Iterator[PostIds]:
    waiting: list[PostIds] = []
    for part in parts:
        waiting.append(part)
        if sum(map(len, waiting)) >= _CHUNK:
            yield PostIds.concatenate(waiting)
            waiting = []
    if waiting:
        yield PostIds.concatenate(waiting)

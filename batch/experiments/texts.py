"""The co-ranking paper's experiment: cluster labelled texts by each representation of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

from ...model.concepts.representation import concept_scores, represent
from ...model.knowledge.base import KnowledgeBase
from ...model.ragged import Named
from ...model.text.names import fold
from ...model.text.scanner import Kind
from ..corpus import Corpus, counts_of
from ..methods import embeddings
from ..methods.concept_baselines import SCORERS
from ..methods.concepts import RANKINGS, Seen
from ..methods.counts import post_tokens, tf_idf
from ..runs import Measured, Skip
from ..similarity import Matrix
from .clusters import cluster
from .paper import lacking, without_label_hashtags

MAX_TEXTS = 50_000
"""Of more labelled texts, a sample of this size is learned from and clustered."""

LSA_DIMENSIONS = 100


def _bag(seen: Seen, stop_words: bool = False) -> Matrix:
    """Words and hashtags. A word of one text only says nothing about clusters, and shortens the rest."""
    blocks = [post_tokens(seen.corpus)]
    if stop_words:
        lexicon, forms = seen.tokens.lexicon, seen.tokens.forms
        stops = Named(lexicon.spellings, forms.where(lexicon.kind_column()[forms.values] == Kind.STOP))
        folded = Named.from_lists(map(fold, row) for row in stops.lists())
        blocks.append(counts_of(folded.ids, len(folded.names)))
    counts: Matrix = sparse.csr_array(sparse.hstack(blocks))
    counts = counts[:, np.flatnonzero(np.bincount(counts.indices) > 1)]
    if len(np.unique(counts.indices)) < 2:
        raise Skip("the texts have no words in common")
    return counts


def _words(seen: Seen, stop_words: bool = False) -> Matrix:
    return tf_idf(_bag(seen, stop_words))


def _lsa(seen: Seen, stop_words: bool = False) -> Matrix:
    rows = _words(seen, stop_words)
    return TruncatedSVD(min(LSA_DIMENSIONS, *rows.shape), random_state=seen.seed).fit_transform(rows)


def _lda(seen: Seen) -> Matrix:
    """With as many topics as there are labels."""
    topics = len(np.unique(seen.corpus.labels))
    return LatentDirichletAllocation(topics, max_iter=20, random_state=seen.seed).fit_transform(_bag(seen))


def _embeddings(seen: Seen) -> Matrix:
    return embeddings.fit(seen.corpus, seen.seed, neighbors=False).post_vectors(seen.corpus.post_ids())


def _features(scores: Matrix) -> Matrix:
    """The same weighting for every method's concept scores: the square root, times idf."""
    return sparse.csr_array(TfidfTransformer().fit_transform(scores.sqrt()))


def _baseline(method: str, seen: Seen) -> Matrix:
    return _features(seen.baseline_scores(method, seen.tokens))


def _ranked(method: str, seen: Seen) -> Matrix:
    ranking = seen.conceptualizer(**RANKINGS.get(method, {})).rank(seen.tokens)
    return _features(concept_scores(ranking, seen.base))


def _represented(seen: Seen, with_vectors: bool) -> Matrix:
    words = seen.word_vectors if with_vectors else None
    return represent(seen.conceptualizer(with_vectors), seen.tokens, words)


REPRESENTATIONS: dict[str, Callable[[Seen], Matrix]] = {
    "tagtide": partial(_represented, with_vectors=True),
    "tagtide-no-embeddings": partial(_represented, with_vectors=False),
    "tagtide-concept-scores": partial(_ranked, "default"),
    **{method: partial(_ranked, method) for method in RANKINGS},
    **{method: partial(_baseline, method) for method in SCORERS},
    "embeddings-only": _embeddings,
    "bag-of-words": _words,
    "bag-of-words-lsa": _lsa,
    "bag-of-all-words": partial(_words, stop_words=True),
    "bag-of-all-words-lsa": partial(_lsa, stop_words=True),
    "lda": _lda,
}


def measure(base: KnowledgeBase | None, method: str, corpus: Corpus, seed: int) -> list[Measured]:
    sample = np.sort(np.random.default_rng(seed).permutation((corpus.labels >= 0).nonzero()[0])[:MAX_TEXTS])
    if reason := lacking(corpus.labels[sample], "texts"):
        raise Skip(reason)
    corpus = without_label_hashtags(corpus.take(sample))
    matrix = REPRESENTATIONS[method](Seen(corpus, base or KnowledgeBase.builtin(), seed))
    return [Measured("text clustering", cluster(matrix, corpus.labels, seed))]

"""Baselines that work on the count matrices: tf-idf rows and NMF."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from ..corpus import MIN_USES, Corpus
from ..runs import Skip
from ..similarity import Matrix
from .learned import DIMENSIONS, Learned


def tf_idf(counts: Matrix) -> Matrix:
    """Unit rows, with the logarithm of each count."""
    if not counts.shape[1]:
        return counts
    return sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))


def post_tokens(corpus: Corpus) -> Matrix:
    """How often each post has each word, then each hashtag."""
    return sparse.hstack([corpus.post_words(), corpus.post_hashtags()], format="csr")


def hashtag_hashtag(corpus: Corpus) -> Matrix:
    """The posts that two different hashtags share."""
    hashtags = corpus.post_hashtags()
    shared = (hashtags.T @ hashtags).tocsr()
    return shared - sparse.diags_array(shared.diagonal())


def hashtag_word(corpus: Corpus) -> Matrix:
    return (corpus.post_hashtags().T @ corpus.post_words()).tocsr()


def sparse_rows(corpus: Corpus, seed: int, with_hashtags: bool = True) -> Learned:
    """No training: a hashtag is the tf-idf row of the words and the other hashtags of its posts."""
    counts = hashtag_word(corpus)
    if with_hashtags:
        counts = sparse.hstack([counts, hashtag_hashtag(corpus)], format="csr")
    tokens = post_tokens if with_hashtags else Corpus.post_words
    return Learned(tf_idf(counts), posts=lambda rows: tf_idf(tokens(corpus))[rows])


def nmf(corpus: Corpus, seed: int) -> Learned:
    """Hashtag2Vec's section 4.3: hashtags from the hashtag-word matrix, posts from the post-word one."""

    def factors(counts: Matrix) -> tuple[Matrix, Matrix]:
        if not counts.nnz:
            raise Skip("no post has both a common word and a common hashtag")
        model = NMF(min(DIMENSIONS, *counts.shape), init="nndsvda", max_iter=60, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return model.fit_transform(tf_idf(counts)), model.components_.T

    frequent = corpus.uses() >= MIN_USES
    common = np.bincount(corpus.words.values, minlength=len(corpus.word_names)) >= MIN_USES
    rows, columns = factors(hashtag_word(corpus)[frequent][:, common])
    hashtags, words = (np.zeros((len(kept), rows.shape[1]), np.float32) for kept in (frequent, common))
    hashtags[frequent], words[common] = rows, columns
    return Learned(hashtags, words, lambda posts: factors(corpus.take(posts).post_words()[:, common])[0])

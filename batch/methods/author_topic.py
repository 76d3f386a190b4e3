"""gensim's author-topic model, with a post's hashtags as its authors."""

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import AuthorTopicModel

from ...model.ragged import Array, Ragged
from ..corpus import MIN_USES, Corpus
from ..runs import Skip
from .learned import Learned

PASSES = 3
MAX_TOPICS = 50
HASHTAGS_A_TOPIC = 8
"""With fewer, each hashtag gets topics of its own, and no two are alike."""


def author_topic(corpus: Corpus, seed: int) -> Learned:
    hashtags, counts = corpus.hashtags, corpus.post_words()
    hashtags = hashtags.where(corpus.uses()[hashtags.values] >= MIN_USES)
    common = (counts.sum(axis=0) >= MIN_USES).nonzero()[0]
    counts = counts[:, common]
    rows = ((hashtags.lengths > 0) & (counts.sum(axis=1) > 0)).nonzero()[0]
    if not len(rows):
        raise Skip("no post has both a common word and a common hashtag")
    authors = hashtags.take(rows)
    posts = Ragged.from_lengths(
        np.bincount(authors.values), authors.rows[authors.values.argsort(kind="stable")]
    )
    size = int(np.clip(len(np.unique(authors.values)) // HASHTAGS_A_TOPIC, 2, MAX_TOPICS))
    model = AuthorTopicModel(
        list(Sparse2Corpus(counts[rows], documents_columns=False)),
        num_topics=size,
        id2word=dict(enumerate(common.tolist())),
        author2doc={author: own for author, own in enumerate(posts.split(posts.values.tolist())) if own},
        doc2author=dict(enumerate(authors.split(authors.values.tolist()))),
        passes=PASSES,
        eval_every=0,
        random_state=seed,
    )
    topics = np.zeros((len(corpus.hashtag_names), size), np.float32)
    topics[[model.id2author[i] for i in range(model.num_authors)]] = model.state.gamma - model.alpha
    words = np.zeros((len(corpus.word_names), size), np.float32)
    words[common] = model.get_topics().T

    def post_topics(which: Array) -> Array:
        """Each word is shared among the topics by its probability in them and theirs in the hashtags."""
        part = corpus.take(which)
        shares = topics / np.maximum(topics.sum(axis=1, keepdims=True), 1e-9)
        prior = part.post_hashtags() @ shares + 1 / size
        cells = part.post_words().tocoo()
        cells.data /= np.maximum(np.einsum("ij,ij->i", prior[cells.row], words[cells.col]), 1e-20)
        return prior * (cells @ words)

    # The square root makes the cosine of two distributions their Bhattacharyya coefficient.
    return Learned(np.sqrt(topics.clip(0)), words, lambda which: np.sqrt(post_topics(which)))

"""Hashtag2Vec's section 4.5: what each relation is worth, by the twin test and by hashtag clustering."""

from ..corpus import Corpus
from ..methods.learned import Learner
from ..runs import Measured
from . import paper, twins


def measure(learner: Learner, corpus: Corpus, seed: int) -> list[Measured]:
    figures = {"recall": twins.measure(learner, corpus, seed)[0].figures["recall"]}
    corpus = paper.without_label_hashtags(corpus.distinct())
    if not paper.lacking(paper.hashtag_labels(corpus), "hashtags"):
        figures |= paper.hashtag_clustering(corpus, learner(corpus, seed), seed)
    return [Measured("ablation", figures)]

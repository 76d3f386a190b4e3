"""tagtide's conceptualizer and its baselines, each having seen a corpus as the daemon would have."""

from functools import cached_property
from typing import Any

from ...model.concepts.conceptualizer import Conceptualizer
from ...model.concepts.segmenter import Segmenter
from ...model.concepts.settings import RankingSettings
from ...model.cooccurrence import term_term
from ...model.knowledge.base import KnowledgeBase
from ...model.text.tokenizer import Tokenizer, Tokens
from ...model.vectors import Vectors
from ..corpus import Corpus
from ..similarity import Matrix
from . import embeddings
from .concept_baselines import SCORERS, Evidence, score

RANKINGS: dict[str, dict[str, Any]] = {
    "co-ranking-paper": {"ranking": "paper"},
    "co-ranking-paper-0.85": {"ranking": "paper", "beta_cc": 0.85, "beta_tt": 0.85},
    "co-ranking-no-similarity": {"ranking": "paper", "eta_cc": 1.0, "eta_tt": 1.0},
}
"""The paper's equations; its prose, which follows a link with probability 0.85; and its Co-Rank IP."""


class Seen:
    """What can be learned from a corpus without its labels. Each part is computed when first needed."""

    def __init__(self, corpus: Corpus, base: KnowledgeBase, seed: int) -> None:
        self.corpus, self.base, self.seed = corpus, base, seed

    @cached_property
    def tokens(self) -> Tokens:
        return Tokenizer().tokenize(self.corpus.texts)

    @cached_property
    def word_vectors(self) -> Vectors:
        return embeddings.word_vectors(embeddings.fit(self.corpus, self.seed, neighbors=False), self.corpus)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.base, term_term(Segmenter(self.base).terms(self.tokens)), len(self.corpus))

    def conceptualizer(self, with_vectors: bool = False, **settings: Any) -> Conceptualizer:
        """One that has the corpus's term counts and, if asked, its word vectors."""
        conceptualizer = Conceptualizer(self.base, RankingSettings(**settings))
        if with_vectors:
            conceptualizer.use_vectors(self.word_vectors)
        conceptualizer.observe(term_term(conceptualizer.read(self.tokens).terms), len(self.corpus))
        return conceptualizer

    def baseline_scores(self, method: str, tokens: Tokens) -> Matrix:
        return score(SCORERS[method], self._evidence, Segmenter(self.base).terms(tokens))

"""The co-ranking paper's other ways to score a text's concepts, on tagtide's terms and knowledge base.

No library has them. Each works on many texts at once, as one graph with a separate part for each text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...model.cells import Cells, pack
from ...model.knowledge.base import KnowledgeBase
from ...model.ragged import Array, Ragged, spans
from ..similarity import Matrix

CONCEPTS_A_TERM = 8
SMOOTHING = 0.5
"""Naive Bayes: the share of P(term) in P(term | concept)."""

RESTART = 0.3
COUPLING = 0.2
STEPS = 12
_TEXTS_AT_ONCE = 500


def _matrix(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def _stochastic(matrix: Matrix) -> Matrix:
    return sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-30)) @ matrix


def _positive_pmi(counts: Matrix) -> Matrix:
    cells, sums = counts.tocoo(), counts.sum(axis=1)
    pmi = np.log((cells.data + 1) / (sums[cells.row] * sums[cells.col] / max(sums.sum(), 1) + 1))
    keep = (pmi > 0) & (cells.row != cells.col)
    return _matrix(pmi[keep], cells.row[keep], cells.col[keep], counts.shape)


class Evidence:
    """What the baselines know: the base's facts, and the corpus's counts from `cooccurrence.term_term`."""

    def __init__(self, base: KnowledgeBase, pairs: Cells, posts: int) -> None:
        facts = base.facts()
        rows = facts.concepts.rows
        top = np.arange(len(rows)) - facts.concepts.offsets[rows] < CONCEPTS_A_TERM
        shape = (len(base), len(base.concept_sizes))
        self.is_a = _matrix(
            facts.counts[top].astype(np.float64), rows[top], facts.concepts.values[top], shape
        )
        self.concept_given_term = _stochastic(self.is_a)
        upper = _matrix(pairs.values.astype(np.float64), pairs.rows, pairs.columns, (len(base), len(base)))
        self.idf = np.log((posts + 1) / (upper.diagonal() + 1)) + 1
        upper = sparse.triu(upper, 1)
        self._together = (upper + upper.T).tocsr()

    @cached_property
    def term_links(self) -> Matrix:
        return _positive_pmi(self._together)

    @cached_property
    def concept_links(self) -> Matrix:
        return _positive_pmi(self.concept_given_term.T @ self._together @ self.concept_given_term)


@dataclass(frozen=True)
class Graph:
    """A node for each term of each text and for each candidate concept of each text, in text order."""

    evidence: Evidence
    terms: Ragged
    concepts: Ragged
    links: Matrix
    """From term nodes to concept nodes, with P(concept | term)."""

    @classmethod
    def of(cls, evidence: Evidence, terms: Ragged) -> "Graph":
        terms = terms.where(terms.firsts())
        cells = evidence.concept_given_term[terms.values].tocoo()
        keys, nodes = np.unique(pack(terms.rows[cells.row], cells.col), return_inverse=True)
        concepts = Ragged.from_lengths(np.bincount(keys >> 32, minlength=len(terms)), keys & 0xFFFFFFFF)
        return cls(
            evidence, terms, concepts, _matrix(cells.data, cells.row, nodes, (len(terms.values), len(keys)))
        )

    @property
    def idf(self) -> Array:
        return self.evidence.idf[self.terms.values]


def _within_texts(nodes: Ragged, weights: Matrix) -> Matrix:
    """The links between the nodes of each text."""
    reach = nodes.lengths[nodes.rows]
    first, second = np.arange(len(reach)).repeat(reach), spans(nodes.offsets[nodes.rows], reach)
    return _matrix(
        weights[nodes.values[first], nodes.values[second]], first, second, (len(reach), len(reach))
    )


def _shares(values: Array, groups: Array) -> Array:
    return values / np.maximum(np.bincount(groups, values), 1e-300)[groups]


def look_up(graph: Graph) -> Array:
    """No ranking: each term gives its idf to its concepts."""
    return graph.idf @ graph.links


def _posterior(graph: Graph, groups: Array) -> Array:
    """P(concept | terms) within each group of concept nodes, with P(term | concept) smoothed by P(term)."""
    is_a = graph.evidence.is_a
    priors = is_a.sum(axis=0)[graph.concepts.values] / is_a.sum()
    gains = graph.links.tocoo(copy=True)
    gains.data = np.log1p((1 - SMOOTHING) / SMOOTHING * gains.data / priors[gains.col])
    logs = np.log(priors) + gains.sum(axis=0)
    highest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(highest, groups, logs)
    return _shares(np.exp(logs - highest[groups]), groups)


def naive_bayes(graph: Graph) -> Array:
    """Song et al. 2011, the paper's IJCAI11."""
    return _posterior(graph, graph.concepts.rows)


def clustered_naive_bayes(graph: Graph) -> Array:
    """IJCAI11+CL: naive Bayes on each cluster of terms that are joined by shared concepts."""
    clusters = connected_components(graph.links.T @ graph.links, directed=False)[1]
    weights = np.bincount(clusters, look_up(graph))
    return _posterior(graph, clusters) * weights[clusters]


def random_walk(graph: Graph) -> Array:
    """RW: from terms to concepts and between concepts that co-occur, restarting at the terms."""
    start = _shares(look_up(graph), graph.concepts.rows)
    step = _stochastic(_within_texts(graph.concepts, graph.evidence.concept_links) * start)
    scores = start
    for _ in range(STEPS):
        scores = RESTART * start + (1 - RESTART) * scores @ step
    return scores


def coupled_walks(graph: Graph) -> Array:
    """Co-Rank AD (Zhou et al. 2007): PageRank on the terms and on the concepts, passing scores across."""
    evidence, down, up = graph.evidence, graph.links, _stochastic(graph.links.T)
    between_terms = _stochastic(_within_texts(graph.terms, evidence.term_links))
    between_concepts = _stochastic(_within_texts(graph.concepts, evidence.concept_links))
    terms = term_start = _shares(graph.idf, graph.terms.rows)
    concepts = concept_start = term_start @ down
    for _ in range(STEPS):
        own_terms = RESTART * term_start + (1 - RESTART) * terms @ between_terms
        own_concepts = RESTART * concept_start + (1 - RESTART) * concepts @ between_concepts
        terms, concepts = (
            _shares((1 - COUPLING) * own_terms + COUPLING * concepts @ up, graph.terms.rows),
            _shares((1 - COUPLING) * own_concepts + COUPLING * terms @ down, graph.concepts.rows),
        )
    return concepts


Scorer = Callable[[Graph], Array]

SCORERS: dict[str, Scorer] = {
    "look-up": look_up,
    "naive-bayes": naive_bayes,
    "naive-bayes-clustered": clustered_naive_bayes,
    "random-walk": random_walk,
    "coupled-walks": coupled_walks,
}


def score(scorer: Scorer, evidence: Evidence, terms: Ragged) -> Matrix:
    """A row for each text and a column for each concept."""
    parts = []
    for start in range(0, len(terms), _TEXTS_AT_ONCE):
        graph = Graph.of(evidence, terms.take(np.arange(start, min(start + _TEXTS_AT_ONCE, len(terms)))))
        nodes = graph.concepts
        values = scorer(graph) if len(nodes.values) else np.empty(0)
        parts.append(_matrix(values, nodes.rows, nodes.values, (len(nodes), evidence.is_a.shape[1])))
    return sparse.vstack(parts, format="csr")

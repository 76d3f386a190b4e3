"""Co-ranking in plain NumPy, one text and one dense matrix at a time, as the equations are written."""

import re
from collections import Counter, defaultdict

import numpy as np

from tagtide.model.concepts.affinities import PRIOR_POSTS, WORDS_A_POST
from tagtide.model.concepts.pieces import UNKNOWN_COST


def _pairs(sizes):
    return np.maximum(sizes * (sizes - 1) / 2, 1)


def _rows(matrix, empty):
    """Rows that sum to one. An empty row becomes `empty`."""
    sums = matrix.sum(axis=1, keepdims=True)
    return np.where(sums > 0, matrix / np.where(sums > 0, sums, 1), empty)


def _unit(scores):
    return scores / np.linalg.norm(scores)


class Reference:
    """`pairs` and `posts` are what `Conceptualizer.observe` was given."""

    def __init__(self, base, pairs, posts, settings):
        self.base, self.posts, self.settings = base, posts, settings
        facts = base.facts()
        rows = zip(
            *map(facts.concepts.split, (facts.concepts.values.tolist(), facts.counts.tolist())), strict=True
        )
        self.facts = [dict(zip(concepts, counts, strict=True)) for concepts, counts in rows]
        self.instances = defaultdict(set)
        for term, concepts in enumerate(self.facts):
            for concept in concepts:
                self.instances[concept].add(term)
        self.near = defaultdict(dict)
        for first, second, count in zip(
            *(a.tolist() for a in (pairs.rows, pairs.columns, pairs.values)), strict=True
        ):
            self.near[first][second] = self.near[second][first] = count
        self.ids = {name: term for term, name in enumerate(base.terms.in_order())}
        self._concept_counts, self._similarities = {}, {}

    def segment(self, text):
        """Longest match over the words as they stand: no plurals, and no hashtags are split."""
        words, terms, at = re.findall(r"[\w'-]+", text.lower()), [], 0
        while at < len(words):
            length = next((n for n in range(5, 0, -1) if " ".join(words[at : at + n]) in self.ids), 0)
            terms += [self.ids[" ".join(words[at : at + length])]] if length else []
            at += max(length, 1)
        return terms

    def _idf(self, term, cost):
        expected = PRIOR_POSTS * min(WORDS_A_POST * np.exp(-cost / 10), 0.5)
        return np.log(1 + (self.posts + PRIOR_POSTS) / (self.near[term].get(term, 0) + expected))

    def _numerator(self, first, second):
        """Of eq. 3. Its sums over all instances are cached, as they would be for a model version."""
        if first not in self._concept_counts:
            self._concept_counts[first] = counts = Counter()
            self._similarities[first] = shared = Counter()
            for term in self.instances[first]:
                shared.update(self.facts[term].keys())
                for other, count in self.near.get(term, {}).items():
                    counts.update(dict.fromkeys(self.facts[other], count))
        similarity = self._similarities[first][second] / len(self.instances[first])  # eq. 2
        return (
            self.settings.eta_cc * self._concept_counts[first][second]
            + (1 - self.settings.eta_cc) * similarity
        )

    def _graph(self, nodes):
        """From pairs of a term and its concepts' counts: the concepts, eq. 10, and n(t, t')."""
        concepts = list(dict.fromkeys(concept for _, links in nodes for concept in links))
        sub = _rows(
            np.array([[links.get(concept, 0) for concept in concepts] for _, links in nodes], float), 0
        )
        counts = np.array(
            [[self.near[first].get(second, 0) for second, _ in nodes] for first, _ in nodes], float
        )
        return concepts, sub, counts

    def paper(self, terms):
        """The score of each term and of each concept."""
        if not terms:
            return {}, {}
        s, uses = self.settings, Counter(terms)
        concepts, sub, counts = self._graph([(term, self.facts[term]) for term in uses])
        n, m = sub.shape
        linked = (sub > 0).astype(float)
        of_term, of_concept = linked.sum(axis=1), linked.sum(axis=0)
        tau = linked.T @ (linked / _pairs(of_term)[:, None])  # eq. 4
        numerators = np.zeros((m, m))
        for i, j in zip(*tau.nonzero(), strict=True):
            numerators[i, j] = self._numerator(concepts[i], concepts[j])
        m_cc = _rows(numerators * tau, 1 / m)  # eq. 5
        similarity = linked @ linked.T / of_term[:, None]  # eq. 6
        sigma = linked / _pairs(of_concept) @ linked.T  # eq. 8
        m_tt = _rows((s.eta_tt * counts + (1 - s.eta_tt) * similarity) * sigma, 1 / n)  # eq. 9
        m_tc = _rows(sub * (1 / _pairs(of_term) @ linked), 0)  # eq. 11 and 12
        m_ct = _rows(sub.T, 0)  # eq. 13

        rs_t = _unit(np.array([count * self._idf(term, UNKNOWN_COST) for term, count in uses.items()]))
        rs_c = np.zeros(m)
        for _ in range(s.max_iterations):
            before = np.concatenate([rs_t, rs_c])
            rs_c = _unit(s.gamma_tc * rs_t @ m_tc)  # eq. 14 and 15
            rs_c = _unit(s.gamma_cc * (1 - s.beta_cc + s.beta_cc * rs_c @ m_cc))  # eq. 16 and 17
            rs_t = _unit(s.gamma_ct * rs_c @ m_ct)  # eq. 18 and 19
            rs_t = _unit(s.gamma_tt * (1 - s.beta_tt + s.beta_tt * rs_t @ m_tt))  # eq. 20 and 21
            if np.linalg.norm(np.concatenate([rs_t, rs_c]) - before) < s.tolerance:
                break
        return dict(zip(uses, rs_t, strict=True)), dict(zip(concepts, rs_c, strict=True))

    def default(self, readings, text):
        """The same for the senses chosen in one text. Terms are keyed by term and sense."""
        s, nodes, start = self.settings, {}, Counter()
        for at in range(readings.terms.offsets[text], readings.terms.offsets[text + 1]):
            term, links = int(readings.terms.values[at]), readings.links[at].tolist()
            strengths = readings.strengths[readings.links.offsets[at] :]
            nodes.setdefault((term, links[0]), (term, dict(zip(links, strengths, strict=False))))
            start[term, links[0]] += readings.weights[at] * self._idf(term, readings.costs[at])
        if not nodes:
            return {}, {}
        concepts, sub, counts = self._graph(list(nodes.values()))
        n, m = sub.shape
        linked = (sub > 0).astype(float)
        of_term, of_concept = linked.sum(axis=1), linked.sum(axis=0)
        both = np.sqrt(np.outer(counts.diagonal(), counts.diagonal()))
        cosines = np.minimum(counts / np.where(both > 0, both, np.inf), 1) * (1 - np.eye(n))
        strongest = np.einsum("ab,ai,bj->ijab", cosines, linked, linked).max(axis=(2, 3))
        sizes = self.base.concept_sizes[concepts]
        nested = np.minimum(sizes / sizes[:, None], 1)
        tau = linked.T @ (linked / _pairs(of_term)[:, None]) * (1 - np.eye(m))
        sigma = linked / _pairs(of_concept) @ linked.T
        similarity = linked @ linked.T / of_term[:, None]
        m_tc, m_ct = _rows(sub * np.sqrt(of_concept), 0), _rows(sub.T, 0)
        start_t = np.array(list(start.values())) / sum(start.values())
        start_c = start_t @ m_tc
        m_cc = _rows((s.eta_cc * strongest + (1 - s.eta_cc) * nested) * tau, start_c)
        m_tt = _rows(
            (s.eta_tt * cosines + (1 - s.eta_tt) * similarity) * (1 + sigma) * (1 - np.eye(n)), start_t
        )

        rs_t, rs_c = start_t, start_c
        for _ in range(s.max_iterations):
            before = np.concatenate([rs_t, rs_c])
            rs_c = s.gamma_tc * rs_t @ m_tc + s.gamma_cc * (
                (1 - s.beta_cc) * start_c + s.beta_cc * rs_c @ m_cc
            )
            rs_c /= rs_c.sum()
            rs_t = s.gamma_ct * rs_c @ m_ct + s.gamma_tt * (
                (1 - s.beta_tt) * start_t + s.beta_tt * rs_t @ m_tt
            )
            rs_t /= rs_t.sum()
            if np.linalg.norm(np.concatenate([rs_t, rs_c]) - before) < s.tolerance:
                break
        return dict(zip(nodes, rs_t, strict=True)), dict(zip(concepts, rs_c, strict=True))

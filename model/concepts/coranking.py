"""The four ranking steps, eq. 14 to 21, in the paper's reading and in the default one.

As printed, each step replaces the last one's result and is normalised, so the gammas cancel and the tf-idf
start is forgotten. The default adds the two contributions to each side, and restarts at the tf-idf scores.
"""

import numpy as np

from ..kernel import kernel
from ..ragged import Array
from .affinities import (
    CONCEPT,
    LINK,
    MAX_TERMS,
    TERM,
    TIE,
    build_graph,
    count_pairs,
    link_terms,
    tie_concepts,
)
from .records import Records

PARAMETERS = np.dtype(
    [(f"gamma_{kind}", "f4") for kind in ("cc", "ct", "tc", "tt")]
    + [(name, "f4") for name in ("beta_cc", "beta_tt", "eta_cc", "eta_tt", "tolerance")]
    + [("max_iterations", "i4"), ("top_concepts", "i4")]
)
"""The fields of `RankingSettings` that the kernels read."""

_TINY = np.float32(1e-30)
_ZERO = np.float32(0)


@kernel
def _move(fresh: Array, scores: Array, size: int, paper: bool) -> np.float32:
    """Normalise `fresh` into `scores`, and zero it. Returns the squared distance that the scores moved."""
    total = moved = _ZERO
    for at in range(size):
        total += fresh[at] * fresh[at] if paper else fresh[at]
    scale = np.float32(1) / max(np.sqrt(total) if paper else total, _TINY)
    for at in range(size):
        step = fresh[at] * scale - scores[at]
        moved += step * step
        scores[at], fresh[at] = fresh[at] * scale, 0
    return moved


@kernel
def _iterate(
    terms: Records, n: int, concepts: Records, m: int, links: Records, size: int, ties: Records, tied: int,
    m_tt: Array, settings: Records, paper: bool, rs_t: Array, rs_c: Array, fresh: Array, between: Array,
) -> None:  # fmt: skip
    """An empty row of M_CC or M_TT sends its score to every node alike, or by default back to the start."""
    given = settings[0]
    for i in range(n):
        fresh[i] = terms[i].start
    _move(fresh, rs_t, n, paper)
    for i in range(n):
        terms[i].start = 1 if paper else rs_t[i]
    for at in range(size):
        concepts[links[at].concept].start += links[at].tc * rs_t[links[at].term]
    for c in range(m):
        rs_c[c] = concepts[c].start
        concepts[c].start = 1 if paper else rs_c[c]
    # As printed the gammas cancel, so none of them, not even a zero, has any effect.
    one = np.float32(1)
    gamma_cc, gamma_ct = (one, one) if paper else (given.gamma_cc, given.gamma_ct)
    gamma_tc, gamma_tt = (one, one) if paper else (given.gamma_tc, given.gamma_tt)
    from_c, from_t = (between, between) if paper else (rs_c, rs_t)

    for _ in range(given.max_iterations):
        for at in range(size):  # eq. 14
            link = links[at]
            fresh[link.concept] += gamma_tc * link.tc * rs_t[link.term]
        if paper:
            _move(fresh, between, m, paper)
        follow, lost = gamma_cc * given.beta_cc, _ZERO
        for at in range(tied):  # eq. 16
            tie = ties[at]
            fresh[tie.target] += follow * tie.cc * from_c[tie.source]
        for c in range(m):
            lost += from_c[c] if concepts[c].sum == 0 else _ZERO
        jump = gamma_cc - follow + follow * (lost / np.float32(m) if paper else lost)
        for c in range(m):
            fresh[c] += jump * concepts[c].start
        moved = _move(fresh, rs_c, m, paper)

        for at in range(size):  # eq. 18
            link = links[at]
            fresh[link.term] += gamma_ct * link.ct * rs_c[link.concept]
        if paper:
            _move(fresh, between, n, paper)
        follow, lost = gamma_tt * given.beta_tt, _ZERO
        for i in range(n):  # eq. 20
            if terms[i].sum == 0:
                lost += from_t[i]
                continue
            flow = follow * from_t[i] / terms[i].sum
            for j in range(n):
                fresh[j] += flow * m_tt[i, j]
        jump = gamma_tt - follow + follow * (lost / np.float32(n) if paper else lost)
        for i in range(n):
            fresh[i] += jump * terms[i].start
        if moved + _move(fresh, rs_t, n, paper) < given.tolerance * given.tolerance:
            break


@kernel
def corank(
    term_offsets: Array, ids: Array, costs: Array, weights: Array, offsets: Array, targets: Array,
    counts: Array, block_starts: Array, blocks: Array, concept_sizes: Array, table: Array, posts: int,
    settings: Records, paper: bool, term_scores: Array, senses: Array, best_offsets: Array,
    best_concepts: Array, best_scores: Array,
) -> None:  # fmt: skip
    """Rank every text. In the paper's reading, a term's sense is the best ranked of its concepts."""
    given, widest, most = settings[0], 1, min(len(ids), MAX_TERMS)
    for at in range(len(ids)):
        widest = max(widest, offsets[at + 1] - offsets[at])
    room = most * widest
    terms: Records = np.empty(most, TERM)
    concepts: Records = np.empty(room, CONCEPT)
    links, ties, node_of = np.empty(room, LINK), np.empty(room * widest, TIE), np.empty(len(ids), np.int64)
    together, m_tt = np.empty((most, most), np.float32), np.empty((most, most), np.float32)
    rs_t, rs_c = np.zeros(room, np.float32), np.zeros(room, np.float32)
    fresh, between = np.zeros(room, np.float32), np.zeros(room, np.float32)

    for text in range(len(term_offsets) - 1):
        begin, end = term_offsets[text], term_offsets[text + 1]
        n, m, size = build_graph(
            begin, end, ids, costs, weights, offsets, targets, counts, table, posts, node_of, terms, concepts,
            links,
        )  # fmt: skip
        count_pairs(terms, n, table, paper, together)
        link_terms(terms, n, concepts, links, together, given.eta_tt, paper, rs_t, rs_c, m_tt)
        tied = tie_concepts(
            terms, n, concepts, links, together, given.eta_cc, paper, block_starts, blocks, concept_sizes,
            ties,
        )  # fmt: skip
        _iterate(
            terms, n, concepts, m, links, size, ties, tied, m_tt, settings, paper, rs_t, rs_c, fresh, between
        )

        for at in range(begin, end):
            node, highest = node_of[at], _ZERO
            term_scores[at], senses[at] = rs_t[node] if node < n else 0, targets[offsets[at]]
            if paper and node < n:
                for link in range(terms[node].first, terms[node].first + terms[node].size):
                    if rs_c[links[link].concept] > highest:
                        highest, senses[at] = rs_c[links[link].concept], concepts[links[link].concept].id
        best_offsets[text + 1] = best_offsets[text] + min(given.top_concepts, m)
        for place in range(best_offsets[text], best_offsets[text + 1]):
            best = 0
            for c in range(1, m):
                if rs_c[c] > rs_c[best]:
                    best = c
            best_concepts[place], best_scores[place] = concepts[best].id, rs_c[best]
            rs_c[best] = -1

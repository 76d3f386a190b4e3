"""Co-ranking of a text's terms and concepts: the four affinity matrices and the four ranking steps.

Equation numbers are those of Wang, "Short-Text Conceptualization Based on A Co-Ranking Framework via Lexical
Knowledge Base". M_TC and M_CT are held as one value a link, and M_CC as one small block a term.
"""

import numpy as np

from ..kernel import kernel
from ..ragged import Array
from .live_counts import pair_count

MAX_TERMS = 128
"""Different terms in one text's graph. Later ones keep their sense, and score 0."""

PRIOR_POSTS = 1000
"""Ordinary English counts as this many posts in a term's idf."""

_WORDS_A_POST = 20


@kernel
def _pairs(size: int) -> float:
    """The divisor of eq. 4, 8 and 11, which as printed is zero for a size of one."""
    return max(size * (size - 1) / 2, 1.0)


@kernel
def _normalize(scores: Array, size: int, paper: bool) -> None:
    total = 0.0
    for at in range(size):
        total += scores[at] * scores[at] if paper else scores[at]
    scale = 1 / max(np.sqrt(total) if paper else total, 1e-30)
    for at in range(size):
        scores[at] *= scale


@kernel
def corank(
    term_offsets: Array, terms: Array, costs: Array, link_offsets: Array, links: Array, strengths: Array,
    block_starts: Array, blocks: Array, concept_sizes: Array, weights: Array, table: Array, posts: int,
    paper: bool, parameters: Array, max_iterations: int, top: int,
    term_scores: Array, senses: Array, concept_offsets: Array, concepts: Array, concept_scores: Array,
) -> None:  # fmt: skip
    """Rank every text. For the paper's reading, `blocks` holds each term's numerators of eq. 3."""
    gamma_cc, gamma_ct, gamma_tc, gamma_tt = parameters[0], parameters[1], parameters[2], parameters[3]
    beta_cc, beta_tt, eta_cc, eta_tt, tolerance = (
        parameters[4],
        parameters[5],
        parameters[6],
        parameters[7],
        parameters[8],
    )
    widest = 1
    for at in range(len(terms)):
        widest = max(widest, link_offsets[at + 1] - link_offsets[at])
    room = MAX_TERMS * widest
    node_of, firsts, edges = (
        np.empty(len(terms), np.int64),
        np.empty(MAX_TERMS, np.int64),
        np.zeros(MAX_TERMS + 1, np.int64),
    )
    # A link joins the term `owner` to the concept `target`; `sibling` is the link before it to the same concept.
    owner, target, sibling = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.int64)
    ids, latest, members = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    m_tc, m_ct, m_cc = (
        np.empty(room, np.float32),
        np.empty(room, np.float32),
        np.empty(room * widest, np.float32),
    )
    cc_from, cc_to = np.empty(room * widest, np.uint32), np.empty(room * widest, np.uint32)
    square = np.empty((4, MAX_TERMS * MAX_TERMS), np.float32)
    m_tt, together, shared, sigma = square[0], square[1], square[2], square[3]
    short, long = np.empty((5, MAX_TERMS), np.float32), np.empty((5, room), np.float32)
    start, rs_t, next_t, frequency, tt_sums = short[0], short[1], short[2], short[3], short[4]
    restart, rs_c, next_c, ct_sums, cc_sums = long[0], long[1], long[2], long[3], long[4]

    for text in range(len(term_offsets) - 1):
        # The graph: a node for each term in each sense, and for each concept. Eq. 10 is in `m_ct` for now.
        n = m = e = 0
        for at in range(term_offsets[text], term_offsets[text + 1]):
            node, first = 0, link_offsets[at]
            while node < n and (
                terms[firsts[node]] != terms[at] or links[link_offsets[firsts[node]]] != links[first]
            ):
                node += 1
            node_of[at] = node
            if node == MAX_TERMS:
                continue
            if node == n:
                firsts[n], start[n], frequency[n] = at, 0, pair_count(table, terms[at], terms[at])
                total = 0.0
                for link in range(first, link_offsets[at + 1]):
                    total += strengths[link]
                for link in range(first, link_offsets[at + 1]):
                    c = 0
                    while c < m and ids[c] != links[link]:
                        c += 1
                    if c == m:
                        ids[c], latest[c], members[c], ct_sums[c], cc_sums[c], restart[c] = (
                            links[link],
                            -1,
                            0,
                            0,
                            0,
                            0,
                        )
                        m += 1
                    owner[e], target[e], sibling[e], m_ct[e] = n, c, latest[c], strengths[link] / total
                    latest[c] = e
                    members[c] += 1
                    ct_sums[c] += m_ct[e]
                    e += 1
                n += 1
                edges[n] = e
            expected = PRIOR_POSTS * min(_WORDS_A_POST * np.exp(-costs[at] / 10), 0.5)
            idf = np.log(1 + (posts + PRIOR_POSTS) / (frequency[node] + expected))
            start[node] += idf * weights[at]
        _normalize(start, n, paper)

        # Counts between terms. The default turns them into a cosine, which a similarity can stand beside.
        for i in range(n):
            for j in range(i + 1):
                count = 0.0
                if frequency[i] > 0 and frequency[j] > 0:
                    count = pair_count(table, terms[firsts[i]], terms[firsts[j]])
                    if not paper:
                        count = min(count / np.sqrt(frequency[i] * frequency[j]), 1.0) if i != j else 0.0
                together[i * n + j] = together[j * n + i] = count
                shared[i * n + j] = shared[j * n + i] = sigma[i * n + j] = sigma[j * n + i] = 0

        # Eq. 6, 8 and 11 sum over the pairs of links to one concept.
        for link in range(e):
            i, other, phi = owner[link], latest[target[link]], 0.0
            while other >= 0:
                j = owner[other]
                shared[i * n + j] += 1
                sigma[i * n + j] += 1 / _pairs(members[target[link]])
                phi += 1 / _pairs(edges[j + 1] - edges[j]) if paper else 1.0
                other = sibling[other]
            m_tc[link] = m_ct[link] * (phi if paper else np.sqrt(phi))
            m_ct[link] /= ct_sums[target[link]]  # eq. 13

        b = 0
        for i in range(n):
            first, width = edges[i], edges[i + 1] - edges[i]
            total = 0.0
            for link in range(first, first + width):
                total += m_tc[link]
            for link in range(first, first + width):
                m_tc[link] /= total  # eq. 12
                restart[target[link]] += m_tc[link] * start[i]

            tt_sums[i] = 0
            for j in range(n):  # eq. 9; the default keeps a link between terms that share no concept
                value = eta_tt * together[i * n + j] + (1 - eta_tt) * shared[i * n + j] / width
                m_tt[i * n + j] = (
                    value * sigma[i * n + j] if paper else value * (1 + sigma[i * n + j]) * (i != j)
                )
                tt_sums[i] += m_tt[i * n + j]

            for p in range(first, first + width):  # eq. 5
                for q in range(first, first + width):
                    if paper:
                        value = blocks[block_starts[firsts[i]] + (p - first) * width + q - first]
                    elif p == q:
                        continue
                    else:
                        value, one = 0.0, latest[target[p]]
                        while one >= 0:
                            other = latest[target[q]]
                            while other >= 0:
                                value = max(value, together[owner[one] * n + owner[other]])
                                other = sibling[other]
                            one = sibling[one]
                        nested = min(concept_sizes[ids[target[q]]] / concept_sizes[ids[target[p]]], 1.0)
                        value = eta_cc * value + (1 - eta_cc) * nested
                    cc_from[b], cc_to[b], m_cc[b] = target[p], target[q], value / _pairs(width)
                    cc_sums[target[p]] += m_cc[b]
                    b += 1
        for at in range(b):
            m_cc[at] /= max(cc_sums[cc_from[at]], 1e-30)

        for i in range(n):
            rs_t[i] = start[i]
        for c in range(m):
            rs_c[c] = restart[c]
        for _ in range(max_iterations):
            # Terms rank concepts (eq. 14), then concepts rank concepts (eq. 16). As printed, the second step
            # reads the first's result and replaces it; the default adds the two.
            for c in range(m):
                ct_sums[c], next_c[c] = rs_c[c], 0
            for link in range(e):
                next_c[target[link]] += gamma_tc * m_tc[link] * rs_t[owner[link]]
            lost = 0.0
            if paper:
                _normalize(next_c, m, paper)
                for c in range(m):
                    rs_c[c], next_c[c] = next_c[c], 0
            for c in range(m):
                lost += rs_c[c] * (cc_sums[c] == 0)
            for c in range(m):
                jump = (
                    1 - beta_cc + beta_cc * lost / m if paper else (1 - beta_cc + beta_cc * lost) * restart[c]
                )
                next_c[c] += gamma_cc * jump
            for at in range(b):
                next_c[cc_to[at]] += gamma_cc * beta_cc * m_cc[at] * rs_c[cc_from[at]]
            _normalize(next_c, m, paper)
            change = 0.0
            for c in range(m):
                change += (next_c[c] - ct_sums[c]) ** 2
                rs_c[c] = next_c[c]

            # Concepts rank terms (eq. 18), then terms rank terms (eq. 20), in the same way.
            for i in range(n):
                frequency[i], next_t[i] = rs_t[i], 0
            for link in range(e):
                next_t[owner[link]] += gamma_ct * m_ct[link] * rs_c[target[link]]
            lost = 0.0
            if paper:
                _normalize(next_t, n, paper)
                for i in range(n):
                    rs_t[i], next_t[i] = next_t[i], 0
            for i in range(n):
                if tt_sums[i] == 0:
                    lost += rs_t[i]
                    continue
                flow, row = np.float32(gamma_tt * beta_tt * rs_t[i] / tt_sums[i]), np.uint64(i * n)
                for j in range(n):
                    next_t[j] += flow * m_tt[row + np.uint64(j)]
            for i in range(n):
                jump = (
                    1 - beta_tt + beta_tt * lost / n if paper else (1 - beta_tt + beta_tt * lost) * start[i]
                )
                next_t[i] += gamma_tt * jump
            _normalize(next_t, n, paper)
            for i in range(n):
                change += (next_t[i] - frequency[i]) ** 2
                rs_t[i] = next_t[i]
            if change < tolerance * tolerance:
                break

        for at in range(term_offsets[text], term_offsets[text + 1]):
            node = node_of[at]
            term_scores[at], senses[at] = rs_t[node] if node < n else 0, links[link_offsets[at]]
            if paper and node < n:
                best = edges[node]
                for link in range(edges[node], edges[node + 1]):
                    if rs_c[target[link]] > rs_c[target[best]]:
                        best = link
                senses[at] = ids[target[best]]
        out = concept_offsets[text]
        concept_offsets[text + 1] = out + min(top, m)
        for place in range(out, out + min(top, m)):
            best = 0
            for c in range(1, m):
                if rs_c[c] > rs_c[best]:
                    best = c
            concepts[place], concept_scores[place] = ids[best], rs_c[best]
            rs_c[best] = -1

"""One text's graph of terms and concepts, and its four affinity matrices.

Equation numbers are those of Wang, "Short-Text Conceptualization Based on A Co-Ranking Framework via Lexical
Knowledge Base". M_TC and M_CT are held as one value a link, and M_CC as one small block of ties a term.
"""

import numpy as np

from ..kernel import kernel
from ..ragged import Array
from .live_counts import pair_count
from .records import Records

MAX_TERMS = 128
"""Different terms in one text's graph. Later ones keep their sense, and score 0."""

PRIOR_POSTS = 1000
WORDS_A_POST = 20
"""In a term's idf, ordinary English counts as so many posts of so many words."""

# A term's links are `first` up to `first + size`. A concept's are chained from `last` through `sibling`.
TERM = np.dtype(
    [
        ("place", "i8"),
        ("id", "i4"),
        ("first", "i4"),
        ("size", "i4"),
        ("posts", "f4"),
        ("start", "f4"),
        ("sum", "f4"),
    ]
)
CONCEPT = np.dtype(
    [("id", "i4"), ("last", "i4"), ("size", "i4"), ("sub", "f4"), ("start", "f4"), ("sum", "f4")]
)
LINK = np.dtype(
    [("term", "u4"), ("concept", "u4"), ("sibling", "i4"), ("sub", "f4"), ("tc", "f4"), ("ct", "f4")]
)
TIE = np.dtype([("source", "u4"), ("target", "u4"), ("cc", "f4")])


@kernel
def _pairs(size: int) -> float:
    """The divisor of eq. 4, 8 and 11, which as printed is zero for a size of one."""
    return max(size * (size - 1) / 2, 1.0)


@kernel
def build_graph(
    begin: int, end: int, ids: Array, costs: Array, weights: Array, offsets: Array, targets: Array,
    counts: Array, table: Array, posts: int, node_of: Array, terms: Records, concepts: Records,
    links: Records,
) -> tuple[int, int, int]:  # fmt: skip
    """A node for each term in each sense, starting at its tf-idf, and one for each concept.

    Returns the numbers of terms, concepts and links.
    """
    n = m = size = 0
    for at in range(begin, end):
        node, sense = 0, targets[offsets[at]]
        while node < n and (terms[node].id != ids[at] or targets[offsets[terms[node].place]] != sense):
            node += 1
        node_of[at] = node
        if node == MAX_TERMS:
            continue
        term = terms[node]
        if node == n:
            term.place, term.id, term.first, term.size = at, ids[at], size, offsets[at + 1] - offsets[at]
            term.start, term.posts = 0, pair_count(table, ids[at], ids[at])
            total = 0.0
            for entry in range(offsets[at], offsets[at + 1]):
                total += counts[entry]
            for entry in range(offsets[at], offsets[at + 1]):
                place = 0
                while place < m and concepts[place].id != targets[entry]:
                    place += 1
                concept, link = concepts[place], links[size]
                if place == m:
                    concept.id, concept.last = targets[entry], -1
                    concept.size = concept.sub = concept.start = concept.sum = 0
                    m += 1
                link.term, link.concept, link.sibling = node, place, concept.last
                link.sub = counts[entry] / total  # eq. 10
                concept.last, concept.size, concept.sub = size, concept.size + 1, concept.sub + link.sub
                size += 1
            n += 1
        expected = PRIOR_POSTS * min(WORDS_A_POST * np.exp(-costs[at] / 10), 0.5)
        term.start += weights[at] * np.log(1 + (posts + PRIOR_POSTS) / (term.posts + expected))
    return n, m, size


@kernel
def count_pairs(terms: Records, n: int, table: Array, paper: bool, together: Array) -> None:
    """n(t, t'). The default turns it into a cosine, which does not swamp a similarity between 0 and 1."""
    for i in range(n):
        together[i, i] = terms[i].posts if paper else 0
        for j in range(i):
            count = 0.0
            if terms[i].posts > 0 and terms[j].posts > 0:
                count = pair_count(table, terms[i].id, terms[j].id)
                count = count if paper else min(count / np.sqrt(terms[i].posts * terms[j].posts), 1.0)
            together[i, j] = together[j, i] = count


@kernel
def link_terms(
    terms: Records, n: int, concepts: Records, links: Records, together: Array, eta: float, paper: bool,
    shared: Array, sigma: Array, m_tt: Array,
) -> None:  # fmt: skip
    """M_TC and M_CT into the links, and M_TT, whose rows are yet to be divided by each term's `sum`."""
    for i in range(n):
        term, total = terms[i], 0.0
        for j in range(n):
            shared[j] = sigma[j] = 0
        for at in range(term.first, term.first + term.size):
            link, phi = links[at], 0.0
            concept = concepts[link.concept]
            other = concept.last
            while other >= 0:
                j = links[other].term
                shared[j] += 1 / term.size  # eq. 6
                sigma[j] += 1 / _pairs(concept.size)  # eq. 8
                phi += 1 / _pairs(terms[j].size)  # eq. 11
                other = links[other].sibling
            # Eq. 11 gives the broadest concept most of a term's score; the default's root is gentler.
            link.tc = link.sub * (phi if paper else np.sqrt(concept.size))
            link.ct = link.sub / concept.sub  # eq. 13
            total += link.tc
        for at in range(term.first, term.first + term.size):
            links[at].tc /= total  # eq. 12
        term.sum = 0
        for j in range(n):  # eq. 9; the default keeps the link between terms that share no concept
            value = eta * together[i, j] + (1 - eta) * shared[j]
            m_tt[i, j] = value * sigma[j] if paper else value * (1 + sigma[j]) * (i != j)
            term.sum += m_tt[i, j]


@kernel
def tie_concepts(
    terms: Records, n: int, concepts: Records, links: Records, together: Array, eta: float, paper: bool,
    block_starts: Array, blocks: Array, sizes: Array, ties: Records,
) -> int:  # fmt: skip
    """M_CC (eq. 5). For the paper's reading, `blocks` holds each term's numerators of eq. 3.

    The default takes the strongest pair among the text's own terms for eq. 3's sum over all instances, and in
    eq. 2 takes the concepts of one sense to lie one within another.
    """
    size = 0
    for i in range(n):
        term = terms[i]
        for p in range(term.size):
            for q in range(term.size):
                tie = ties[size]
                tie.source, tie.target = links[term.first + p].concept, links[term.first + q].concept
                source, target = concepts[tie.source], concepts[tie.target]
                if paper:
                    value = blocks[block_starts[term.place] + p * term.size + q]
                elif p == q:
                    continue
                else:
                    value, one = 0.0, source.last
                    while one >= 0:
                        other = target.last
                        while other >= 0:
                            value = max(value, together[links[one].term, links[other].term])
                            other = links[other].sibling
                        one = links[one].sibling
                    value = eta * value + (1 - eta) * min(sizes[target.id] / sizes[source.id], 1.0)
                tie.cc = value / _pairs(term.size)  # eq. 4
                source.sum += tie.cc
                size += 1
    for at in range(size):
        ties[at].cc /= max(concepts[ties[at].source].sum, 1e-30)
    return size

"""Makes a knowledge base of imported facts, alone or added to another base."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..errors import TagtideError
from ..ragged import Array, Named
from ..vectors import unit
from .assembly import Entries, assemble, empty_base
from .base import Case, KnowledgeBase
from .english import english, quantize
from .keys import bare_phrase, find_all, phrase_keys
from .strings import Strings
from .tables import FactTable

MAX_TOPICS = 50_000
"""The largest concepts get a topic vector. The others are chosen by their counts alone."""

IMPORTED_WEIGHT = 10.0
"""For a term that the base has already, its new facts together weigh this much of the old ones."""

_SLICE = 1_000_000


def import_facts(table: FactTable, onto: KnowledgeBase | None) -> KnowledgeBase:
    """With `onto=None`, only the table's terms. The table's names are used up, to spare memory."""
    builtin = KnowledgeBase.builtin()
    base = onto or replace(
        empty_base(),
        concepts=builtin.concepts,
        concept_weights=builtin.concept_weights,
        concept_places=builtin.concept_places,
        concept_topics=builtin.concept_topics,
    )
    base, concepts = _with_concepts(base, table)
    names = list(table.terms)
    table.terms.clear()
    terms, counts = np.frombuffer(table.term_ids, np.int32), np.frombuffer(table.counts, np.float32)
    cases, scales = np.full(len(names), Case.ANY, np.uint8), np.ones(len(names), np.float32)
    totals, old_totals = np.bincount(terms, counts), np.bincount(base.term_senses.rows, base.counts)
    for at in range(0, len(names), _SLICE):
        part = names[at : at + _SLICE]
        keys = phrase_keys(list(map(bare_phrase, part)))
        old, forms = find_all(base.term_keys, keys), find_all(english().keys, keys)
        known = (old >= 0).nonzero()[0]
        scales[at + known] = IMPORTED_WEIGHT * old_totals[old[known]] / totals[at + known]
        # "Next" or "Slack" would never pass for a noun, so its capital has to mark it.
        for place in ((forms >= 0) & (english().nouns[forms] < 0)).nonzero()[0].tolist():
            cases[at + place] = Case.NAME if part[place][0].isupper() else Case.ANY
        names[at : at + _SLICE] = map(_plain, part)
    entries = Entries(names, terms, ~concepts, counts * scales[terms], cases[terms])
    base = assemble(base, Entries.of(base) + entries if onto else entries, "imported")
    if not len(base):
        raise TagtideError("none of the file's terms has a letter or a digit")
    return replace(base, concept_topics=np.concatenate([base.concept_topics, _new_topics(base)]))


def _plain(name: str) -> str:
    return " ".join(name.lower().split())


def _with_concepts(base: KnowledgeBase, table: FactTable) -> tuple[KnowledgeBase, Array]:
    """The base with the table's new concepts after its own, largest first, and each fact's concept in it."""
    names = list(table.concepts)
    table.concepts.clear()
    used = np.frombuffer(table.concept_ids, np.int32)
    order = (-np.bincount(used)).argsort(kind="stable")
    ids = {name: number for number, name in enumerate(base.concepts.in_order())}
    renumbered = np.empty(len(names), np.int32)
    renumbered[order] = [ids.setdefault(_plain(names[at]), len(ids)) for at in order.tolist()]
    new = (0, len(ids) - len(base.concept_weights))
    return replace(
        base,
        concepts=Strings.pack(list(ids)),
        concept_weights=np.pad(base.concept_weights, new, constant_values=1),
        concept_places=np.pad(base.concept_places, new),
    ), renumbered[used]


def _new_topics(base: KnowledgeBase) -> Array:
    """The words of a concept's name, plus the centroid of those of its terms that are English words."""
    known, first = english(), len(base.concept_topics)
    size = max(min(len(base.concept_sizes), MAX_TOPICS) - first, 0)

    def centroids(concepts: Array, forms: Array) -> Array:
        keep = (forms >= 0) & (concepts >= 0) & (concepts < size)
        rows = known.rows[forms[keep]]
        cells = sparse.csr_array((known.weights[rows], (concepts[keep], rows)), (size, len(known.topics)))
        return unit(cells @ known.topics)

    words = Named.from_lists(
        bare_phrase(name).split() for name in base.concept_names(range(first, first + size))
    )
    named = centroids(words.ids.rows, find_all(known.keys, phrase_keys(words.names))[words.ids.values])
    terms = find_all(base.term_keys, known.keys)
    forms = (terms >= 0).nonzero()[0]
    senses = base.term_senses.take(terms[forms])
    return quantize(named + centroids(~senses.values - first, forms[senses.rows]))

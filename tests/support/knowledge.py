"""Small knowledge bases, and rankings in names."""

from pathlib import Path

from tagtide.model.concepts.conceptualizer import Conceptualizer
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.knowledge.importing import import_facts
from tagtide.model.knowledge.tables import read_facts
from tagtide.model.text.tokenizer import Tokenizer


def base_of(facts, onto=None):
    """From triples of a term, its concept and a count."""
    return import_facts(
        read_facts([f"{term}\t{concept}\t{n}\n" for term, concept, n in facts], "table"), onto
    )


def senses_of(texts, conceptualizer=None):
    """For each text, its terms with their senses."""
    conceptualizer = conceptualizer or Conceptualizer(KnowledgeBase.builtin())
    base, ranking = conceptualizer.base, conceptualizer.rank(Tokenizer().tokenize(texts))
    pairs = zip(base.term_names(ranking.terms.values), base.concept_names(ranking.senses), strict=True)
    return [dict(row) for row in ranking.terms.split(list(pairs))]


def development_marks(rewrite=str):
    """Whether each model-labelled development sentence gets its sense, on an empty store."""
    lines = Path(__file__).with_name("ambiguous_sentences.txt").read_text("utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    return [
        any(
            part in sense
            for term, sense in found.items()
            if word in term or term == word[:-1]
            for part in right.split(", ")
        )
        for (word, right, _), found in zip(rows, senses_of([rewrite(text) for *_, text in rows]), strict=True)
    ]

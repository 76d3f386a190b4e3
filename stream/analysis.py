"""All that is worked out about posts before their transaction. It touches no store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.batch import Analysis
from ..model.cells import distinct
from ..model.concepts.conceptualizer import Conceptualizer
from ..model.embedding.table import locate
from ..model.identity import hash_text
from ..model.json_rows import Field, json_rows, score_field
from ..model.ragged import Array, Named, Ragged
from ..model.records import Post
from ..model.text.tokenizer import Tokens


@dataclass(frozen=True, slots=True)
class Meanings:
    """Each post's terms and concepts by name, with one entry in the other fields for each of their ids."""

    terms: Named
    term_scores: Array
    senses: Named
    concepts: Named
    concept_scores: Array
    knowledge_version: str

    def concepts_json(self, brackets: str, entry: str) -> list[str]:
        fields = [_names(self.concepts), score_field(self.concept_scores)]
        return json_rows(brackets, entry, fields, self.concepts.ids.offsets)

    def terms_json(self, brackets: str, entry: str) -> list[str]:
        fields = [_names(self.terms), score_field(self.term_scores), _names(self.senses)]
        return json_rows(brackets, entry, fields, self.terms.ids.offsets)


def conceptualize(conceptualizer: Conceptualizer, tokens: Tokens) -> Meanings:
    base, ranking = conceptualizer.base, conceptualizer.rank(tokens)
    return Meanings(
        _named(ranking.terms, base.term_names),
        ranking.term_scores,
        _named(Ragged(ranking.terms.offsets, ranking.senses), base.concept_names),
        _named(ranking.concepts, base.concept_names),
        ranking.concept_scores,
        base.version,
    )


def analyse(posts: Sequence[Post], tokens: Tokens, meanings: Meanings) -> Analysis:
    return Analysis(
        [hash_text(post.text) for post in posts],
        tokens.fingerprints(),
        tokens.words(),
        tokens.hashtags(),
        tokens.spellings(),
        meanings.terms,
        meanings.concepts_json("{}", "?:?"),
    )


def _named(ids: Ragged, names_of: Callable[[Array], list[str]]) -> Named:
    used = distinct(ids.values)
    return Named(names_of(used), Ragged(ids.offsets, locate(used, ids.values).astype(np.int32, copy=False)))


def _names(named: Named) -> Field:
    return Field(named.names, named.ids.values)

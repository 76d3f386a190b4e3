"""All that is worked out about posts before their transaction. It touches no store."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from ..model.batch import Analysis
from ..model.concepts.conceptualizer import Conceptualizer
from ..model.identity import hash_text
from ..model.ragged import Array, Named, Ragged
from ..model.records import Post
from ..model.text.tokenizer import Tokens

_encoder = msgspec.json.Encoder()


@dataclass(frozen=True, slots=True)
class Meanings:
    """Each post's terms and concepts by name, with one entry in the lists for each of their ids."""

    terms: Named
    term_scores: list[float]
    senses: list[str]
    concepts: Ragged
    concept_names: list[str]
    concept_scores: list[float]
    knowledge_version: str


def conceptualize(conceptualizer: Conceptualizer, tokens: Tokens) -> Meanings:
    base, ranking = conceptualizer.base, conceptualizer.rank(tokens)
    term_ids, places = np.unique(ranking.terms.values, return_inverse=True)

    def concept_names(ids: Array) -> list[str]:
        distinct, places = np.unique(ids, return_inverse=True)
        return np.array(base.concept_names(distinct), object)[places].tolist()

    return Meanings(
        Named(base.term_names(term_ids), Ragged(ranking.terms.offsets, places.astype(np.int32))),
        _rounded(ranking.term_scores),
        concept_names(ranking.senses),
        ranking.concepts,
        concept_names(ranking.concepts.values),
        _rounded(ranking.concept_scores),
        base.version,
    )


def analyse(posts: Sequence[Post], tokens: Tokens, meanings: Meanings) -> Analysis:
    scored = meanings.concepts.split(list(zip(meanings.concept_names, meanings.concept_scores, strict=True)))
    return Analysis(
        [hash_text(post.text) for post in posts],
        tokens.fingerprints(),
        tokens.words(),
        tokens.hashtags(),
        tokens.spellings(),
        meanings.terms,
        _encoder.encode_lines(map(dict, scored)).decode().split("\n")[:-1],
    )


def _rounded(scores: Array) -> list[float]:
    return scores.astype(np.float64).round(4).tolist()

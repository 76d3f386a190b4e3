"""The pseudo-word test: a measure of sense choice that needs no labels.

Two unrelated words of one sense each, and of about the same frequency, become one meaningless word, in the
knowledge base and in every post, before anything is learned. Which of the two did a post really have?
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ...model.concepts.conceptualizer import Conceptualizer
from ...model.knowledge.base import KnowledgeBase
from ...model.knowledge.pseudowords import merge_terms
from ...model.ragged import Array, Ragged
from ...model.text.lexicon import hash64
from ...model.text.tokenizer import Tokenizer, Tokens
from ..corpus import Corpus
from ..methods.concept_baselines import SCORERS
from ..methods.concepts import RANKINGS, Seen
from ..runs import Figures, Measured, Skip
from ..similarity import Matrix
from .twins import meaningless_names

Half = Literal["development", "held-out"]
"""A hash of its spelling puts each word in one half for good, so tuning never meets a held-out word."""

MAX_PAIRS = 300
MIN_POSTS = 20
MAX_QUESTIONS = 40
"""The posts asked about for each word of a pair."""

MAX_IMBALANCE = 1.25
MIN_PURITY = 0.7
"""A word must stand as its own term in this share of its posts, not as a verb or as part of a phrase."""

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Word:
    spelling: str
    concepts: frozenset[int]
    posts: Array
    """Those in which it stands as a term."""

    @property
    def forms(self) -> set[str]:
        stem = self.spelling
        return {stem, stem + "s", stem + "es"} | ({stem[:-1] + "ies"} if stem.endswith("y") else set())


def _candidates(corpus: Corpus, base: KnowledgeBase, half: Half) -> tuple[list[Word], dict[str, list[int]]]:
    """The words that can be merged, and for each of their forms the posts that have it."""
    terms = Conceptualizer(base).read(Tokenizer().tokenize(corpus.texts)).terms
    terms = terms.where(terms.firsts())
    sizes = np.bincount(terms.values, minlength=len(base))
    posts = Ragged.from_lengths(sizes, terms.rows[terms.values.argsort(kind="stable")])
    ids = ((sizes >= MIN_POSTS) & (base.term_senses.lengths == 1)).nonzero()[0]
    concepts = base.facts(ids).concepts
    words = [
        Word(spelling, frozenset(concepts[i].tolist()), posts[term])
        for i, (term, spelling) in enumerate(zip(ids, map(str.lower, base.term_names(ids)), strict=True))
        if re.fullmatch("[a-z]{3,}", spelling) and hash64(spelling) % 2 == (half == "held-out")
    ]
    wanted = {form for word in words for form in word.forms}
    places: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(corpus.texts):
        for form in wanted.intersection(_WORD.findall(text.lower())):
            places[form].append(row)
    pure, taken = [], set()
    for word in words:
        typed = np.unique([row for form in word.forms for row in places[form]])
        own = np.intersect1d(typed, word.posts).astype(np.int64)
        if len(own) >= max(MIN_POSTS, MIN_PURITY * len(typed)) and not word.forms & taken:
            pure.append(Word(word.spelling, word.concepts, own))
            taken |= word.forms
    return pure, places


def balanced_pairs(words: list[Word]) -> list[tuple[Word, Word]]:
    """Each word, commonest first, with the next in frequency that shares no concept with it."""
    waiting = sorted(words, key=lambda word: (-len(word.posts), hash64(word.spelling)))
    pairs = []
    while waiting:
        first = waiting.pop(0)
        place = next((i for i, word in enumerate(waiting) if not word.concepts & first.concepts), None)
        if place is not None and len(first.posts) <= MAX_IMBALANCE * len(waiting[place].posts):
            pairs.append((first, waiting.pop(place)))
    return pairs


@dataclass(frozen=True)
class Question:
    text: str
    pair: int
    term: int
    right: frozenset[int]
    wrong: frozenset[int]


@dataclass(frozen=True)
class PseudoWords:
    corpus: Corpus
    base: KnowledgeBase
    pairs: list[tuple[str, str]]
    questions: list[Question]
    """For each pair, as many posts of one word as of the other: always choosing one sense scores 0.5."""

    @classmethod
    def plant(cls, corpus: Corpus, base: KnowledgeBase, half: Half, seed: int) -> Self:
        corpus, random = corpus.distinct(), np.random.default_rng(seed)
        words, places = _candidates(corpus, base, half)
        possible = balanced_pairs(words)
        pairs = [possible[i] for i in random.permutation(len(possible))[:MAX_PAIRS]]
        if not pairs:
            raise Skip(
                f"no two unrelated words of one sense are both in about as many posts, {MIN_POSTS} or more"
            )
        names = meaningless_names(len(pairs), random)
        renamed = {
            form: name for pair, name in zip(pairs, names, strict=True) for w in pair for form in w.forms
        }
        texts = list(corpus.texts)
        for row in {row for form in renamed for row in places[form]}:
            texts[row] = _WORD.sub(lambda word: renamed.get(word[0].lower(), word[0]), texts[row])
        spellings = [(first.spelling, second.spelling) for first, second in pairs]
        base = merge_terms(base, [(*pair, name) for pair, name in zip(spellings, names, strict=True)])
        questions = []
        for number, (pair, term) in enumerate(zip(pairs, base.term_ids(names).tolist(), strict=True)):
            sides = [_fair_posts(word, other, texts, random) for word, other in (pair, pair[::-1])]
            for (word, other), rows in zip((pair, pair[::-1]), sides, strict=True):
                asked = rows[: min(map(len, sides))]
                questions += [
                    Question(texts[row], number, term, word.concepts, other.concepts) for row in asked
                ]
        if not questions:
            raise Skip("every post gives away the word that was hidden")
        return cls(Corpus.from_texts(corpus.name, texts), base, spellings, questions)

    def tokens(self) -> Tokens:
        return Tokenizer().tokenize([question.text for question in self.questions])

    def accuracy(self, conceptualizer: Conceptualizer) -> Figures:
        """By the sense that the pseudo-word is given. No sense at all is a wrong answer."""
        ranking = conceptualizer.rank(self.tokens())
        terms, senses = (
            ranking.terms.split(values.tolist()) for values in (ranking.terms.values, ranking.senses)
        )
        return self._figures(
            [
                question.term in found and chosen[found.index(question.term)] in question.right
                for question, found, chosen in zip(self.questions, terms, senses, strict=True)
            ]
        )

    def accuracy_of_scores(self, scores: Matrix) -> Figures:
        """For a method that only scores the text's concepts: by the word that has the best of them."""
        marks = []
        for row, question in enumerate(self.questions):
            cells = slice(scores.indptr[row], scores.indptr[row + 1])
            scored = dict(zip(scores.indices[cells].tolist(), scores.data[cells].tolist(), strict=True))
            right, wrong = (max(scored.get(c, 0) for c in side) for side in (question.right, question.wrong))
            marks.append(0.5 if right == wrong else float(right > wrong))
        return self._figures(marks)

    def _figures(self, marks: list[bool] | list[float]) -> Figures:
        """Every pair weighs the same."""
        pairs = np.unique([question.pair for question in self.questions], return_inverse=True)[1]
        by_pair = np.bincount(pairs, np.array(marks, float)) / np.bincount(pairs)
        error = by_pair.std() / np.sqrt(len(by_pair))
        return {"accuracy": float(by_pair.mean()), "standard error": float(error), "pairs": len(by_pair)}


def _fair_posts(word: Word, other: Word, texts: list[str], random: np.random.Generator) -> list[int]:
    """Not those that had both words, nor those that still spell either, as inside a longer hashtag."""
    rows = random.permutation(np.setdiff1d(word.posts, other.posts)).tolist()
    fair = [row for row in rows if not any(each.spelling in texts[row].lower() for each in (word, other))]
    return fair[:MAX_QUESTIONS]


METHODS = ("tagtide", "tagtide-no-embeddings", *RANKINGS, *SCORERS)


def measure(
    base: KnowledgeBase | None, half: Half, methods: list[str], corpus: Corpus, seed: int
) -> list[Measured]:
    """One run for all methods, because merging and training cost more than answering."""
    test = PseudoWords.plant(corpus, base or KnowledgeBase.builtin(), half, seed)
    seen = Seen(test.corpus, test.base, seed)

    def figures(method: str) -> Figures:
        if method in SCORERS:
            return test.accuracy_of_scores(seen.baseline_scores(method, test.tokens()))
        return test.accuracy(seen.conceptualizer(method == "tagtide", **RANKINGS.get(method, {})))

    table = "pseudo-words" if half == "held-out" else "pseudo-words, development half"
    return [Measured(table, figures(method), method=method) for method in methods]

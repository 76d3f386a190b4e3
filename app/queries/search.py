"""Finds hashtags and posts by name, by free text and by concept."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...model.analytics.profiles import Features, best, distinct, holding, typical
from ...model.cells import Cells
from ...model.ragged import Array, Ragged
from ...model.text.names import fold
from ...model.text.tokenizer import Tokenizer
from ...state import schema
from ...state.queries import names, posts
from ...state.store import read_head
from ...state.vocabulary import ids_of
from .arguments import MAX_RESULTS, checked_text, typed_name
from .results import FoundPost, HashtagCount, HashtagMatch
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ...model.embedding.embeddings import Embeddings

_MOST_WORDS = 16
"""A longer query is searched for by its rarest words."""

_CANDIDATES = 300
_READ_AT_ONCE = 50_000
_DOUBT = 5
"""A hashtag with so many posts gets half the score that its evidence suggests."""


def complete(view: Snapshot, prefix: str, k: int) -> list[HashtagCount]:
    spare = len(view.rules.merged) + len(view.rules.muted)
    stored = np.array(names.beginning_with(view.connection, typed_name(prefix), k + spare), np.int64)
    return counted(view, view.counts(np.unique(view.merged(stored[view.audible(stored)]))), k)


def counted(view: Snapshot, counts: Cells, k: int) -> list[HashtagCount]:
    """The `k` largest that are not muted."""
    top = counts[best(counts.values * view.audible(counts.keys), k)]
    named = view.names(top.keys)
    return [HashtagCount(named[i], n) for i, n in zip(top.keys.tolist(), top.values.tolist(), strict=True)]


def search_hashtags(view: Snapshot, model: "Embeddings | None", text: str, k: int) -> list[HashtagMatch]:
    """The cosine of a hashtag's vector with the text's, and more for one whose name holds the text."""
    words, _, _ = _parsed(view, text)
    parts = [typed_name(part) for part in text.split()]
    named = names.containing(view.connection, parts, MAX_RESULTS) if 0 < len(parts) <= _MOST_WORDS else []
    whole = "".join(parts)
    scores: dict[int, float] = {}
    if words and model:
        cosines = model.hashtags.matrix @ model.text_vectors(Ragged.from_lists([words]))[0]
        scores = dict(zip(model.hashtags.ids.tolist(), np.maximum(cosines, 0).tolist(), strict=True))
    for hashtag, name in named:
        scores[hashtag] = scores.get(hashtag, 0.0) + 0.5 * (len(whole) / max(len(name), len(whole))) ** 2
    stored, values = np.fromiter(scores, np.int64), np.fromiter(scores.values(), np.float64)
    top = best(values * view.audible(stored), 5 * MAX_RESULTS if view.period.is_whole else len(stored))
    ids, firsts = np.unique(view.merged(stored[top]), return_index=True)
    counts = view.counts(ids).at(ids)
    exact = np.isin(ids, list(view.ids([whole]).values())) & (counts > 0)
    return _matches(view, ids, values[top][firsts] * counts / (counts + _DOUBT) + exact, counts, k)


def search_posts(view: Snapshot, model: "Embeddings | None", text: str, k: int) -> list[FoundPost]:
    """Of the posts with the text's hashtags: by their share of its words, and by nearness in meaning."""
    words, hashtags, all_known = _parsed(view, text)
    if not all_known:
        return []
    ids, uses = names.uses(view.connection, schema.words, words)
    total = read_head(view.connection).posts
    rarest = sorted(zip(uses, ids, strict=True))[:_MOST_WORDS]
    weights = {word: float(np.log1p(total / count)) for count, word in rarest}
    limit = max(_CANDIDATES, 2 * k)
    if hashtags:
        shared = set.intersection(*(set(view.numbers([hashtag])) for hashtag in hashtags))
        numbers = sorted(shared)[-(_READ_AT_ONCE if weights else limit) :]
    else:
        numbers = posts.with_words(view.connection, weights, view.period, limit)
        numbers += view.numbers(_nearest(view, model, words), limit)
    found = view.read(numbers)
    found = distinct(found.take(np.arange(len(found))[::-1]))  # of equal scores, the newest comes first
    scores = np.full(len(found), 1.0 if hashtags else 0.0)
    for word, weight in weights.items():
        scores += holding(found.words, [word]) * (weight / sum(weights.values()))
    if words and model:
        cosines = model.text_vectors(found.words) @ model.text_vectors(Ragged.from_lists([words]))[0]
        scores += 0.25 * np.maximum(cosines, 0)
    top = best(scores, k)
    return view.found_posts(found.numbers[top], scores[top])


def example_posts(view: Snapshot, typed: str, k: int) -> list[FoundPost]:
    sample = distinct(view.tagged(view.find(typed)))
    features = Features.of(sample)
    chosen, scores = typical(features, view.usual(features), k)
    return view.found_posts(sample.numbers[chosen], scores)


def posts_by_concept(view: Snapshot, concept: str, k: int) -> list[FoundPost]:
    """Those where it scores highest; of equals, the newest."""
    scores = dict(sorted(_with_concept(view, concept), key=lambda row: (-row[1], -row[0]))[: 20 * k])
    found = view.read(list(scores))
    numbers = distinct(found.take(found.numbers.searchsorted(list(scores)))).numbers[:k].tolist()
    return view.found_posts(numbers, [scores[number] for number in numbers])


def hashtags_by_concept(view: Snapshot, concept: str, k: int) -> list[HashtagMatch]:
    """By the share of a hashtag's posts that have the concept. `posts` counts those."""
    numbers = [number for number, _ in _with_concept(view, concept)]
    pieces = (numbers[start : start + _READ_AT_ONCE] for start in range(0, len(numbers), _READ_AT_ONCE))
    counts = Cells.sum([Cells.count(view.read(piece).hashtags.values) for piece in pieces])
    shares = counts.values / (view.counts(counts.keys).at(counts.keys) + 4 * _DOUBT)
    return _matches(view, counts.keys, shares, counts.values, k)


def _with_concept(view: Snapshot, typed: str) -> list[tuple[int, float]]:
    concept = " ".join(checked_text(typed).split())
    if found := posts.with_concept(view.connection, concept, view.period):
        return found
    in_use = sorted({name for row in posts.concepts(view.connection, view.sample(5000)) for name in row})
    folded = {fold(name): name for name in in_use}
    if (other := folded.get(fold(concept), concept.lower())) != concept:
        return posts.with_concept(view.connection, other, view.period)
    return []


def _parsed(view: Snapshot, text: str) -> tuple[list[int], list[int], bool]:
    """The ids of the text's known words and hashtags, and whether all its hashtags are known."""
    tokens = Tokenizer().tokenize([checked_text(text)])
    typed = tokens.hashtags().names
    hashtags = view.ids(typed)
    words = ids_of(view.connection, schema.words, tokens.words().names)
    return sorted(words.values()), list(hashtags.values()), len(hashtags) == len(typed)


def _nearest(view: Snapshot, model: "Embeddings | None", words: Sequence[int]) -> Array:
    """The hashtags whose posts may say the same in other words."""
    if not (words and model):
        return np.empty(0, np.int64)
    cosines = model.hashtags.matrix @ model.text_vectors(Ragged.from_lists([words]))[0]
    return view.merged(model.hashtags.ids[best(cosines, 5)])


def _matches(view: Snapshot, ids: Array, scores: Array, counts: Array, k: int) -> list[HashtagMatch]:
    top = best(scores * view.audible(ids), k).tolist()
    named = view.names(ids[top])
    return [HashtagMatch(named[int(ids[at])], round(float(scores[at]), 4), int(counts[at])) for at in top]

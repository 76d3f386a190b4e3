"""The words that go with a hashtag, and with another word."""

import numpy as np

from ...model.analytics.profiles import Features, best, distinct, keyness
from ...model.cells import Cells
from ...model.cooccurrence import sppmi, word_word
from ...model.errors import TagtideError
from ...model.posts import PostIds
from ...model.ragged import Array
from ...model.text.tokenizer import Tokenizer
from ...state import schema, segments
from ...state.queries import posts
from ...state.store import EMPTY_STORE, read_head
from ...state.tables import sppmi_of
from ...state.vocabulary import ids_of, names_of
from .arguments import checked_text
from .results import RelatedWord, WordPair
from .snapshot import SAMPLE, Snapshot


def telling_words(view: Snapshot, sample: PostIds) -> tuple[Array, Array, Array]:
    """The sample's words by ascending id, with the keyness of each and the number of posts that have it."""
    features = Features.of(sample)
    words, counts, usual = slice(len(features.words)), features.counts(), view.usual(features)
    scores = keyness(counts / max(len(sample), 1), np.where(usual > 0, usual, 1))
    return features.words, scores[words], counts[words]


def related_words(view: Snapshot, hashtag: int, k: int) -> list[RelatedWord]:
    sample = distinct(view.tagged(hashtag))
    words, scores, counts = telling_words(view, sample)
    top = best(scores, k).tolist()
    spelled = view.readable(words[top], sample)
    return [RelatedWord(spelled[int(words[at])], round(float(scores[at]), 4), int(counts[at])) for at in top]


def word_pairs(view: Snapshot, typed: str, k: int, min_count: int) -> list[WordPair]:
    stems = Tokenizer().tokenize([checked_text(typed)]).words().names
    if len(stems) != 1:
        raise TagtideError(
            f"{typed[:40]!r} is not one counted word: stop words, numbers and hashtags are not"
        )
    known = ids_of(view.connection, schema.words, [typed, *stems])
    if not known and not read_head(view.connection).posts:
        raise TagtideError(EMPTY_STORE)
    if not known:
        raise TagtideError(f"the word {typed!r} has never been seen")
    word = known.get(stems[0]) or known[typed]  # a stem, as exported, need not stem to itself
    row, scores = _stored_row(view, word) if view.period.is_whole else _recounted_row(view, word)
    common = np.argsort(-row.values, kind="stable")
    top = common[best((scores * (row.values >= min_count))[common], k)]
    others = row.columns[top].tolist()
    sample = view.read(posts.with_words(view.connection, {word: 1.0}, view.period, 10 * SAMPLE))
    spelled, stem = view.readable(others, sample), names_of(view.connection, schema.words, others)
    return [
        WordPair(spelled[other], stem[other], score, count)
        for other, score, count in zip(others, scores[top].tolist(), row.values[top].tolist(), strict=True)
    ]


def _stored_row(view: Snapshot, word: int) -> tuple[Cells, Array]:
    row = segments.read_rows(view.connection, segments.Relation.WORD_WORD, [word])
    return sppmi_of(view.connection, [word, *row.columns.tolist()])(row)


def _recounted_row(view: Snapshot, word: int) -> tuple[Cells, Array]:
    row = sums = Cells.empty()
    for numbers in posts.all_numbers(view.connection, view.period):
        cells = word_word(view.read(numbers).words)
        row, sums = Cells.sum([row, cells[cells.rows == word]]), Cells.sum([sums, cells.row_totals()])
    return row, sppmi(row.values, sums.at(row.rows), sums.at(row.columns), int(sums.values.sum()))

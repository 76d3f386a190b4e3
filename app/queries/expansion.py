"""A tracking list from seed hashtags."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...model.analytics.profiles import Features, best, holding, keyness
from ...model.analytics.tracking import Judge
from ...model.embedding.network import matrix
from ...model.errors import TagtideError
from ...model.posts import PostIds
from ...model.ragged import Array, Ragged
from ...model.text.tokenizer import Tokenizer
from ...state import schema
from ...state.queries import names, posts
from ...state.vocabulary import ids_of
from .arguments import typed_names
from .results import Expansion, TrackedHashtag
from .snapshot import Snapshot
from .variants import look_alikes

MAX_SEEDS = 100

_POSTS_OF_SEEDS = 6000
_POSTS_A_CANDIDATE = 200
_LEAST_POSTS = 3
_MOST_UNWANTED = 0.1
_LEAST_SCORE = 0.1
"""Of the best hashtag's. The list ends early rather than stray from its subject."""


def expand(view: Snapshot, typed: Sequence[str], k: int, avoiding: Sequence[str]) -> Expansion:
    seed_names, unwanted = typed_names(typed), typed_names(avoiding)
    if not 1 <= len(seed_names) <= MAX_SEEDS or len(unwanted) > MAX_SEEDS:
        raise TagtideError(f"give from 1 to {MAX_SEEDS} seed hashtags, and at most as many unwanted ones")
    seeds = list(dict.fromkeys(map(view.find, seed_names)))
    bad_hashtags, bad_words = _unwanted(view, unwanted)
    if both := set(seeds) & set(bad_hashtags):
        raise TagtideError(f"#{view.name(both.pop())} is both a seed and unwanted")
    own = {seed: view.numbers([seed], _POSTS_OF_SEEDS // len(seeds)) for seed in seeds}
    if silent := [seed for seed in seeds if not own[seed]]:
        raise TagtideError(f"#{view.name(silent[0])} has no posts in that period: widen it, or drop the seed")
    avoided = view.numbers(bad_hashtags, _POSTS_OF_SEEDS // 2)
    if not avoided:
        avoided = posts.with_words(view.connection, dict.fromkeys(bad_words, 1.0), view.period, 1000)

    def judged(more: Sequence[list[int]]) -> tuple[PostIds, Features, Array, Judge]:
        sample = view.read(sorted(set(chain(avoided, *own.values(), *more))))
        features, rows = Features.of(sample), sample.numbers.searchsorted
        marked = holding(sample.hashtags, bad_hashtags) | holding(sample.words, bad_words)
        usual, drawn = view.usual(features), [rows(numbers) for numbers in own.values()]
        return sample, features, usual, Judge(sample, features, usual, seeds, drawn, rows(avoided), marked)

    _, features, usual, judge = judged([])
    telling = keyness(judge.companions(), np.where(usual > 0, usual, 1)[len(features.words) :])
    companions = features.hashtags[best(telling, 100 + 3 * k)].tolist()
    near = view.merged(names.listed_neighbors(view.connection, view.spellings(seeds + companions[:10])))
    others = np.setdiff1d([*companions, *near], seeds + bad_hashtags).astype(np.int64)
    others = others[view.audible(others) & (view.counts(others).at(others) >= _LEAST_POSTS)]
    samples = own | {other: view.numbers([other], _POSTS_A_CANDIDATE) for other in others.tolist()}

    sample, _, _, judge = judged(list(samples.values()))
    rows = Ragged.from_lists([sample.numbers.searchsorted(numbers).tolist() for numbers in samples.values()])
    ids = list(samples)
    scores, shares = judge.scores(ids, matrix(rows, len(sample)))
    fit = (scores * (shares <= _MOST_UNWANTED))[len(seeds) :]
    chosen = best(fit * (fit >= _LEAST_SCORE * fit.max(initial=0)), k) + len(seeds)
    listed = [(ids[at], float(scores[at]), float(shares[at])) for at in [*range(len(seeds)), *chosen]]
    tracked = _tracked(view, listed, len(seeds))

    found = [ids[at] for at in chosen]
    reached, some = view.numbers(found), view.numbers(found, _POSTS_OF_SEEDS)
    sample, _, _, judge = judged([some])
    share = float(judge.unwanted[sample.numbers.searchsorted(some)].mean()) if some else 0.0
    return Expansion(tracked, unwanted, len(reached), round(share, 4), _rule(view, tracked, unwanted))


def _unwanted(view: Snapshot, unwanted: list[str]) -> tuple[list[int], list[int]]:
    """Each name counts both as a hashtag and as a word. One that is neither must be a slip."""
    hashtags, words = view.ids(unwanted), []
    for name, stems in zip(unwanted, Tokenizer().tokenize(unwanted).words().lists(), strict=True):
        known = ids_of(view.connection, schema.words, stems if len(stems) == 1 else [])
        words += known.values()
        if not known and name not in hashtags:
            view.find(name)
    return list(hashtags.values()), words


def _tracked(view: Snapshot, listed: list[tuple[int, float, float]], seeds: int) -> list[TrackedHashtag]:
    reached, alike, tracked = np.empty(0, np.int64), look_alikes(view), []
    for place, (hashtag, score, share) in enumerate(listed):
        name, numbers, before = view.name(hashtag), view.numbers([hashtag]), len(reached)
        reached = np.union1d(reached, numbers)
        tracked.append(
            TrackedHashtag(
                name,
                place < seeds,
                round(score, 4),
                len(numbers),
                len(reached) - before,
                round(share, 4),
                view.campaign(view.tagged(hashtag)),
                [other.hashtag for other in alike.get(name, []) if other.hashtag != name],
            )
        )
    return tracked


def _rule(view: Snapshot, tracked: list[TrackedHashtag], unwanted: list[str]) -> str:
    """In the syntax of X's filtered stream, which knows nothing of merges: every spelling is named."""
    wanted = [f"#{name}" for one in tracked for name in view.rules.spellings(one.hashtag)]
    barred = [f"-#{name}" for one in unwanted for name in view.rules.spellings(one)]
    return " ".join([f"({' OR '.join(wanted)})", *barred])

"""Suggests which spellings to merge."""

from collections import defaultdict

import numpy as np

from ...model.analytics.spelling import skeleton
from ...state import schema
from ...state.vocabulary import names_of
from .results import HashtagCount, Variants
from .snapshot import Snapshot


def look_alikes(view: Snapshot) -> dict[str, list[HashtagCount]]:
    """For each hashtag that has any, its group of spellings that are not merged yet, commonest first."""
    by_skeleton: dict[str, set[int]] = defaultdict(set)
    stored = names_of(view.connection, schema.hashtags)
    for name, hashtag in zip(stored.values(), view.merged(list(stored)).tolist(), strict=True):
        if view.rules.shown(name) is not None:
            by_skeleton[skeleton(name)].add(hashtag)
    groups = [sorted(group) for group in by_skeleton.values() if len(group) > 1]
    ids = np.array(sorted({hashtag for group in groups for hashtag in group}), np.int64)
    counts = dict(zip(ids.tolist(), view.counts(ids).at(ids).tolist(), strict=True))
    found: dict[str, list[HashtagCount]] = {}
    for group in groups:
        listed = [HashtagCount(view.rules.canonical(stored[i]), counts[i]) for i in group if counts[i]]
        listed.sort(key=lambda one: (-one.posts, one.hashtag))
        if len(listed) > 1:
            found |= {one.hashtag: listed for one in listed}
    return found


def variants(view: Snapshot, typed: str | None, k: int) -> list[Variants]:
    """Those groups first whose lesser spellings have the most posts."""
    found = look_alikes(view)
    if typed is None:
        groups = [group for name, group in found.items() if name == group[0].hashtag]
    else:
        groups = [found[name]] if (name := view.name(view.find(typed))) in found else []
    groups.sort(key=lambda group: (-sum(one.posts for one in group[1:]), group[0].hashtag))
    return [Variants(first.hashtag, first.posts, others) for first, *others in groups[:k]]

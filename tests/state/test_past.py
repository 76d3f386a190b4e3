import random

import numpy as np
import pytest

from support.topics import Feed
from tagtide.state.archive import StoredPosts
from tagtide.state.past import PastPosts
from tagtide.state.store import read_head

HASHTAGS = np.arange(1, 12)


def plain(posts):
    rows = [np.split(ids.values, ids.offsets[1:-1]) for ids in (posts.words, posts.hashtags)]
    return [
        (n, f, list(w), list(h)) for n, f, w, h in zip(posts.numbers, posts.fingerprints, *rows, strict=False)
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_past_is_read_as_a_snapshot_of_it_would_be(any_store, seed):
    chance, feed, ids = random.Random(seed), Feed(any_store), []

    def change():
        rows = [
            (chance.sample(range(1, 30), 3), {int(chance.paretovariate(0.8)) % 20 for _ in range(n % 3)})
            for n in range(30)
        ]
        ids.extend(feed.add(rows))
        feed.delete(chance.sample(ids, 12))

    for _ in range(3):
        change()
    with any_store.read() as connection:
        head, then = read_head(connection), StoredPosts(connection)
        past, numbers = PastPosts(any_store, head), np.arange(1, head.last_post + 1, 2)
        read = []
        for part in past.after(10, chunk=20):
            read += plain(part)
            change()
        assert read == plain(then.after(10, 1000)) and len(read) > 40
        assert past.uses(HASHTAGS).tolist() == then.uses(HASHTAGS).tolist()
        change()
        assert plain(past.numbered(numbers)) == plain(then.numbered(numbers))
        for limit in (1, 4, 100):
            change()
            assert plain(past.latest(HASHTAGS, limit)) == plain(then.latest(HASHTAGS, limit))

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from support import embedding_reference as reference
from support.topics import Topics
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.model.embedding.table import Table
from tagtide.model.embedding.windows import UNTAGGED
from tagtide.model.ragged import Ragged

ROW = st.tuples(st.lists(st.integers(1, 4), max_size=2), st.lists(st.integers(1, 5), max_size=3, unique=True))


def held(windows):
    numbers = windows.table().ragged("posts")
    return {i: numbers[row].tolist() for row, i in enumerate(windows.ids.tolist()) if i != UNTAGGED}


@given(st.lists(st.lists(ROW, max_size=12), max_size=5), st.integers(1, 6))
def test_any_split_into_batches_gives_each_hashtag_its_latest_distinct_posts(batches, size):
    topics, model = Topics(), EmbeddingModel(EmbeddingSettings(hashtag_window=size))
    for batch in batches:
        model.read([topics.post(batch)])
    rows, windows = [row for batch in batches for row in batch], model.windows
    assert held(windows) == reference.windows([(n, *row) for n, row in enumerate(rows, 1)], size)
    uses = dict(zip(windows.ids.tolist(), windows.uses.tolist(), strict=True))
    assert {i: uses[i] for i in held(windows)} == Counter(i for _, hashtags in rows for i in hashtags)
    assert set(windows.members.values.tolist()) == set(range(len(windows.posts)))
    for row, number in enumerate(windows.posts.numbers.tolist()):
        assert (windows.posts.words[row].tolist(), windows.posts.hashtags[row].tolist()) == rows[number - 1]


@given(st.integers(0, 50), st.sets(st.integers(0, 79)))
def test_removed_posts_leave_the_windows_as_if_they_had_never_come(seed, gone):
    posts, gone = Topics(seed).posts(80), np.array(sorted(gone), np.int64)
    deleting, clean = EmbeddingModel(), EmbeddingModel()
    deleting.read([posts])
    deleting.read([], [posts.take(gone)])
    clean.read([posts.take(np.setdiff1d(np.arange(80), gone))])
    assert held(deleting.windows) == held(clean.windows)
    assert np.array_equal(deleting.windows.uses, clean.windows.uses)
    assert np.array_equal(deleting.windows.posts.words.values, clean.windows.posts.words.values)


def test_the_longest_windows_give_way_to_the_limit_on_posts():
    topics, model = Topics(), EmbeddingModel(EmbeddingSettings(max_held_posts=80))
    model.read([topics.posts(count, hashtags=[hashtag]) for hashtag, count in ((1, 10), (2, 100), (3, 60))])
    model.read([topics.posts(50, hashtags=[])])
    assert held(model.windows) == {1: [*range(1, 11)], 2: [*range(76, 111)], 3: [*range(136, 171)]}
    assert len(model.windows.posts) == 80 + 80 // 8


def table(rows):
    ids = sorted(rows)
    ragged, flat = Ragged.from_lists([rows[i][0] for i in ids]), np.array([[rows[i][1]] * 2 for i in ids])
    return Table(np.array(ids, np.int64), {"ragged": ragged, "flat": flat.reshape(-1, 2)})


ROWS = st.dictionaries(
    st.integers(1, 8), st.tuples(st.lists(st.integers(0, 1), max_size=2), st.integers(0, 1))
)


@given(ROWS, ROWS)
def test_a_table_is_the_earlier_one_patched_with_just_the_rows_that_changed(before, after):
    changes = table(after).since(table(before))
    assert changes.ids.tolist() == sorted(i for i in after if after[i] != before.get(i))
    patched = table(before).patched(table(after).ids, changes)
    assert after == {
        i: (patched.ragged("ragged")[row].tolist(), patched["flat"][row, 1])
        for row, i in enumerate(patched.ids)
    }

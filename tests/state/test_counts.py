"""Incremental counts against a computation from scratch, on both databases."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from support.recount import query, recount, stored_counts
from tagtide.model.records import Delete, Post, Repost
from tagtide.state import outbox, schema, segments
from tagtide.state.check import check
from tagtide.state.store import Store
from tagtide.stream.pipeline import Pipeline
from tagtide.stream.schedule import merge_segments

TOKENS = "apple pie Apples river bank running dog storm the of 12 #Jazz #jazz #news #雨 #café @bob é"
texts = st.lists(st.sampled_from(TOKENS.split()), max_size=14).map(" ".join)
ids = st.integers(0, 11).map(str)
times = st.sampled_from([0.0, 3599.0, 3600.0, 90_000.0])
posts = st.builds(Post, id=ids, text=texts, created_at=times)


def split(records, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(records)), max_size=12)))
    return [records[start:end] for start, end in zip([0, *cuts], [*cuts, len(records)], strict=True)]


def distinct(records):
    """The first of each key."""
    return list({(post.id, post.text.replace(" ", "")): post for post in reversed(records)}.values())


def fold_output(store):
    folded = {}
    with store.write() as connection:
        while entry := outbox.oldest(connection):
            folded |= {key: json.loads(value) for key, value in entry[1]}
            outbox.clear(connection, entry[0])
    return sorted((record["id"], record["text"]) for record in folded.values() if record["op"] == "upsert")


def assert_consistent(store):
    with store.read() as connection:
        assert check(connection) == []


@settings(max_examples=15)
@given(st.lists(posts, max_size=30), st.data())
def test_any_split_into_batches_gives_the_counts_and_sppmi_of_one_pass(
    new_location, monkeypatch, records, data
):
    monkeypatch.setattr(segments, "BLOCK_CELLS", 5)
    monkeypatch.setattr(segments, "UNMERGED_BATCHES", 1)
    monkeypatch.setattr(segments, "_FEWEST_TO_MERGE", 2)
    with Store(new_location()) as store:
        pipeline, seen = Pipeline(store), []
        for batch in split(records, data):
            pipeline.ingest(batch)
            merge_segments(store)
            seen += batch
            assert stored_counts(store) == recount(distinct(seen))
        assert_consistent(store)


@settings(max_examples=15)
@given(st.lists(posts, min_size=1, max_size=20), st.sets(ids, min_size=1), st.data())
def test_deleted_posts_leave_no_trace(new_location, records, deleted, data):
    records = [
        Post(post.id, f"{post.text} secret{post.id}x #tag{post.id}x", post.created_at) for post in records
    ]
    reposts = [Repost(f"r{n}", post, 7200.0) for n, post in enumerate(records[::3])]
    stream = records + reposts + [Delete(post_id) for post_id in sorted(deleted)] + records[:3]
    stream = data.draw(st.sampled_from([stream, stream[::-1]]))
    kept = distinct([post for post in records if post.id not in deleted])
    with Store(new_location()) as store:
        pipeline = Pipeline(store, announce=True)
        for batch in split(stream, data):
            pipeline.ingest(batch)

        assert stored_counts(store) == recount(kept)
        assert fold_output(store) == sorted(query(store, "SELECT id, text FROM posts"))
        assert query(store, "SELECT posts, reposts FROM head") == [
            (len(kept), sum(repost.original.id not in deleted for repost in reposts))
        ]
        assert_consistent(store)
        everything = repr([query(store, f"SELECT * FROM {table}") for table in schema.metadata.tables])
        for post in records:
            assert (f"secret{post.id}x" in everything) == (post.id not in deleted)
            assert (f"tag{post.id}x" in everything) == (post.id not in deleted)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from("ab"), texts), min_size=1, max_size=8), st.data())
def test_the_latest_edit_stands_in_any_order(new_location, versions, data):
    history = {}
    for post_id, text in versions:
        earlier = history.setdefault(post_id, [])
        earlier.append(Post(post_id, text, 0.0, edited_at=float(len(earlier)) if earlier else None))
    records = [post for edits in history.values() for post in edits]
    reposts = [Repost(f"r{post_id}", edits[0], 0.0) for post_id, edits in history.items()]
    with Store(new_location()) as store:
        pipeline = Pipeline(store, announce=True)
        for batch in split(data.draw(st.permutations(records + reposts + records)), data):
            pipeline.ingest(batch)
        latest = [edits[-1] for edits in history.values()]
        assert stored_counts(store) == recount(latest)
        assert fold_output(store) == sorted((post.id, post.text) for post in latest)
        assert query(store, "SELECT reposts FROM head") == [(len(reposts),)]
        assert_consistent(store)

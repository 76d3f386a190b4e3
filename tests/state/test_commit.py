import threading

import pytest
from sqlalchemy import text

from support.recount import query, recount, stored_counts
from tagtide.model.records import (
    ANY_PLATFORM,
    STAND_IN,
    Delete,
    DeleteAuthor,
    Gap,
    Move,
    Post,
    Rejected,
    Repost,
)
from tagtide.state import changes, retention
from tagtide.state.archive import StoredPosts
from tagtide.state.check import check
from tagtide.state.positions import PositionConflict, stored_position
from tagtide.state.status import read_status
from tagtide.stream.formats.parser import Parser
from tagtide.stream.pipeline import Pipeline

NOW = 1_700_000_000.0


@pytest.fixture
def pipeline(any_store):
    return Pipeline(any_store, clock=lambda: NOW)


def status(store):
    with store.read() as connection:
        return read_status(connection)


def test_the_same_id_with_another_text_is_another_post(pipeline):
    outcome = pipeline.ingest([Post("1", "#a rain"), Post("1", "#a snow"), Post("1", "#a rain")])
    assert (outcome.rows, outcome.duplicates) == ([0, 1], 1)
    assert pipeline.ingest([Post("1", "#a rain", platform="twitter")]).rows == [0]
    assert query(pipeline.store, "SELECT hashtag, posts FROM hashtag_counts") == [("a", 3)]


def test_a_stale_position_commits_nothing(pipeline):
    pipeline.ingest([Post("1", "#a")], [Move("p", None, "1")])
    with pytest.raises(PositionConflict):
        pipeline.ingest([Post("2", "#b")], [Move("q", None, "5"), Move("p", None, "2")])
    assert (status(pipeline.store).posts, status(pipeline.store).batches) == (1, 1)
    assert [stored_position(pipeline.store, name) for name in "pq"] == ["1", None]


def test_a_failure_late_in_the_transaction_leaves_no_part_of_the_batch(pipeline, monkeypatch):
    monkeypatch.setattr("tagtide.state.outbox.put", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pipeline.ingest([Post("1", "#a dog")], [Move("p", None, "1")])
    monkeypatch.undo()
    assert stored_counts(pipeline.store) == recount([])
    assert pipeline.ingest([Post("1", "#a dog")], [Move("p", None, "1")]).batch == 1


def test_a_repost_adds_its_original_once_and_otherwise_only_volume(pipeline):
    original = Post("1", "storm #news", created_at=0.0)
    reposts = [Repost(f"r{n}", original, 86_400.0) for n in range(3)]
    pipeline.ingest(reposts)
    assert pipeline.ingest([*reposts, original]).duplicates == 4
    assert stored_counts(pipeline.store) == recount([original])
    pipeline.ingest([Delete("r0")])
    pipeline.ingest(reposts)
    daily = query(pipeline.store, "SELECT CAST(day AS TEXT), posts, reposts FROM hashtag_daily ORDER BY 1")
    assert daily == [("1970-01-01", 1, 0), ("1970-01-02", 0, 2)]


@pytest.mark.parametrize(
    "removal",
    [Delete("uri", "m"), Delete("local", "m"), Delete("uri", ANY_PLATFORM), DeleteAuthor("ann", "m")],
    ids=["id", "alias", "any platform", "author"],
)
@pytest.mark.parametrize("early", [False, True])
def test_a_delete_holds_before_and_after_the_post(pipeline, removal, early):
    post = Post("uri", "#gone", platform="m", author="ann", alias="local")
    bystander = Post("other", "#stays", platform="m", author="bo")
    for batch in [[removal], [post, bystander]] if early else [[post, bystander], [removal], [post]]:
        pipeline.ingest(batch)
    assert query(pipeline.store, "SELECT id FROM posts") == [("other",)]


def test_a_delete_on_one_platform_spares_the_others(pipeline):
    pipeline.ingest([Post("1", "#a", platform="twitter"), Post("1", "#b")])
    pipeline.ingest([Delete("1", "twitter")])
    assert query(pipeline.store, "SELECT name FROM hashtags") == [("b",)]


def test_ids_are_never_reused(pipeline):
    first = pipeline.ingest([Post("1", "dog #a")]).added
    pipeline.ingest([Delete("1")])
    second = pipeline.ingest([Post("2", "dog #a")]).added
    assert second.numbers[0] > first.numbers[0]
    assert second.words[0][0] > first.words[0][0]
    assert second.hashtags[0][0] > first.hashtags[0][0]


def test_a_time_in_the_future_is_clamped_to_the_arrival(pipeline):
    pipeline.ingest([Post("1", "x", 4e9), Post("2", "y"), Post("3", "z", 1e9), Post("4", "w", -5.0)])
    assert query(pipeline.store, "SELECT created_at FROM posts ORDER BY id") == [(NOW,), (NOW,), (1e9,), (0,)]


def test_the_commonest_spelling_is_kept_for_display(pipeline):
    pipeline.ingest(
        [Post("1", "#JAZZ"), Post("2", "#Jazz #jazz"), Post("3", "＃ｊａｚｚ"), Post("4", "#Jazz")]
    )
    assert query(pipeline.store, "SELECT * FROM hashtag_counts") == [("jazz", 4, "Jazz")]
    pipeline.ingest([Delete("2"), Delete("3"), Delete("4")])
    assert query(pipeline.store, "SELECT * FROM hashtag_counts") == [("jazz", 1, "JAZZ")]


def test_the_views_answer_in_plain_sql(pipeline):
    nasty = 'guitar \'); DROP TABLE posts; -- %s \\ "{NULL}" #a #b'
    pipeline.ingest([Post("NULL", nasty, 0.0)])
    store = pipeline.store
    assert query(store, "SELECT other, posts FROM hashtag_pair_counts WHERE hashtag = 'b'") == [("a", 1)]
    assert query(store, "SELECT post_id, text FROM posts_by_hashtag WHERE hashtag = 'a'") == [("NULL", nasty)]
    concepts = query(store, "SELECT concept, score FROM post_concepts WHERE post_id = 'NULL'")
    assert any("instrument" in concept and 0 < score <= 1 for concept, score in concepts)


def test_rejected_records_and_gaps_are_stored_once(pipeline):
    bad = Rejected("f:2", "not JSON", b"\xff\x00")
    pipeline.ingest([bad, bad, Gap("t/0@5", "passed by retention", 40)])
    pipeline.ingest([bad])
    assert query(pipeline.store, "SELECT position, reason, payload FROM rejected") == [
        ("f:2", "not JSON", b"\xff\x00")
    ]
    assert query(pipeline.store, "SELECT position, size FROM gaps") == [("t/0@5", 40)]


def test_the_model_sees_exactly_what_changed_since_its_batch(pipeline):
    pipeline.ingest([Post("1", "dog #a"), Post("2", "cat #a")])
    pipeline.ingest([Post("3", "cow #b"), Post("4", "hen #b"), Post("5", "elk")])
    pipeline.ingest([Delete("1"), Delete("3")])
    with pipeline.store.read() as connection:
        assert StoredPosts(connection).after(2, 10).numbers.tolist() == [4, 5]
        removed = changes.removed_since(connection, 1)
    assert (removed.numbers.tolist(), removed.words[0].tolist(), removed.hashtags[0].tolist()) == (
        [1],
        [1],
        [1],
    )


def test_expiry_goes_by_arrival_and_keeps_keys_for_a_horizon(pipeline):
    old, recent = Post("1", "dog #a", created_at=NOW), Post("2", "cat #b", created_at=0.0)
    pipeline.ingest([old])
    pipeline.clock = lambda: NOW + 100
    pipeline.ingest([recent])
    assert retention.is_due(pipeline.store, NOW + 50)
    assert [reason for _, reason in pipeline.ingest([], expire_before=NOW + 50).removed] == ["expired"]
    assert stored_counts(pipeline.store) == recount([recent])
    assert pipeline.ingest([old]).rows == []

    later = NOW + 200 + retention.KEY_HORIZON_SECONDS
    pipeline.clock = lambda: later
    pipeline.ingest([], expire_before=later - 50)
    assert pipeline.ingest([old]).rows == [0]


def test_several_writers_count_each_post_once(any_store):
    posts = [Post(str(n), f"word{n % 7} dog river{n % 3} #t{n % 5} #u{n % 2}") for n in range(120)]

    def write(start):
        pipeline = Pipeline(any_store)
        for at in range(start, len(posts), 10):
            pipeline.ingest(posts[at : at + 15])

    writers = [threading.Thread(target=write, args=(start,)) for start in (0, 3, 6)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert stored_counts(any_store) == recount(posts)
    assert query(any_store, "SELECT count(*), max(number) FROM batches") == [(36, 36)]


@pytest.mark.parametrize(
    ("damage", "counts"),
    [
        ("UPDATE hashtags SET uses = 9 WHERE name = 'a'", "hashtags.uses"),
        ("DELETE FROM hashtag_pairs", "hashtag-hashtag"),
        ("DELETE FROM hashtag_posts", "hashtag-post"),
        ("DELETE FROM segments WHERE relation = 'word-word'", "word-word"),
        ("UPDATE head SET word_pairs = 1", "totals"),
    ],
)
def test_check_names_what_is_wrong(store, damage, counts):
    Pipeline(store).ingest([Post("1", "dog river storm #a #b")])
    with store.write() as connection:
        connection.execute(text(damage))
        assert [found.counts for found in check(connection)] == [counts]


@pytest.mark.parametrize("original_first", [False, True])
def test_a_quoted_text_gives_way_to_the_original(pipeline, original_first):
    original = Post("1", "a long text about the #climate and rivers")
    repost = Repost("r", Post("1", "a long text about the #climate a…", edited_at=STAND_IN))
    for record in [original, repost] if original_first else [repost, original]:
        pipeline.ingest([record])
    assert stored_counts(pipeline.store) == recount([original])
    assert status(pipeline.store).reposts == 1


def test_texts_that_share_a_rounded_id_are_each_known_again(pipeline):
    posts = [Post("1.2E+18", f"text{n}x") for n in range(6)]
    pipeline.ingest(posts[:4])
    assert pipeline.ingest(posts[2:]).rows == [2, 3]


def test_only_a_new_repost_brings_an_expired_original_back(pipeline):
    original = Post("1", "storm #news")
    pipeline.ingest([Repost("old", original)])
    pipeline.ingest([], expire_before=NOW + 1)
    assert pipeline.ingest([Repost("old", original)]).rows == []
    outcome = pipeline.ingest([Repost("new", original)])
    assert (outcome.rows, outcome.reposts) == ([0], 1)


def test_a_delete_erases_a_rejected_record_that_bears_its_id(pipeline):
    parse = Parser().parse
    for post_id in (77, 78):
        pipeline.ingest(parse(b'{"ID": %d, "text": "secret", "created_at": "someday"}' % post_id, "here"))
    pipeline.ingest([Delete("77", ANY_PLATFORM)])
    assert query(pipeline.store, "SELECT id FROM rejected") == [("78",)]

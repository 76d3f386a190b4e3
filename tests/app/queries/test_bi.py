"""What BI tools see, and the recipes of docs/queries.md as they stand there."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from support.recount import query
from support.storyline import count

RECIPES = re.findall(
    r"```sql\n(.*?)```", (Path(__file__).parents[3] / "docs/queries.md").read_text(), re.DOTALL
)


def recipe(word):
    (found,) = (sql for sql in RECIPES if word in sql)
    return found


def test_hashtag_daily(tide, records):
    rows = query(tide.store, "SELECT hashtag, day, posts, reposts FROM hashtag_daily")
    expected = Counter((name, r["created_at"][:10]) for r in records for name in r["planted"])
    assert {(name, str(day)): posts for name, day, posts, _ in rows} == expected
    assert {reposts for *_, reposts in rows} == {0}


def test_concept_daily(tide, records):
    days, posts, scores = {r["id"]: r["created_at"][:10] for r in records}, Counter(), Counter()
    for post, concept, score in query(tide.store, "SELECT post_id, concept, score FROM post_concepts"):
        posts[concept, days[post]] += 1
        scores[concept, days[post]] += score
    rows = query(tide.store, "SELECT concept, day, posts, score FROM concept_daily")
    assert len(rows) > 1000 and {(concept, str(day)): n for concept, day, n, _ in rows} == posts
    assert {(concept, str(day)): score for concept, day, _, score in rows} == pytest.approx(dict(scores))


def test_the_recipe_for_merges_and_mutes(tide, records):
    tide.merge("football", "soccer")
    tide.mute("derby")
    totals = Counter()
    for name, _, posts in query(tide.store, recipe("coalesce")):
        totals[name] += posts
    assert totals["football"] == count(records, "soccer football") and not {"soccer", "derby"} & totals.keys()


def test_the_read_only_role_reads_the_views_and_nothing_else(on_postgresql):
    with psycopg.connect(on_postgresql.store.name, user="tagtide", autocommit=True) as owner:
        owner.execute(recipe("CREATE ROLE"))
    with psycopg.connect(on_postgresql.store.name, user="tagtide_reader", autocommit=True) as reader:
        for view in (
            "hashtag_daily",
            "concept_daily",
            "hashtag_neighbors",
            "hashtag_counts",
            "hashtag_pair_counts",
        ):
            assert reader.execute(f"SELECT * FROM {view} LIMIT 1").fetchall()
        assert reader.execute(recipe("coalesce")).fetchall()
        reader.execute("SET default_transaction_read_only = off")
        for refused in (
            "SELECT text FROM posts",
            "DELETE FROM volume",
            "INSERT INTO muted_hashtags VALUES ('a')",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(refused)


def test_sqlite_opens_read_only(on_sqlite):
    with closing(sqlite3.connect(f"file:{on_sqlite.store.name}?mode=ro", uri=True)) as reader:
        assert reader.execute("SELECT * FROM hashtag_daily LIMIT 1").fetchall()
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            reader.execute("DELETE FROM volume")

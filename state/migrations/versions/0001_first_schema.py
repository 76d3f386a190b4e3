"""The first schema."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

OFTEN_UPDATED = ("words", "hashtags", "spellings", "terms")

VIEWS = {
    "hashtag_neighbors": """
        SELECT h.name AS hashtag, row_number() OVER (PARTITION BY h.name ORDER BY e.key) AS rank,
               n.name AS neighbor, {neighbor_score} AS score
        FROM hashtags h JOIN neighbor_lists l ON l.hashtag_id = h.id
        CROSS JOIN {neighbor_entries} CROSS JOIN hashtags n WHERE n.id = {neighbor_id}""",
    "hashtag_counts": """
        SELECT h.name AS hashtag, h.uses AS posts,
               (SELECT s.name FROM spellings s WHERE s.hashtag_id = h.id ORDER BY s.uses DESC, s.name LIMIT 1)
               AS spelling
        FROM hashtags h""",
    "hashtag_pair_counts": """
        SELECT a.name AS hashtag, b.name AS other, p.posts
        FROM hashtag_pairs p JOIN hashtags a ON a.id = p.hashtag_id JOIN hashtags b ON b.id = p.other_id""",
    "posts_by_hashtag": """
        SELECT h.name AS hashtag, p.platform, p.id AS post_id, {created_at} AS created_at, p.author, p.text
        FROM hashtags h JOIN hashtag_posts t ON t.hashtag_id = h.id JOIN posts p ON p.number = t.post""",
    "post_concepts": """
        SELECT p.platform, p.id AS post_id, p.number AS post, c.key AS concept, {concept_score} AS score
        FROM posts p CROSS JOIN {concept_entries}""",
    "hashtag_daily": """
        SELECT h.name AS hashtag, {day_of_hour} AS day,
               CAST(sum(v.posts) AS BIGINT) AS posts, CAST(sum(v.reposts) AS BIGINT) AS reposts
        FROM volume v JOIN hashtags h ON h.id = v.hashtag_id GROUP BY 1, 2""",
    "concept_daily": """
        SELECT c.key AS concept, {day_of_post} AS day, count(*) AS posts, sum({concept_score}) AS score
        FROM posts p CROSS JOIN {concept_entries} GROUP BY 1, 2""",
}

DIALECTS = {
    "sqlite": {
        "neighbor_entries": "json_each(l.neighbors) e",
        "neighbor_id": "json_extract(e.value, '$[0]')",
        "neighbor_score": "json_extract(e.value, '$[1]')",
        "concept_entries": "json_each(p.concepts) c",
        "concept_score": "c.value",
        "created_at": "datetime(p.created_at, 'unixepoch')",
        "day_of_post": "date(p.created_at, 'unixepoch')",
        "day_of_hour": "date(v.hour * 3600, 'unixepoch')",
    },
    "postgresql": {
        "neighbor_entries": "json_array_elements(l.neighbors::json) WITH ORDINALITY e (value, key)",
        "neighbor_id": "(e.value ->> 0)::integer",
        "neighbor_score": "(e.value ->> 1)::float8",
        "concept_entries": "json_each_text(p.concepts::json) c",
        "concept_score": "c.value::float8",
        "created_at": "to_timestamp(p.created_at)",
        "day_of_post": "DATE '1970-01-01' + floor(p.created_at / 86400)::integer",
        "day_of_hour": "DATE '1970-01-01' + v.hour / 24",
    },
}


def upgrade() -> None:
    _create_tables()
    connection = op.get_bind()
    for name, query in VIEWS.items():
        connection.exec_driver_sql(
            f"CREATE VIEW {name} AS {query.format(**DIALECTS[connection.dialect.name])}"
        )
    if connection.dialect.name == "postgresql":
        for table in OFTEN_UPDATED:  # room in each page lets a row be updated without touching its indexes
            connection.exec_driver_sql(f"ALTER TABLE {table} SET (fillfactor = 50)")
    head = sa.Table("head", sa.MetaData(), autoload_with=connection)
    first = {"store_id": uuid.uuid4().hex[:16], "text_rules": 1, "has_output": False}
    op.bulk_insert(head, [dict.fromkeys(head.c.keys(), 0) | first])


def _create_tables() -> None:
    op.create_table(
        "batches",
        sa.Column("number", BIG, autoincrement=False, nullable=False),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.Column("last_post", BIG, nullable=False),
        sa.Column("posts", BIG, nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "blocks",
        sa.Column("segment", BIG, autoincrement=False, nullable=False),
        sa.Column("first_key", BIG, autoincrement=False, nullable=False),
        sa.Column("last_key", BIG, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("segment", "first_key"),
    )
    op.create_table(
        "deleted_authors",
        sa.Column("author", KEY, autoincrement=False, nullable=False),
        sa.Column("platform", KEY, autoincrement=False, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("author", "platform"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gaps",
        sa.Column("batch", BIG, autoincrement=False, nullable=False),
        sa.Column("place", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("position", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("size", BIG, nullable=True),
        sa.PrimaryKeyConstraint("batch", "place"),
    )
    op.create_table(
        "hashtag_pairs",
        sa.Column("hashtag_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("other_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("posts", BIG, nullable=False),
        sa.PrimaryKeyConstraint("hashtag_id", "other_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "hashtag_posts",
        sa.Column("hashtag_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("post", BIG, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("hashtag_id", "post"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "hashtags",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("uses", BIG, nullable=False),
        sa.Column("words", BIG, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("hashtags_by_name", "hashtags", ["name"], unique=True)
    op.create_table(
        "head",
        sa.Column("store_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("text_rules", sa.Integer(), nullable=False),
        sa.Column("knowledge", sa.Integer(), nullable=False),
        sa.Column("has_output", sa.Boolean(), nullable=False),
        sa.Column("batch", BIG, nullable=False),
        sa.Column("posts", BIG, nullable=False),
        sa.Column("reposts", BIG, nullable=False),
        sa.Column("duplicates", BIG, nullable=False),
        sa.Column("deleted", BIG, nullable=False),
        sa.Column("expired", BIG, nullable=False),
        sa.Column("word_pairs", BIG, nullable=False),
        sa.Column("last_post", BIG, nullable=False),
        sa.Column("last_words", BIG, nullable=False),
        sa.Column("last_hashtags", BIG, nullable=False),
        sa.Column("last_spellings", BIG, nullable=False),
        sa.Column("last_terms", BIG, nullable=False),
        sa.PrimaryKeyConstraint("store_id"),
    )
    op.create_table(
        "knowledge_parts",
        sa.Column("base", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("chunk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("base", "name", "chunk"),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "merged_hashtags",
        sa.Column("variant", KEY, autoincrement=False, nullable=False),
        sa.Column("hashtag", KEY, nullable=False),
        sa.PrimaryKeyConstraint("variant"),
    )
    op.create_table(
        "model_parts",
        sa.Column("version", BIG, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("chunk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("version", "name", "chunk"),
    )
    op.create_table(
        "model_versions",
        sa.Column("version", BIG, autoincrement=False, nullable=False),
        sa.Column("last_batch", BIG, nullable=False),
        sa.Column("published_at", sa.Double(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "muted_hashtags",
        sa.Column("hashtag", KEY, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("hashtag"),
    )
    op.create_table(
        "neighbor_lists",
        sa.Column("hashtag_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("neighbors", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("hashtag_id"),
    )
    op.create_table(
        "outbox",
        sa.Column("batch", BIG, autoincrement=False, nullable=False),
        sa.Column("messages", BIG, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("batch"),
    )
    op.create_table(
        "positions",
        sa.Column("partition", KEY, autoincrement=False, nullable=False),
        sa.Column("position", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("partition"),
    )
    op.create_table(
        "posts",
        sa.Column("number", BIG, autoincrement=False, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("platform", KEY, nullable=False),
        sa.Column("text_hash", BIG, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.Column("edited_at", sa.Double(), nullable=True),
        sa.Column("author", KEY, nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("alias", KEY, nullable=True),
        sa.Column("fingerprint", BIG, nullable=False),
        sa.Column("hashtags", sa.LargeBinary(), nullable=False),
        sa.Column("spellings", sa.LargeBinary(), nullable=False),
        sa.Column("words", sa.LargeBinary(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("concepts", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index(
        "posts_by_alias",
        "posts",
        ["alias"],
        sqlite_where=sa.text("alias IS NOT NULL"),
        postgresql_where=sa.text("alias IS NOT NULL"),
    )
    op.create_index(
        "posts_by_author",
        "posts",
        ["author"],
        sqlite_where=sa.text("author IS NOT NULL"),
        postgresql_where=sa.text("author IS NOT NULL"),
    )
    op.create_index("posts_by_key", "posts", ["id", "platform", "text_hash"], unique=True)
    op.create_index("posts_by_time", "posts", ["created_at"])
    op.create_table(
        "rejected",
        sa.Column("digest", BIG, autoincrement=False, nullable=False),
        sa.Column("batch", BIG, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("position", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.Column("id", KEY, nullable=True),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_index(
        "rejected_by_id",
        "rejected",
        ["id"],
        sqlite_where=sa.text("id IS NOT NULL"),
        postgresql_where=sa.text("id IS NOT NULL"),
    )
    op.create_table(
        "removals",
        sa.Column("batch", BIG, autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("batch"),
    )
    op.create_table(
        "reposts",
        sa.Column("id", KEY, autoincrement=False, nullable=False),
        sa.Column("platform", KEY, autoincrement=False, nullable=False),
        sa.Column("alias", KEY, nullable=True),
        sa.Column("post", BIG, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", "platform"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "reposts_by_alias",
        "reposts",
        ["alias"],
        sqlite_where=sa.text("alias IS NOT NULL"),
        postgresql_where=sa.text("alias IS NOT NULL"),
    )
    op.create_index("reposts_by_post", "reposts", ["post"])
    op.create_table(
        "segments",
        sa.Column("id", BIG, nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("first_batch", BIG, nullable=False),
        sa.Column("last_batch", BIG, nullable=False),
        sa.Column("cells", BIG, nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "spellings",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("uses", BIG, nullable=False),
        sa.Column("hashtag_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("spellings_by_hashtag", "spellings", ["hashtag_id"])
    op.create_index("spellings_by_name", "spellings", ["name"], unique=True)
    op.create_table(
        "terms",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("uses", BIG, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("terms_by_name", "terms", ["name"], unique=True)
    op.create_table(
        "tombstones",
        sa.Column("id", KEY, autoincrement=False, nullable=False),
        sa.Column("platform", KEY, autoincrement=False, nullable=False),
        sa.Column("text_hash", BIG, autoincrement=False, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", "platform", "text_hash"),
        sqlite_with_rowid=False,
    )
    op.create_index("tombstones_by_time", "tombstones", ["at"])
    op.create_table(
        "volume",
        sa.Column("hour", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("hashtag_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("posts", BIG, nullable=False),
        sa.Column("reposts", BIG, nullable=False),
        sa.PrimaryKeyConstraint("hour", "hashtag_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("volume_by_hashtag", "volume", ["hashtag_id", "hour"])
    op.create_table(
        "words",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("uses", BIG, nullable=False),
        sa.Column("pairs", BIG, nullable=False),
        sa.Column("tagged", BIG, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("words_by_name", "words", ["name"], unique=True)

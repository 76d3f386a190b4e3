"""The tables of a store. Times are seconds since 1970, UTC. docs/sql.md describes the views over them."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

# SQLite's INTEGER has 64 bits, and only a primary key of that very type is the row id.
_BIG = BigInteger().with_variant(Integer(), "sqlite")
# Keys are compared as bytes, as in SQLite, which is also the fastest way.
_KEY = Text().with_variant(Text(collation="C"), "postgresql")


def _key(name: str, kind: Any = _BIG) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = _BIG) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _sparse_index(table: str, column: str) -> Index:
    present = text(f"{column} IS NOT NULL")
    return Index(f"{table}_by_{column}", column, sqlite_where=present, postgresql_where=present)


def _vocabulary(name: str, *columns: Column[Any] | Index) -> Table:
    """Names with ids that are never reused. A row goes when its `uses` reach zero."""
    return Table(
        name,
        metadata,
        _key("id", Integer),
        _required("name", _KEY),
        _required("uses"),
        *columns,
        Index(f"{name}_by_name", "name", unique=True),
    )


# One row. Locking it orders the writers, and makes batch numbers gapless.
head = Table(
    "head",
    metadata,
    _key("store_id", Text),
    _required("text_rules", Integer),
    _required("knowledge", Integer),  # the imported knowledge base in force; 0 for the built-in one
    _required("has_output", Boolean),  # whether a sink has been told of posts, and so is owed their deletes
    _required("batch"),
    _required("posts"),
    _required("reposts"),
    _required("duplicates"),
    _required("deleted"),
    _required("expired"),
    _required("word_pairs"),  # the total of the word-word matrix
    _required("last_post"),
    _required("last_words"),
    _required("last_hashtags"),
    _required("last_spellings"),
    _required("last_terms"),
)

batches = Table(
    "batches",
    metadata,
    _key("number"),
    _required("arrived_at", Double),
    _required("last_post"),  # the highest post number given out so far
    _required("posts"),  # the change in the number of posts
)

posts = Table(
    "posts",
    metadata,
    _key("number"),
    _required("id", _KEY),
    _required("platform", _KEY),
    _required("text_hash"),
    _required("created_at", Double),  # as claimed, but no later than the arrival
    _required("arrived_at", Double),
    Column("edited_at", Double),
    Column("author", _KEY),
    Column("language", Text),
    Column("alias", _KEY),
    _required("fingerprint"),
    _required("hashtags", LargeBinary),  # this and the next three: ids, as little-endian 32-bit integers
    _required("spellings", LargeBinary),
    _required("words", LargeBinary),
    _required("terms", LargeBinary),
    _required("concepts", Text),  # JSON: {concept: score}
    _required("text", Text),
    Index("posts_by_key", "id", "platform", "text_hash", unique=True),
    Index("posts_by_time", "created_at"),
    _sparse_index("posts", "author"),
    _sparse_index("posts", "alias"),
)

reposts = Table(
    "reposts",
    metadata,
    _key("id", _KEY),
    _key("platform", _KEY),
    Column("alias", _KEY),
    _required("post"),
    _required("created_at", Double),
    Index("reposts_by_post", "post"),
    _sparse_index("reposts", "alias"),
    sqlite_with_rowid=False,
)

# Keys that may not come back. A `text_hash` of 0 covers every text of the id.
tombstones = Table(
    "tombstones",
    metadata,
    _key("id", _KEY),
    _key("platform", _KEY),
    _key("text_hash"),
    _required("at", Double),
    Index("tombstones_by_time", "at"),
    sqlite_with_rowid=False,
)

deleted_authors = Table(
    "deleted_authors",
    metadata,
    _key("author", _KEY),
    _key("platform", _KEY),
    _required("at", Double),
    sqlite_with_rowid=False,
)

words = _vocabulary(
    "words",
    _required("pairs"),  # its row sum in the word-word matrix
    _required("tagged"),  # its column sum in the hashtag-word matrix
)
hashtags = _vocabulary("hashtags", _required("words"))  # its row sum in the hashtag-word matrix
spellings = _vocabulary(
    "spellings", _required("hashtag_id", Integer), Index("spellings_by_hashtag", "hashtag_id")
)
terms = _vocabulary("terms")

hashtag_posts = Table(
    "hashtag_posts", metadata, _key("hashtag_id", Integer), _key("post"), sqlite_with_rowid=False
)

# Each pair stands in both orders, so that a hashtag's row is one range.
hashtag_pairs = Table(
    "hashtag_pairs",
    metadata,
    _key("hashtag_id", Integer),
    _key("other_id", Integer),
    _required("posts"),
    sqlite_with_rowid=False,
)

# Hours since 1970. Hashtag 0 stands for the whole stream.
volume = Table(
    "volume",
    metadata,
    _key("hour", Integer),
    _key("hashtag_id", Integer),
    _required("posts"),
    _required("reposts"),
    Index("volume_by_hashtag", "hashtag_id", "hour"),
    sqlite_with_rowid=False,
)

# A segment holds the signed changes of one relation over a range of batches, in blocks of sorted cells.
segments = Table(
    "segments",
    metadata,
    Column("id", _BIG, primary_key=True),
    _required("relation", Text),
    _required("first_batch"),
    _required("last_batch"),
    _required("cells"),
    _required("live", Boolean),  # false while a merge is still writing it
    sqlite_autoincrement=True,
)

blocks = Table(
    "blocks",
    metadata,
    _key("segment"),
    _key("first_key"),
    _required("last_key"),
    _required("data", LargeBinary),
)

# The ids of the posts that a batch removed, kept until the model has read them.
removals = Table("removals", metadata, _key("batch"), _required("data", LargeBinary))

outbox = Table("outbox", metadata, _key("batch"), _required("messages"), _required("data", LargeBinary))

positions = Table(
    "positions",
    metadata,
    _key("partition", _KEY),
    _required("position", Text),
    _required("updated_at", Double),
)

rejected = Table(
    "rejected",
    metadata,
    _key("digest"),  # of the position and the payload, so that redelivery adds nothing
    _required("batch"),
    _required("place", Integer),  # its order within the batch
    _required("at", Double),
    _required("position", Text),
    _required("reason", Text),
    _required("payload", LargeBinary),
    Column("id", _KEY),  # of the post that it may hold
    _sparse_index("rejected", "id"),
)

gaps = Table(
    "gaps",
    metadata,
    _key("batch"),
    _key("place", Integer),
    _required("at", Double),
    _required("position", Text),
    _required("reason", Text),
    Column("size", _BIG),
)

leases = Table(
    "leases", metadata, _key("name", Text), _required("holder", Text), _required("expires_at", Double)
)

model_versions = Table(
    "model_versions",
    metadata,
    _key("version"),
    _required("last_batch"),
    _required("published_at", Double),
    _required("settings", Text),  # JSON
    _required("summary", Text),  # JSON: sizes and timings
)

model_parts = Table(
    "model_parts",
    metadata,
    _key("version"),
    _key("name", Text),
    _key("chunk", Integer),
    _required("data", LargeBinary),
)

neighbor_lists = Table(
    "neighbor_lists",
    metadata,
    _key("hashtag_id", Integer),
    _required("neighbors", Text),  # JSON: [[hashtag id, score], ...], best first
)

knowledge_parts = Table(
    "knowledge_parts",
    metadata,
    _key("base", Integer),
    _key("name", Text),
    _key("chunk", Integer),
    _required("data", LargeBinary),
)

# What users have decided about hashtags. Queries apply it; the counts and the model know nothing of it.
merged_hashtags = Table("merged_hashtags", metadata, _key("variant", _KEY), _required("hashtag", _KEY))

muted_hashtags = Table("muted_hashtags", metadata, _key("hashtag", _KEY))

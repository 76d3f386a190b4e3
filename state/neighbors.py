"""A hashtag's current neighbours, or the reason why it has none."""

import difflib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select, text

from ..model.embedding.settings import EmbeddingSettings
from ..model.errors import TagtideError
from .schema import hashtag_posts, hashtags, neighbor_lists
from .status import last_post, latest_model
from .store import EMPTY_STORE, read_head

_NEIGHBORS = text(
    "SELECT neighbor, score, EXISTS (SELECT 1 FROM merged_hashtags UNION ALL SELECT 1 FROM muted_hashtags)"
    " FROM hashtag_neighbors WHERE hashtag = :name ORDER BY rank LIMIT :k"
)

# Variants are folded into their hashtag at their best score, and muted hashtags left out.
_CURATED_NEIGHBORS = text(
    """SELECT coalesce(m.hashtag, n.neighbor) AS shown, max(n.score)
    FROM hashtag_neighbors n LEFT JOIN merged_hashtags m ON m.variant = n.neighbor
    WHERE n.hashtag = :spelling AND coalesce(m.hashtag, n.neighbor) <> :name
      AND NOT EXISTS (SELECT 1 FROM muted_hashtags u WHERE u.hashtag IN (n.neighbor, m.hashtag))
    GROUP BY 1 ORDER BY min(n.rank) LIMIT :k"""
)

# Of the spellings that count as one hashtag, the most used that has a list; and that hashtag.
_LISTED_SPELLING = text(
    """WITH asked (name) AS (SELECT coalesce(max(hashtag), :name) FROM merged_hashtags WHERE variant = :name)
    SELECT h.name, (SELECT name FROM asked) FROM hashtags h LEFT JOIN neighbor_lists l ON l.hashtag_id = h.id
    WHERE h.name IN (SELECT name FROM asked UNION ALL
                     SELECT variant FROM merged_hashtags WHERE hashtag = (SELECT name FROM asked))
    ORDER BY l.hashtag_id IS NULL, h.uses DESC, h.name LIMIT 1"""
)


@dataclass(frozen=True, slots=True)
class Neighbor:
    hashtag: str
    score: float


class NoNeighbors(TagtideError):
    """The model has nothing to say about a hashtag. `similar` holds close spellings, commonest first."""

    def __init__(self, message: str, similar: list[str]) -> None:
        offer = f"; close spellings: {', '.join('#' + name for name in similar)}" if similar else ""
        super().__init__(message + offer)
        self.similar = similar


class UnknownHashtag(NoNeighbors):
    """No stored post has the hashtag."""


class RareHashtag(NoNeighbors):
    """The hashtag has not been used enough to earn a vector."""


class PendingHashtag(NoNeighbors):
    """The hashtag waits for the next refresh."""


def read_neighbors(connection: Connection, name: str, k: int) -> list[Neighbor]:
    """Raises NoNeighbors unless the model knows the hashtag."""
    found = stored_neighbors(connection, name, k)
    if not found:
        _explain(connection, _listed_spelling(connection, name)[0])
    return found


def stored_neighbors(connection: Connection, name: str, k: int) -> list[Neighbor]:
    """The list comes from one statement, and so from one model version."""
    rows = connection.execute(_NEIGHBORS, {"name": name, "k": k}).fetchall()
    if not rows or rows[0][2]:
        spelling, name = _listed_spelling(connection, name)
        rows = connection.execute(_CURATED_NEIGHBORS, {"spelling": spelling, "name": name, "k": k}).fetchall()
    return [Neighbor(row[0], row[1]) for row in rows]


def _listed_spelling(connection: Connection, name: str) -> Sequence[str]:
    return connection.execute(_LISTED_SPELLING, {"name": name}).first() or (name, name)


def find_hashtag(connection: Connection, name: str) -> tuple[int, int]:
    """Its id, and the number of its posts."""
    row = connection.execute(select(hashtags.c.id, hashtags.c.uses).where(hashtags.c.name == name)).first()
    if row is None and not read_head(connection).posts:
        raise UnknownHashtag(EMPTY_STORE, [])
    if row is None:
        raise UnknownHashtag(f"#{name} has never been seen", close_spellings(connection, name))
    return row.id, row.uses


def close_spellings(connection: Connection, name: str) -> list[str]:
    column = hashtags.c.name
    related = or_(column.startswith(name[:3], autoescape=True), column.endswith(name[-3:], autoescape=True))
    candidates = select(column).where(related, column != name).order_by(hashtags.c.uses.desc(), column)
    names = connection.scalars(candidates.limit(2000)).all()
    return sorted(difflib.get_close_matches(name, names, n=20, cutoff=0.75), key=names.index)[:3]


def _explain(connection: Connection, name: str) -> None:
    hashtag_id, uses = find_hashtag(connection, name)
    listed = select(neighbor_lists.c.hashtag_id).where(neighbor_lists.c.hashtag_id == hashtag_id)
    if connection.scalar(listed) is not None:
        return  # it is alone in the model
    model = latest_model(connection)
    needed = json.loads(model.settings)["min_count"] if model else EmbeddingSettings().min_count
    has_lists = model is not None and json.loads(model.summary)["lists_changed"] is not None
    read = last_post(connection, model.last_batch) if model and has_lists else 0
    newest = select(func.max(hashtag_posts.c.post)).where(hashtag_posts.c.hashtag_id == hashtag_id)
    if uses >= needed and (connection.scalar(newest) or 0) > read:
        raise PendingHashtag(
            f"#{name} is in {uses:,} posts and waits for the next refresh: a daemon's, or `tagtide refresh`",
            [],
        )
    raise RareHashtag(
        f"#{name} is too rare for neighbours: it is in {uses:,} post{'s' * (uses != 1)},"
        f" and needs {needed} that differ from each other",
        close_spellings(connection, name),
    )

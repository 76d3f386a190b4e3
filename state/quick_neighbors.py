"""The commonest question by the shortest way: one row from SQLite's own driver.

The `hashtag_neighbors` view looks up and sorts a whole list, and each row that is fetched gives up the GIL.
"""

import sqlite3
from contextlib import closing

import msgspec

from .neighbors import Neighbor
from .store import Store

# CROSS JOIN fixes SQLite's order of loops, so the entries come in the list's order and stop at the limit.
_FIRST_ENTRIES = """
    SELECT json_group_array(json_object('hashtag', name, 'score', score)),
           total(name IN (SELECT variant FROM merged_hashtags) OR name IN muted_hashtags)
    FROM (
        SELECT n.name, json_extract(e.value, '$[1]') AS score
        FROM hashtags h CROSS JOIN neighbor_lists l CROSS JOIN json_each(l.neighbors) e CROSS JOIN hashtags n
        WHERE h.name = :name AND l.hashtag_id = h.id AND n.id = json_extract(e.value, '$[0]')
          AND NOT EXISTS (SELECT 1 FROM merged_hashtags WHERE :name IN (variant, hashtag))
        LIMIT :k
    )
"""

_decode = msgspec.json.Decoder(list[Neighbor]).decode


def quick_neighbors(store: Store, name: str, k: int) -> list[Neighbor]:
    """What `read_neighbors` gives, or nothing where that has to be asked.

    That is on PostgreSQL, where a merge or a mute touches the answer, and if there is a fault to explain.
    """
    if store.shared:
        return []
    try:
        with closing(store.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute(_FIRST_ENTRIES, {"name": name, "k": k})
            [(found, curated)] = cursor.fetchall()
    except sqlite3.Error:
        return []
    return [] if curated else _decode(found)

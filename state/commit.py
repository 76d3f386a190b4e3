"""The one transaction of a micro-batch. After any crash, either all of it is in the store or none."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection, Row, insert, update

from ..model.batch import MicroBatch, clamp
from ..model.identity import Key, Verdict, Version, admit
from ..model.posts import PostIds
from ..model.records import Move
from ..model.tally import Footprints, Tally
from . import changes, faults, outbox, positions, posts, reposts, retention, schema, tombstones
from .counts import Counts
from .store import Store, lock_head

Reason = Literal["deleted", "edited", "expired"]


@dataclass(frozen=True, slots=True)
class Outcome:
    batch: int
    rows: list[int]
    """The rows of the batch's posts that went in."""
    added: PostIds
    removed: list[tuple[Version, Reason]]
    reposts: int
    duplicates: int
    """Posts and reposts that changed nothing: known already, superseded, or deleted before they came."""
    rejected: int
    has_output: bool
    """Whether a sink has ever been told of this store's posts."""


def _count_in_a_thread(added: Footprints) -> Callable[[], Tally]:
    thread = ThreadPoolExecutor(1, "count")
    counting = thread.submit(Tally.of, added)
    thread.shutdown(wait=False)
    return counting.result


def commit(
    store: Store,
    batch: MicroBatch,
    moves: Sequence[Move] = (),
    announce: Callable[[Outcome], Sequence[outbox.Message]] = lambda _: (),
    *,
    expire_before: float | None = None,
    retried: Sequence[int] = (),
    count: Callable[[Footprints], Callable[[], Tally]] = _count_in_a_thread,
) -> Outcome:
    """Count what is new in the batch, subtract what it removes, and put `announce`'s messages in the outbox.

    `retried` names the stored rejections that this batch reads again. `count` begins to count the posts
    elsewhere while the database stores them, and returns the function that waits for the result.
    """
    events, now = batch.events, batch.arrived_at
    with store.write() as connection:
        head = lock_head(connection)
        number = head.batch + 1
        positions.advance(connection, moves, now)

        deleted = tombstones.apply_deletes(connection, events, now)
        expired = [] if expire_before is None else retention.expire(connection, expire_before, now)
        removed: dict[int, tuple[Version, Reason]] = {v.number: (v, "expired") for v in expired}
        removed |= {v.number: (v, "deleted") for v in deleted}
        stored = {v.number: v for v in posts.rivals(connection, batch)}
        barred = _tombstones_of(connection, batch)
        fresh = reposts.fresh(connection, batch, barred)
        barred -= {
            (link.platform, link.original_id, link.original_hash) for link in fresh
        }  # revives the expired
        verdict = _admit(connection, batch, [v for n, v in stored.items() if n not in removed], barred)
        removed |= {n: (stored[n], "edited") for n in verdict.superseded}

        counts = Counts(connection, head)
        gone = posts.footprints(connection, posts.numbered(connection, list(removed)))
        lost_echoes, orphans = reposts.detach(connection, events, list(removed), set(verdict.superseded))
        posts.erase(connection, list(removed))
        added = _footprints(counts, batch, verdict.added, head.last_post)
        finish_counting = count(added)
        posts.insert(connection, batch, verdict.added, added)
        echoes = reposts.attach(connection, orphans + fresh)

        change = finish_counting().with_reposts(echoes)
        if removed or len(lost_echoes.hashtags):
            change -= Tally.of(gone).with_reposts(lost_echoes)
        totals: dict[str, Any] = counts.apply(number, change, added, gone)
        changes.record_removals(connection, number, gone.ids)
        faults.clear_rejected(connection, retried)
        faults.record_rejected(connection, number, events.rejected, now)
        faults.erase_rejected(connection, [record.id for record in events.deletes])
        faults.record_gaps(connection, number, events.gaps, now)

        new_reposts = len(echoes.hashtags) - len(orphans)
        posts_sent_alone = len(set(verdict.added).difference(events.original_rows))
        outcome = Outcome(
            batch=number,
            rows=verdict.added,
            added=added.ids,
            removed=list(removed.values()),
            reposts=new_reposts,
            duplicates=len(events.posts) - posts_sent_alone - new_reposts,
            rejected=len(events.rejected),
            has_output=head.has_output,
        )
        messages = announce(outcome)
        outbox.put(connection, number, messages)
        totals["has_output"] = head.has_output or bool(messages)
        totals["reposts"] = head.reposts + len(echoes.hashtags) - len(lost_echoes.hashtags)
        _advance_head(connection, head, outcome, totals, now)
    return outcome


def _tombstones_of(connection: Connection, batch: MicroBatch) -> set[Key]:
    records = [*batch.events.posts, *batch.events.reposts]
    return tombstones.covering(connection, [r.id for r in records] + [r.alias for r in records if r.alias])


def _admit(connection: Connection, batch: MicroBatch, stored: list[Version], barred: set[Key]) -> Verdict:
    arriving = batch.events.posts
    authors = tombstones.gone_authors(connection, list({post.author for post in arriving if post.author}))
    return admit(arriving, batch.analysis.text_hashes, stored, barred, authors)


def _footprints(counts: Counts, batch: MicroBatch, rows: list[int], last_post: int) -> Footprints:
    analysis, arriving = batch.analysis, batch.events.posts
    chosen = np.array(rows, np.int64)
    named = [analysis.words, analysis.hashtags, analysis.spellings, analysis.terms]
    if len(rows) < len(arriving):
        named = [names.take(chosen) for names in named]
    vocabularies = (counts.words, counts.hashtags, counts.spellings, counts.terms)
    words, hashtags, spellings, terms = (
        v.assign(names) for v, names in zip(vocabularies, named, strict=True)
    )
    numbers = np.arange(len(rows)) + (last_post + 1)
    created_at = np.array([clamp(arriving[row].created_at, batch.arrived_at) for row in rows], np.float64)
    return Footprints(
        PostIds(numbers, analysis.fingerprints[chosen], words, hashtags), spellings, terms, created_at
    )


def _advance_head(
    connection: Connection, head: Row[Any], outcome: Outcome, totals: dict[str, Any], now: float
) -> None:
    reasons = [reason for _, reason in outcome.removed]
    growth = len(outcome.rows) - len(reasons)
    last_post = head.last_post + len(outcome.rows)
    totals |= {
        "batch": outcome.batch,
        "last_post": last_post,
        "posts": head.posts + growth,
        "duplicates": head.duplicates + outcome.duplicates,
        "deleted": head.deleted + reasons.count("deleted"),
        "expired": head.expired + reasons.count("expired"),
    }
    connection.execute(update(schema.head), totals)
    row = {"number": outcome.batch, "arrived_at": now, "last_post": last_post, "posts": growth}
    connection.execute(insert(schema.batches), row)

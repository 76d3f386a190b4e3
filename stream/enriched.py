"""The enriched record, as `enriched.schema.json` describes it."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ..model.batch import MicroBatch, clamp
from ..model.identity import post_key
from ..state.commit import Outcome
from ..state.outbox import Message
from .analysis import Meanings

SCHEMA_VERSION = 1

_encoder = msgspec.json.Encoder()


class _Upsert(Struct, tag="upsert", tag_field="op", gc=False):
    schema: int
    key: str
    batch: int
    platform: str
    id: str
    created_at: datetime
    arrived_at: datetime
    text: str
    author: str | None
    language: str | None
    hashtags: list[str]
    terms: Raw
    concepts: Raw
    model_version: int
    knowledge_version: str
    position: str
    extra: dict[str, Any]


class _Removal(Struct, tag="delete", tag_field="op", gc=False):
    schema: int
    key: str
    batch: int
    platform: str
    id: str
    reason: str


class Announcer:
    """Builds a record for every post before the transaction, in which it picks those that went in."""

    def __init__(self, batch: MicroBatch, meanings: Meanings, model_version: int) -> None:
        arrived_at = datetime.fromtimestamp(batch.arrived_at, UTC)
        terms = meanings.terms_json("[]", '{"term":?,"score":?,"concept":?}')
        concepts = meanings.concepts_json("[]", '{"concept":?,"score":?}')
        hashtags = batch.analysis.hashtags.lists()
        self._records = [
            _Upsert(
                SCHEMA_VERSION,
                post_key(post.platform, post.id, batch.analysis.text_hashes[row]),
                0,
                post.platform,
                post.id,
                datetime.fromtimestamp(clamp(post.created_at, batch.arrived_at), UTC),
                arrived_at,
                post.text,
                post.author,
                post.language,
                hashtags[row],
                Raw(terms[row]),
                Raw(concepts[row]),
                model_version,
                meanings.knowledge_version,
                post.position,
                post.extra or {},
            )
            for row, post in enumerate(batch.events.posts)
        ]

    def __call__(self, outcome: Outcome) -> list[Message]:
        """Removals come first, since an edit may bring the same key back."""
        messages = _removals(outcome)
        for row in outcome.rows:
            record = self._records[row]
            record.batch = outcome.batch
            messages.append((record.key, _encoder.encode(record)))
        return messages


def announce_removals(outcome: Outcome) -> list[Message]:
    """For a writer without a sink: whoever was once told of this store's posts is owed their deletes."""
    return _removals(outcome) if outcome.has_output else []


def _removals(outcome: Outcome) -> list[Message]:
    messages = []
    for post, reason in outcome.removed:
        key = post_key(post.platform, post.id, post.text_hash)
        record = _Removal(SCHEMA_VERSION, key, outcome.batch, post.platform, post.id, reason)
        messages.append((key, _encoder.encode(record)))
    return messages

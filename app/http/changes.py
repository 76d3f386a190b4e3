"""What changes the store: posted records, merged spellings and muted hashtags."""

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from ..queries.results import Curation
from .answers import new_router
from .guard import JSON, JSON_LINES, media_type
from .intake import Receipt, Rejection
from .parameters import WRITES, K, Tag, Tide

router = new_router("Changes")

_RECORD = {"type": "object", "examples": [{"id": "1", "text": "Tip-off in ten minutes #NBA"}]}
_RECORDS = {"oneOf": [_RECORD, {"type": "array", "items": {"oneOf": [_RECORD, {"type": "string"}]}}]}
_BODY = {
    "required": True,
    "content": {JSON: {"schema": _RECORDS}, JSON_LINES[0]: {"schema": {"type": "string"}}},
}


@router.post("/records", dependencies=WRITES, openapi_extra={"requestBody": _BODY})
async def post_records(request: Request) -> Receipt:
    """Learn a record in any known shape, an array of records or texts, or JSON Lines."""
    lines = media_type(request.headers) in JSON_LINES
    return await run_in_threadpool(request.app.state.intake.take, await request.body(), lines=lines)


@router.get("/rejected")
def rejected(tide: Tide, limit: K = 100) -> list[Rejection]:
    """The records that could not be read, oldest first."""
    return [Rejection.of(stored.record) for stored in tide.rejected(limit)]


@router.get("/curation")
def curation(tide: Tide) -> Curation:
    """The merged spellings and the muted hashtags."""
    return tide.curation()


@router.put("/curation/merged/{variant:name}", dependencies=WRITES)
def merge(tide: Tide, variant: Tag, into: str) -> Curation:
    """Count a spelling as the hashtag `into`, in every query."""
    return tide.merge(into, variant)


@router.delete("/curation/merged/{variant:name}", dependencies=WRITES)
def unmerge(tide: Tide, variant: Tag) -> Curation:
    """Count a spelling by itself again."""
    return tide.unmerge(variant)


@router.put("/curation/muted/{tag:name}", dependencies=WRITES)
def mute(tide: Tide, tag: Tag) -> Curation:
    """Leave a hashtag out of the answers."""
    return tide.mute(tag)


@router.delete("/curation/muted/{tag:name}", dependencies=WRITES)
def unmute(tide: Tide, tag: Tag) -> Curation:
    """Let a hashtag back into the answers."""
    return tide.unmute(tag)

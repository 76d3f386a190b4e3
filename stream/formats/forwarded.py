"""tagtide's own messages, which carry a record from one process to another unchanged."""

import msgspec

from ...model.records import Delete, DeleteAuthor, Gap, Post, Record, Rejected, Repost
from .limits import Unreadable
from .values import Object, as_id, as_name, as_text, check_hashtags

MARKER = "tagtide_record"

_KINDS: dict[str, type[Record]] = {
    "post": Post,
    "repost": Repost,
    "delete": Delete,
    "delete_author": DeleteAuthor,
    "rejected": Rejected,
    "gap": Gap,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def encode_record(record: Record) -> bytes:
    """One JSON message, which `Parser.parse` reads back to an equal record."""
    return msgspec.json.encode({MARKER: _NAMES[type(record)], **msgspec.structs.asdict(record)})


def read_forwarded(message: Object, position: str) -> list[Record]:
    """Anybody can write to a topic, so the limits are checked again."""
    try:
        record = msgspec.convert(message, _KINDS[message[MARKER]])
    except msgspec.ValidationError as error:
        raise Unreadable(f"not a forwarded record: {error}") from None
    for checked in (record, record.original) if isinstance(record, Repost) else (record,):
        if isinstance(checked, Post):
            check_hashtags(as_text(checked.text), checked.tags)
        if isinstance(checked, Post | Repost | Delete):
            as_id(checked.id)
        for name in ("alias", "author", "language", "platform"):
            as_name(getattr(checked, name, None), name)
    return [record]

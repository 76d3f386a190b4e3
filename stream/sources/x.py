"""X's filtered stream: the posts that match the rules which the user has set on their app."""

import contextlib
import math
from collections.abc import Iterable, Iterator

import msgspec

from .feed import Dropped, Event, Link, Query, gap, now
from .http_stream import Service

_PUBLIC = "https://api.x.com"
_PATH = "/2/tweets/search/stream"
_FIELDS = {
    "tweet.fields": "author_id,created_at,edit_history_tweet_ids,entities,lang,note_tweet,referenced_tweets",
    "expansions": "referenced_tweets.id",
}
_MINUTE = 60_000_000
_MAX_BACKFILL_MINUTES = 5
_DELIVERY = 10_000_000
"""Microseconds that a post may take from being written to being sent."""


class XFeed:
    name = partition = "x"

    def __init__(self, query: str, token: str | None) -> None:
        settings = Query(self.name, query, ("backfill", "endpoint", "silence"))
        self._url = (settings.endpoint("http") or _PUBLIC).removesuffix(_PATH) + _PATH
        self._backfill = settings.flag("backfill")
        self._service = Service(self.name, token, settings.seconds("silence", 30))

    @contextlib.contextmanager
    def connect(self, heard_to: int | None) -> Iterator[Link]:
        minutes = 0
        if heard_to and self._backfill:
            missed = math.ceil((now() - heard_to + _DELIVERY) / _MINUTE)
            minutes = min(max(missed, 1), _MAX_BACKFILL_MINUTES)
        query = _FIELDS | ({"backfill_minutes": str(minutes)} if minutes else {})
        with self._service.stream(self._url, query) as lines:
            yield Link(self._events(lines, heard_to, minutes), lines.cut)

    def _events(self, lines: Iterable[bytes], heard_to: int | None, minutes: int) -> Iterator[Event]:
        connected_at = now()
        start = connected_at - minutes * _MINUTE
        if heard_to and (start > heard_to or not minutes):
            why = "X repeats five minutes at most" if minutes else "X does not repeat posts without backfill"
            yield gap(self.name, heard_to, start, why)
        yield Event(None, start)
        # Backfill comes first, in no order. Only a keep-alive, or a minute of it, shows that it is over.
        filling_until = connected_at + _MINUTE if minutes else 0
        for line in lines:
            if not line.strip():
                filling_until = 0
                yield Event(None, now())
            elif notice := _disconnection(line):
                raise Dropped(self._service.quote(f"the service said: {notice}"))
            else:
                yield Event(line, now() if now() > filling_until else None)


def _disconnection(line: bytes) -> str | None:
    """Before it hangs up, X sends a line that has errors and no post."""
    if b'"data"' in line or not (b'"errors"' in line or b'"connection_issue"' in line):
        return None
    try:
        notice = msgspec.json.decode(line)
        notice = notice.get("errors", [notice])[0]
        return str(notice.get("detail") or notice["title"])
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return None

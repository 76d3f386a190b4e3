"""Answers a plain request for neighbours at once: routing and a thread would cost more than the answer."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from ...model.text.names import hashtag_name
from ...state.quick_neighbors import quick_neighbors
from ...state.store import Store
from .answers import Json

_PATH = re.compile(r"/v1/hashtags/([^/]+)/neighbors")
_QUERY = re.compile(rb"(?:k=([1-9][0-9]?))?")


class Shortcut:
    """Whatever has no ready answer goes on to the route. A reader of SQLite never waits for the writer."""

    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app = app
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, query = _PATH.fullmatch(scope["path"]), _QUERY.fullmatch(scope["query_string"])
        found = []
        if path and query and scope["method"] == "GET":
            found = quick_neighbors(self._store, hashtag_name(path[1]), int(query[1] or 10))
        await (Json(found) if found else self._app)(scope, receive, send)

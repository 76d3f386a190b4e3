"""Results and errors as JSON, encoded exactly as the commands encode them."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from ...model.errors import TagtideError, Unavailable
from ...state.neighbors import NoNeighbors, PendingHashtag, RareHashtag, UnknownHashtag
from ..concepts import UnknownTerm

_RETRY = {"Retry-After": "5"}

# The first that fits decides.
_KINDS: list[tuple[type[TagtideError], int, str, dict[str, str]]] = [
    (UnknownHashtag, 404, "unknown_hashtag", {}),
    (RareHashtag, 422, "rare_hashtag", {}),
    (PendingHashtag, 409, "pending_hashtag", _RETRY),
    (UnknownTerm, 404, "unknown_term", {}),
    (Unavailable, 503, "unavailable", _RETRY),
    (TagtideError, 400, "bad_request", {}),
]


@dataclass(frozen=True, slots=True)
class Problem:
    """`error` is a fixed name for programs, `message` the cause, and `similar` close spellings of a tag."""

    error: str
    message: str
    similar: list[str] = field(default_factory=list)


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


class Refusal(HTTPException):
    """A request that is not served."""

    def __init__(
        self, status: int, error: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.error = error

    def response(self) -> Response:
        return Json(Problem(self.error, self.detail), self.status_code, self.headers)


class _Route(APIRoute):
    """msgspec encodes what the function returns, with no second validation."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        def encoded(result: Any) -> Response:
            return result if isinstance(result, Response) else Json(result)

        async def on_the_loop(**given: Any) -> Response:
            return encoded(await endpoint(**given))

        def in_a_thread(**given: Any) -> Response:
            return encoded(endpoint(**given))

        run = on_the_loop if inspect.iscoroutinefunction(endpoint) else in_a_thread
        options["response_model"] = None
        super().__init__(path, functools.wraps(endpoint)(run), **options)


def new_router(section: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[section], route_class=_Route)


def answer_errors(app: FastAPI) -> None:
    app.exception_handler(TagtideError)(_our_error)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_not_served)


async def _our_error(_request: Request, error: TagtideError) -> Response:
    status, name, headers = next(kind[1:] for kind in _KINDS if isinstance(error, kind[0]))
    similar = error.similar if isinstance(error, NoNeighbors) else []
    return Json(Problem(name, str(error), similar), status, headers)


async def _invalid(_request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        message = f"the body is not valid JSON: {first['ctx']['error']} at character {first['loc'][-1]}"
    else:
        message = f"{'.'.join(map(str, first['loc'][1:])) or 'the body'}: {first['msg']}"
    return Json(Problem("bad_request", message.encode(errors="replace").decode()), 400)


async def _not_served(request: Request, error: HTTPException) -> Response:
    if isinstance(error, Refusal):
        return error.response()
    messages = {
        404: "there is nothing at this path: /openapi.json lists the paths; write a hashtag without its #",
        405: f"this path does not take {request.method}: /openapi.json lists the methods",
    }
    name = HTTPStatus(error.status_code).name.lower()
    return Json(
        Problem(name, messages.get(error.status_code, error.detail)), error.status_code, error.headers
    )

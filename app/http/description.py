"""The OpenAPI description. msgspec encodes the answers, so it also describes them."""

from collections.abc import Sequence
from typing import Any, get_type_hints

import msgspec
from fastapi import APIRouter, FastAPI
from fastapi.routing import APIRoute

from .answers import Problem


def describe(app: FastAPI, routers: Sequence[APIRouter], *, token: bool) -> dict[str, Any]:
    """FastAPI's account of the requests, with each answer as its function's return type says."""
    description = FastAPI.openapi(app)
    routes = [route for router in routers for route in router.routes if isinstance(route, APIRoute)]
    (problem, *answers), schemas = msgspec.json.schema_components(
        [Problem, *(get_type_hints(route.endpoint)["return"] for route in routes)],
        ref_template="#/components/schemas/{name}",
    )
    refused = _response("The request was not served; `message` says why.", problem)
    for route, answer in zip(routes, answers, strict=True):
        for method in route.methods or ():
            operation = description["paths"][route.path_format][method.lower()]
            operation["responses"] = {"200": _response("The answer.", answer), "4XX": refused, "503": refused}
    components = description["components"]
    components["schemas"] |= schemas
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    if token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
    return description


def _response(about: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": about, "content": {"application/json": {"schema": schema}}}

"""Puts the application together: the routes, the dashboard's files, and the guard before them."""

from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from ..facade import Tagtide
from . import changes, collection, hashtags, texts
from .answers import answer_errors
from .description import describe
from .guard import Guard
from .intake import Intake
from .monitoring import monitoring_router
from .shortcut import Shortcut

if TYPE_CHECKING:
    from ...stream.daemon import Daemon

STATIC = Path(__file__).with_name("static")

_ROUTERS = [hashtags.router, collection.router, texts.router, changes.router]


def create_app(tide: Tagtide, intake: Intake | None, token: str | None, daemon: "Daemon | None") -> FastAPI:
    """With no `intake`, nothing can be changed."""
    app = FastAPI(
        title="tagtide",
        version=version("tagtide"),
        summary="What each hashtag means now.",
        docs_url=None,  # FastAPI's own pages load their scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.tide, app.state.intake, app.state.daemon = tide, intake, daemon
    for router in _ROUTERS:
        app.include_router(router)
    app.include_router(monitoring_router(tide.store, daemon, discreet=token is not None))
    _add_dashboard(app)
    answer_errors(app)
    app.add_middleware(Shortcut, store=tide.store)
    app.add_middleware(Guard, token=token)  # the last added is the first to see a request
    app.openapi = cache(partial(describe, app, _ROUTERS, token=token is not None))
    return app


def _add_dashboard(app: FastAPI) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def dashboard() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return RedirectResponse("./#/api")

    app.mount("/static", StaticFiles(directory=STATIC))

"""Metrics, liveness and readiness, at the paths where supervisors look for them."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from ...state.store import Store
from ...stream.health import Health, liveness, readiness
from ...stream.metrics import CONTENT_TYPE, Metrics

if TYPE_CHECKING:
    from ...stream.daemon import Daemon


def monitoring_router(store: Store, daemon: "Daemon | None", *, discreet: bool) -> APIRouter:
    """The probes need no token. With `discreet` they keep the cause of a failure, which names the store."""
    router = APIRouter(tags=["Monitoring"], default_response_class=PlainTextResponse)
    failing: dict[int | str, dict[str, str]] = {503: {"description": "The check fails."}}
    collected = Metrics(store, daemon)

    def told(health: Health) -> Response:
        reason = "failing: see the log" if discreet and not health.ok else health.reason
        return PlainTextResponse(f"{reason}\n", health.status_code)

    @router.get("/metrics")
    def metrics() -> Response:
        """Prometheus metrics."""
        return Response(collected.render(), media_type=CONTENT_TYPE)

    @router.get("/healthz", responses=failing)
    async def healthz() -> Response:
        """Fails only when a restart could help."""
        return told(liveness(daemon))

    @router.get("/readyz", responses=failing)
    def readyz() -> Response:
        """Whether the store answers, and the daemon takes posts in."""
        return told(readiness(store, daemon))

    return router

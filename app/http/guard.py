"""Decides which requests reach the API, and tells browsers what its pages may do."""

import hmac
import ipaddress
import logging
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .answers import Refusal

log = logging.getLogger("tagtide")

MAX_BODY_BYTES = 16 * 1024 * 1024
MAX_URL_BYTES = 16 * 1024

JSON = "application/json"
JSON_LINES = ("application/x-ndjson", "application/jsonl")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'; trusted-types 'none'"
)
_ALWAYS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]

# These hold nothing from the store, and the dashboard has to load before it can ask for the token.
_WITHOUT_TOKEN = re.compile(r"/|/docs|/static/.*|/openapi\.json|/healthz|/readyz")
_HOST = re.compile(r"(?:\[([^\]]*)\]|([^:]*))(?::\d*)?")


class Guard:
    """Without a token, the server is on a loopback address and trusts the programs of its own machine.

    A browser is one of them, but acts for every site that is open in it: hence the checks of Host and origin.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token.encode() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_with_policy(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message["headers"], *_ALWAYS]
            await send(message)

        try:
            self._admit(scope)
            await self._app(scope, _limited(receive), send_with_policy)
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_with_policy)
        except Exception:
            log.exception("%s %s failed", scope["method"], scope["path"])
            if not started:
                fault = Refusal(500, "internal_error", "the server met a fault of its own: see its log")
                await fault.response()(scope, receive, send_with_policy)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if self._token is None:
            _check_host(headers.get("host", ""))
        elif not _WITHOUT_TOKEN.fullmatch(scope["path"]):
            _check_token(headers.get("authorization", ""), self._token)
        _check_origin(scope["method"], headers)
        if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
            raise Refusal(414, "too_large", f"the URL is longer than the limit of {MAX_URL_BYTES >> 10} KiB")
        _check_size(int(headers.get("content-length", 0)))
        if scope["method"] == "POST" and media_type(headers) not in (JSON, *JSON_LINES):
            raise Refusal(415, "unsupported_media_type", f"send JSON, with the header Content-Type: {JSON}")


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"


def _check_host(header: str) -> None:
    """A site can point its own name at 127.0.0.1 (DNS rebinding), but its requests still carry that name."""
    parts = _HOST.fullmatch(header)
    if not (parts and is_loopback(parts[1] or parts[2] or "")):
        raise Refusal(
            403,
            "foreign_host",
            "without a token this server answers only to localhost and loopback addresses:"
            " use one of them, or start it with TAGTIDE_API_TOKEN set",
        )


def _check_token(header: str, token: bytes) -> None:
    scheme, _, given = header.partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), token):
        cause = "the token is wrong" if header else "this server needs its token"
        advice = "send the header Authorization: Bearer TOKEN"
        raise Refusal(401, "unauthorized", f"{cause}: {advice}", {"WWW-Authenticate": "Bearer"})


def _check_origin(method: str, headers: Headers) -> None:
    """Another site may link here, and do nothing else. No page can forge these headers."""
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site is not None:
        followed_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        allowed = site in ("same-origin", "none") or followed_link
    else:
        allowed = origin is None or origin.partition("://")[2].lower() == headers.get("host", "").lower()
    if not allowed:
        raise Refusal(
            403, "cross_site", "another site's page may not use this server: call it from a program"
        )


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        limit = f"{MAX_BODY_BYTES >> 20} MiB"
        raise Refusal(413, "too_large", f"the body is larger than the limit of {limit}: send it in parts")


def _limited(receive: Receive) -> Receive:
    """For a body that comes in chunks, and so states no length."""
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size)
        return message

    return receive_within_limit

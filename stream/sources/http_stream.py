"""An HTTP response that never ends, read line by line, with a bearer token that no message shows."""

import contextlib
import logging
import re
import socket
import time
from collections.abc import Iterable, Iterator, Mapping

import httpx

from ...model.errors import TagtideError
from .feed import MAX_EVENT_BYTES, Dropped, is_local

for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)

_REFUSALS = {
    400: "check the source's settings",
    401: "check the token in TAGTIDE_TOKEN",
    402: "check the account's credit",
    403: "check what the token in TAGTIDE_TOKEN may read",
}


class Lines:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        return split_lines(self._response.iter_bytes())

    def cut(self) -> None:
        with contextlib.suppress(OSError):
            self._response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)


class Service:
    def __init__(self, name: str, token: str | None, silence: float) -> None:
        self._name = name
        self._token = (token or "").strip().removeprefix("Bearer ")
        self._timeout = httpx.Timeout(silence, connect=min(silence, 10))
        if not self._token:
            raise TagtideError(f"{name} needs an access token: set TAGTIDE_TOKEN")
        if not re.fullmatch("[!-~]+", self._token):
            raise TagtideError("the token has a space or a character outside ASCII: copy it again")

    @contextlib.contextmanager
    def stream(self, url: str, query: Mapping[str, str]) -> Iterator[Lines]:
        """A redirect is not followed: the token goes to this host alone."""
        if not url.startswith("https:") and not is_local(url):
            raise TagtideError(f"{self._name} would get the token unencrypted: use an https:// endpoint")
        with self._get(url, query, {"Authorization": f"Bearer {self._token}"}) as response:
            if response.status_code != 200:
                raise self._refusal(response)
            if response.headers.get("content-type", "").startswith("text/html"):
                raise Dropped("the answer is a web page, not a stream", response.status_code)
            yield Lines(response)

    def public_page(self, url: str) -> bytes | None:
        """Asked for without the token. None if the service does not show it."""
        with self._get(url, {}, {}) as response:
            if response.status_code == 429 or response.is_server_error:
                raise self._refusal(response)
            return _start_of(response, 1 << 20) if response.is_success else None

    def quote(self, text: str) -> str:
        """Words of the service or of a library, made fit for one line of a log."""
        words = text.replace(self._token, "***").split()
        return "".join(filter(str.isprintable, " ".join(words)))[:300]

    @contextlib.contextmanager
    def _get(self, url: str, query: Mapping[str, str], login: dict[str, str]) -> Iterator[httpx.Response]:
        headers = {"User-Agent": "tagtide", "Accept-Encoding": "identity"} | login
        try:
            with httpx.stream(
                "GET",
                url,
                params=query,
                headers=headers,
                timeout=self._timeout,
                follow_redirects=not login,
                trust_env=not is_local(url),
            ) as response:
                yield response
        except httpx.ReadTimeout:
            raise Dropped("the connection went silent") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Dropped(self.quote(str(error) or type(error).__name__)) from None

    def _refusal(self, response: httpx.Response) -> Exception:
        status = response.status_code
        body = "" if "html" in response.headers.get("content-type", "") else _start_of(response, 4096)
        said = self.quote(f"HTTP {status} {body.decode(errors='replace') if body else ''}")
        if status in _REFUSALS:
            return TagtideError(f"{self._name} refused the connection ({said}): {_REFUSALS[status]}")
        return Dropped(said, status, _retry_after(response) if status in (429, 503) else 0)


def split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole lines only: half of one is what a broken connection leaves. One far too long loses its middle."""
    line = bytearray()
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line += end
            yield bytes(line).removesuffix(b"\r")
            line.clear()
        if len(line) < 2 * MAX_EVENT_BYTES:
            line += rest


def _start_of(response: httpx.Response, size: int) -> bytes:
    body = b""
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) >= size:
            break
    return body


def _retry_after(response: httpx.Response) -> float:
    if (seconds := response.headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    reset = response.headers.get("x-rate-limit-reset", "")
    spent = response.headers.get("x-rate-limit-remaining") == "0"
    return float(reset) - time.time() if spent and reset.isdecimal() else 0

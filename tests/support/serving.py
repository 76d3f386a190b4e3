"""A server of the tests' own, and a client of it."""

from contextlib import contextmanager

import httpx

from support.workers import PATIENCE
from tagtide.app.http.server import serving


def client_of(url):
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)


@contextmanager
def served(tide, **options):
    with serving(tide, **options) as url, client_of(url) as client:
        yield client


def refusal(response):
    """The status and the name of an error, which has to be JSON with a message."""
    assert response.headers["content-type"] == "application/json"
    assert response.json()["message"]
    return response.status_code, response.json()["error"]

"""Who may ask, from where, and how much."""

import socket

import pytest

from support.serving import refusal, served
from tagtide import TagtideError
from tagtide.app.http.guard import MAX_BODY_BYTES
from tagtide.app.http.server import serving

TOKEN = "a-token-for-tests"
JSON = {"Content-Type": "application/json"}


def test_without_a_token_only_loopback_names_are_answered(client):
    for host in ("localhost", "LOCALHOST:8130", "127.0.0.1:1", "[::1]:8130"):
        assert client.get("/v1/status", headers={"Host": host}).status_code == 200
    for host in ("site.test", "localhost.site.test", "127.0.0.1.site.test:8130", "site.test:localhost"):
        for path in ("/", "/v1/status", "/v1/hashtags/tech/neighbors", "/metrics"):
            assert refusal(client.get(path, headers={"Host": host})) == (403, "foreign_host")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(client, tide, headers):
    before = tide.status()
    for response in (
        client.get("/v1/hashtags/tech/neighbors", headers=headers),
        client.post("/v1/records", json={"text": "A post #planted"}, headers=headers),
        client.put("/v1/curation/muted/tech", headers=headers),
        client.options("/v1/records", headers=headers | {"Access-Control-Request-Method": "POST"}),
    ):
        assert refusal(response) == (403, "cross_site")
        assert "access-control-allow-origin" not in response.headers
    assert (tide.status(), tide.curation().muted) == (before, [])


def test_a_link_from_another_site_and_the_own_origin_are_let_in(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/", headers=link).status_code == 200
    assert refusal(client.post("/v1/records", json=[], headers=link)) == (403, "cross_site")
    own = {"Origin": str(client.base_url).rstrip("/")}
    assert client.post("/v1/records", json=[], headers=own).status_code == 200


def test_what_a_form_can_send_is_not_taken_for_json(client):
    response = client.post("/v1/records", content='{"text": "a"}', headers={"Content-Type": "text/plain"})
    assert refusal(response) == (415, "unsupported_media_type")


def test_a_token_guards_all_that_comes_from_the_store(tide):
    with served(tide, token=f"{TOKEN}\n") as client:
        description = client.get("/openapi.json").json()
        assert description["security"]
        for path, operations in description["paths"].items():
            for method in operations if path not in ("/healthz", "/readyz") else ():
                response = client.request(method, path.replace("{tag}", "tech"))
                assert refusal(response) == (401, "unauthorized"), path
        for wrong in (f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN, "Bearer", "Bearer é".encode()):
            assert refusal(client.get("/v1/status", headers={"Authorization": wrong})) == (
                401,
                "unauthorized",
            )
        by_name = {"Host": "tagtide.test"}
        right = by_name | {"Authorization": f"Bearer {TOKEN}"}
        assert client.get("/v1/status", headers=right).json()["posts"] == tide.status().posts
        for path in ("/", "/static/main.js", "/healthz", "/readyz"):
            assert client.get(path, headers=by_name).status_code == 200


def test_a_failing_probe_does_not_name_the_store_to_strangers(tide):
    with served(tide, token=TOKEN) as guarded, served(tide) as local:
        with tide.store.write() as connection:
            connection.exec_driver_sql("ALTER TABLE head RENAME TO lost")
        assert tide.store.name in local.get("/readyz").text
        response = guarded.get("/readyz")
        assert response.status_code == 503
        assert tide.store.name not in response.text


@pytest.mark.parametrize("token", [None, "", " "])
def test_any_other_address_needs_a_token(tide, token):
    with pytest.raises(TagtideError, match="TAGTIDE_API_TOKEN"), serving(tide, "0.0.0.0", 0, token):
        pass


def test_a_port_in_use_is_explained(tide):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(TagtideError, match=f"{port}: Address already in use"), serving(tide, port=port):
            pass


def test_oversized_requests_are_refused(client, tide):
    before, piece = tide.status(), b" " * (1 << 20)
    pieces = [piece] * (MAX_BODY_BYTES // len(piece)) + [b'"one more"']
    for path in ("/v1/records", "/v1/concepts"):
        assert refusal(client.post(path, content=b"".join(pieces), headers=JSON)) == (413, "too_large")
        assert refusal(client.post(path, content=iter(pieces), headers=JSON)) == (413, "too_large")
        assert refusal(client.post(path, content=b"[" * 100_000, headers=JSON)) == (400, "bad_request")
    assert refusal(client.get("/v1/concepts", params={"text": "a" * 20_000})) == (414, "too_large")
    assert tide.status() == before


def test_read_only_changes_nothing(tide):
    with served(tide, read_only=True) as client:
        assert refusal(client.post("/v1/records", json=["A post"])) == (403, "read_only")
        assert refusal(client.put("/v1/curation/muted/tech")) == (403, "read_only")
        assert refusal(client.delete("/v1/curation/merged/tech")) == (403, "read_only")
        assert client.post("/v1/concepts", json={"texts": ["A guitar"]}).status_code == 200


def test_every_answer_carries_the_policy(client):
    for path in ("/", "/static/main.js", "/v1/status", "/v1/hashtags/tech/neighbors", "/redoc"):
        headers = client.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert headers["x-content-type-options"] == "nosniff"
    assert client.get("/docs").headers["location"] == "./#/api"

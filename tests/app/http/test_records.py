"""Posted records are counted, reach the output and get into the model."""

import json

import pytest

import tagtide
from support.commands import json_lines
from support.commands import tagtide as command
from support.serving import client_of, refusal, served
from support.workers import LIGHT_MODEL, Fleet, until
from tagtide.app.http.intake import MAX_RECORDS
from tagtide.app.synthetic import synthetic_posts

LINES = {"Content-Type": "application/x-ndjson"}
JSON = {"Content-Type": "application/json; charset=utf-8"}
NEWCOMERS = [f"A loud {thing} on stage #Newcomer" for thing in ("guitar", "piano", "singer", "drummer")]
ADDRESS = r"serving .* at (http://127\.0\.0\.1:\d+)"


def counts(response):
    return {name: count for name, count in response.json().items() if count and name != "rejections"}


def test_a_record_an_array_and_json_lines(client, tide):
    first = {"id": 1, "text": "One #posted"}
    assert counts(client.post("/v1/records", json=first)) == {"posts": 1}
    assert counts(client.post("/v1/records", json=[first, "Two #posted"])) == {"posts": 1, "duplicates": 1}
    lines = json_lines([{"id": 3, "text": "Three #posted"}, {"delete": {"status": {"id_str": "9"}}}])
    assert counts(client.post("/v1/records", content=lines.replace("\n", "\r\n\r\n"), headers=LINES)) == {
        "posts": 1
    }
    assert tide.overview("posted").posts == 3
    assert counts(client.post("/v1/records", json=[])) == {}


def test_a_bad_record_is_kept_with_its_reason_and_the_rest_go_in(client):
    response = client.post("/v1/records", content='{"text": "Good"}\n{"text": \nnull\n', headers=LINES)
    assert counts(response) == {"posts": 1, "rejected": 2}
    broken, null = response.json()["rejections"]
    assert (broken["position"], null["record"]) == ("http:2", "null")
    assert "not valid JSON" in broken["reason"]
    assert client.get("/v1/rejected").json() == [broken, null]


def test_a_body_that_cannot_be_read_changes_nothing(client, tide):
    before = tide.status()
    for body, cause in [(json_lines([{"text": "a"}] * 2), "x-ndjson"), (b"", "empty"), (b'"\xff"', "UTF-8")]:
        response = client.post("/v1/records", content=body, headers=JSON)
        assert refusal(response) == (400, "bad_request")
        assert cause in response.json()["message"]
    many = [{"text": "a"}] * (MAX_RECORDS + 1)
    assert refusal(client.post("/v1/records", json=many)) == (413, "too_large")
    assert refusal(client.post("/v1/records", json={"data": many})) == (413, "too_large")
    assert refusal(client.post("/v1/records", content=json_lines(many), headers=LINES)) == (413, "too_large")
    assert tide.status() == before


def test_a_server_alone_refreshes_the_stored_model_under_its_own_settings(tide):
    with tagtide.open(tide.store.name) as plain, served(plain, refresh_seconds=0.2) as client:
        client.post("/v1/records", json=NEWCOMERS)
        until(lambda: client.get("/v1/hashtags/newcomer/neighbors").status_code == 200)
    assert tide.status().model["warm"]
    assert (
        tide.vectors().matrix.shape[1] == tide.embedding.dimensions != tagtide.EmbeddingSettings().dimensions
    )


def test_a_server_that_nobody_posted_to_leaves_the_model_alone(tide):
    tide.learn(NEWCOMERS)
    with served(tide, refresh_seconds=0.01) as client:
        assert client.get("/v1/daemon").json() is None
    with pytest.raises(tagtide.PendingHashtag):
        tide.neighbors("newcomer")


def test_serve_takes_its_token_from_the_settings_and_learns_what_came_last_before_it_stops(tide, tmp_path):
    (tmp_path / "tagtide.toml").write_text('api_token = "from-the-file"\ntext_field = "words"\n')
    with Fleet(tmp_path) as fleet:
        server = fleet.start("serve", "--port", 0, "--refresh-every", "1h")
        with client_of(server.logged(ADDRESS)[1]) as client:
            records = [{"words": text, "text": "#other"} for text in NEWCOMERS]
            assert client.post("/v1/records", json=records).status_code == 401
            client.headers["Authorization"] = "Bearer from-the-file"
            assert counts(client.post("/v1/records", json=records)) == {"posts": 4}
        assert server.stop() == 0
    assert "from-the-file" not in server.log
    assert tide.neighbors("newcomer")


def test_records_posted_to_a_daemon_reach_its_output_and_its_model(tmp_path):
    (tmp_path / "feed.jsonl").write_text(json_lines(synthetic_posts(range(200), "space")))
    (tmp_path / "tagtide.toml").write_text('api_token = "from-the-file"')
    with Fleet(tmp_path) as fleet:
        daemon = fleet.start(
            *("run", "feed.jsonl", "--out", "out.jsonl", "--serve", 0, "--refresh-every", "1s", *LIGHT_MODEL),
        )
        with client_of(daemon.logged(ADDRESS)[1]) as client:
            assert client.get("/v1/status").status_code == 401
            client.headers["Authorization"] = "Bearer from-the-file"
            until(lambda: client.get("/v1/status").json()["posts"] == 200)
            assert counts(client.post("/v1/records", json=NEWCOMERS)) == {"posts": 4}
            until(lambda: client.get("/v1/hashtags/newcomer/neighbors").status_code == 200)
            assert client.get("/v1/daemon").json()["ready"]
            assert "tagtide_posts_total" in client.get("/metrics").text
        assert daemon.stop() == 0
    assert "from-the-file" not in daemon.log
    enriched = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    posted = [record for record in enriched if record["position"].startswith("http:")]
    assert [record["text"] for record in posted] == NEWCOMERS
    assert all(record["concepts"] for record in posted)


def test_a_token_from_the_environment_that_fits_no_header_is_refused_and_not_repeated(tmp_path):
    refused = command("serve", "--port", 0, cwd=tmp_path, env={"TAGTIDE_API_TOKEN": "two wörds"}, expect=1)
    assert "the API token" in refused.stderr
    assert "two" not in refused.stderr

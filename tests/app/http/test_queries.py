"""HTTP gives what Python and the commands give, and says why when it cannot."""

import msgspec
import pytest

import tagtide
from support.commands import tagtide_json
from support.recount import query
from support.serving import refusal, served
from tagtide.app.synthetic import synthetic_posts

LATE = {"since": "2024-03-20"}

SAME = {
    "hashtags/Mercury": lambda t: t.overview("mercury"),
    "hashtags/mercury?until=2024-03-05": lambda t: t.overview("mercury", until="2024-03-05"),
    "hashtags/%23TECH/neighbors": lambda t: t.neighbors("tech"),
    "hashtags/tech/neighbors?k=3": lambda t: t.neighbors("tech", 3),
    "hashtags/tech/neighbors?k=100": lambda t: t.neighbors("tech", 100),
    "hashtags/champions/neighbors?apart=true": lambda t: t.neighbors("champions", apart=True),
    "hashtags/mercury/neighbors?k=4&until=2024-03-05": lambda t: t.neighbors(
        "mercury", 4, until="2024-03-05"
    ),
    "hashtags/tech/neighbors/explained?k=2": lambda t: t.explain_neighbors("tech", 2),
    "hashtags/mercury/words?since=2024-03-20": lambda t: t.related_words("mercury", **LATE),
    "hashtags/tech/concepts?k=3": lambda t: t.hashtag_concepts("tech", 3),
    "hashtags/tech/posts?k=2&since=2024-03-20": lambda t: t.example_posts("tech", 2, **LATE),
    "hashtags/tech/volume?step=week": lambda t: t.volume("tech", "week"),
    "hashtags/mercury/compare": lambda t: t.compare("mercury"),
    "hashtags/bakeoff/variants": lambda t: t.variants("bakeoff"),
    "hashtags?prefix=s&k=3": lambda t: t.complete("s", 3),
    "neighbors?tag=tech&tag=rock&k=2": lambda t: t.neighbors_of(["tech", "rock"], 2),
    "search/hashtags?q=warm+cake": lambda t: t.search_hashtags("warm cake"),
    "search/posts?q=warm+cake&since=2024-03-20": lambda t: t.search_posts("warm cake", **LATE),
    "concepts/food/hashtags": lambda t: t.hashtags_by_concept("food"),
    "concepts/food/posts?k=2": lambda t: t.posts_by_concept("food", 2),
    "words/guitar/sppmi?min_count=2": lambda t: t.sppmi("guitar", min_count=2),
    "volume?step=day&since=2024-03-20": lambda t: t.volume(None, "day", **LATE),
    "trends?window=3d&baseline=14d": lambda t: t.trends(window="3d", baseline="14d"),
    "compare?before=..2024-03-10&after=2024-03-14..": lambda t: t.movers("..2024-03-10", "2024-03-14.."),
    "expand?seed=space,nasa&not=rock,vinyl": lambda t: t.expand(
        ["space", "nasa"], unwanted=["rock", "vinyl"]
    ),
    "expand?seed=space&seed=nasa&not=rock&k=5": lambda t: t.expand(["space", "nasa"], 5, unwanted=["rock"]),
    "variants": lambda t: t.variants(),
    "topics?count=5&top=3": lambda t: t.topics(5, 3),
    "map?k=30": lambda t: t.hashtag_map(30),
    "status": lambda t: t.status(),
    "concepts?text=An+apple+pie": lambda t: t.concepts("An apple pie"),
    "suggest?text=An+apple+pie&k=3": lambda t: t.suggest("An apple pie", 3),
    "terms/apple": lambda t: t.term("apple"),
}


def as_json(result):
    return msgspec.json.decode(msgspec.json.encode(result))


def test_every_query_gives_what_python_gives(client, tide):
    for path, ask in SAME.items():
        expected = as_json(ask(tide))
        assert expected, path
        assert client.get(f"/v1/{path}").json() == expected, path


def test_the_commands_give_the_same_json(client, tmp_path):
    for path, command in {
        "hashtags/baking/neighbors?k=5": ("neighbors", "#Baking", "-k", 5),
        "status": ("status",),
        "trends": ("trends",),
    }.items():
        assert client.get(f"/v1/{path}").json() == tagtide_json(*command, cwd=tmp_path)


def test_neighbours_agree_with_sql_on_both_databases(new_location):
    with tagtide.open(new_location()) as tide, served(tide) as client:
        tide.learn(synthetic_posts(range(300), "space"))
        tide.refresh()
        sql = "SELECT neighbor, score FROM hashtag_neighbors WHERE hashtag = 'tech' ORDER BY rank LIMIT 10"
        found = client.get("/v1/hashtags/tech/neighbors?k=10").json()
        assert len(found) >= 5
        assert [(near["hashtag"], near["score"]) for near in found] == query(tide.store, sql)
        assert client.get("/v1/hashtags/a%00b/neighbors").status_code in (400, 404)


def test_never_seen_too_rare_and_waiting_are_three_answers(client, tide):
    tide.learn([f"A {thing} on stage #Newcomer" for thing in ("guitar", "piano", "singer", "drummer")])
    unknown, rare, waiting = (
        client.get(f"/v1/hashtags/{tag}/neighbors") for tag in ("sofware", "onlyonce", "newcomer")
    )
    assert (refusal(unknown), unknown.json()["similar"]) == ((404, "unknown_hashtag"), ["software"])
    assert refusal(rare) == (422, "rare_hashtag")
    assert refusal(waiting) == (409, "pending_hashtag")
    tide.refresh()
    assert client.get("/v1/hashtags/newcomer/neighbors").status_code == 200


def test_a_hashtag_may_hold_any_letter_and_a_slash(client, tide):
    facets = {"text": "Loud", "tags": ["AC/DC", "हिन्दी"]}
    tide.learn(facets, tagtide.ReadOptions(tags_field="tags"))
    assert client.get("/v1/hashtags/ac%2Fdc").json()["posts"] == 1
    assert client.get("/v1/hashtags/ac%2Fdc/posts").json()[0]["text"] == "Loud"
    assert client.get("/v1/hashtags/हिन्दी").json()["hashtag"] == "हिन्दी"


def test_errors_name_their_cause(client):
    for path, status, cause in [
        ("/v1/hashtags/tech/neighbors?k=0", 400, "k: "),
        ("/v1/hashtags/tech/words?since=soon", 400, "'soon' is not a time"),
        ("/v1/search/posts", 400, "q: "),
        ("/v1/terms/zzqqzz", 404, "lacks 'zzqqzz'"),
        ("/v1/hashtags/", 404, "without its #"),
        ("/v1/records", 405, "does not take GET"),
    ]:
        response = client.get(path)
        assert refusal(response)[0] == status
        assert cause in response.json()["message"]


def test_a_fault_of_the_server_is_json_too_and_keeps_its_details_for_the_log(client, tide, monkeypatch):
    monkeypatch.setattr(tide, "status", lambda: {}["inner detail"])
    response = client.get("/v1/status")
    assert refusal(response) == (500, "internal_error")
    assert "inner detail" not in response.text


def test_texts_in_a_batch(client, tide):
    texts = ["Apple and Microsoft ship a laptop", "", "An apple with cinnamon"]
    assert client.post("/v1/concepts", json={"texts": texts}).json() == as_json(tide.concepts_many(texts))
    assert client.post("/v1/suggest?k=2", json={"texts": texts}).json() == as_json(
        tide.suggest_many(texts, 2)
    )
    broken = client.post(
        "/v1/concepts",
        content=rb'{"texts": ["guitar \ud800 \u0000"]}',
        headers={"Content-Type": "application/json"},
    )
    assert broken.json()[0]["terms"][0]["term"] == "guitar"


@pytest.mark.parametrize("texts", [["a"] * 10_001, ["a" * 100_001]], ids=["many", "long"])
def test_a_batch_has_limits(client, texts):
    assert refusal(client.post("/v1/concepts", json={"texts": texts})) == (413, "too_large")


def test_merges_and_mutes_change_the_answers_and_can_be_undone(client):
    def nearest():
        return [near["hashtag"] for near in client.get("/v1/hashtags/baking/neighbors?k=5").json()]

    before, posts = nearest(), client.get("/v1/hashtags/bakeoff").json()["posts"]
    assert client.put(f"/v1/curation/muted/{before[0]}").json()["muted"] == [before[0]]
    assert nearest()[:4] == before[1:]
    client.delete(f"/v1/curation/muted/{before[0]}")
    assert nearest() == before

    client.put("/v1/curation/merged/bake_off?into=bakeoff")
    assert client.get("/v1/hashtags/bakeoff").json()["posts"] == posts + 2
    client.delete("/v1/curation/merged/bake_off")
    assert client.get("/v1/curation").json() == {"merged": {}, "muted": []}


def test_metrics_and_probes(client, tide):
    assert f"tagtide_store_posts {tide.status().posts}.0" in client.get("/metrics").text
    assert [client.get(path).text for path in ("/healthz", "/readyz")] == ["alive\n", "ready\n"]

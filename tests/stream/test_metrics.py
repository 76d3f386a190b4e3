import re
import time
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from support.topics import Feed, Topics
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.model.errors import TagtideError
from tagtide.stream import health
from tagtide.stream.daemon import Daemon, Progress
from tagtide.stream.metrics import Metrics
from tagtide.stream.monitor import monitoring
from tagtide.stream.refresh import Refresher
from tagtide.stream.schedule import Refreshes
from tagtide.stream.settings import parse_endpoint

ROOT = Path(__file__).parents[2]


def _figures(metrics):
    families = text_string_to_metric_families(metrics.render().decode())
    return {sample.name: sample.value for family in families for sample in family.samples}


def _daemon(**done):
    return Daemon(None, None, SimpleNamespace(refreshes=Refreshes()), None, progress=Progress(**done))


def test_a_store_alone_has_metrics(store):
    assert "tagtide_model_age_seconds" not in _figures(Metrics(store))
    Feed(store).add(Topics().rows(200))
    Refresher(store, EmbeddingSettings(dimensions=16, effort=0.05)).prepare()()
    figures = _figures(Metrics(store))
    assert (figures["tagtide_store_posts"], figures["tagtide_model_version"]) == (200, 1)
    assert 0 <= figures["tagtide_model_age_seconds"] < 600 and figures["tagtide_model_refresh_seconds"] > 0
    assert "tagtide_posts_total" not in figures

    every = {name for name in _figures(Metrics(store, _daemon(lag=3))) if name.startswith("tagtide_")}
    rules = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_text())["groups"][0]["rules"]
    assert {name for rule in rules for name in re.findall(r"tagtide_\w+", rule["expr"])} <= every
    manual = (ROOT / "docs/operations.md").read_text()
    assert not [name for name in every if f"`{re.sub('_(sum|count)$', '', name)}`" not in manual]


def test_only_a_stuck_loop_is_not_alive(store):
    long_ago = time.monotonic() - health.STALL_SECONDS - 1
    assert health.liveness().ok and health.liveness(_daemon(held_up_by="the sink")).ok
    assert not health.liveness(_daemon(active_at=long_ago)).ok
    assert health.liveness(_daemon(active_at=long_ago, finishing=True)).ok


def test_a_daemon_that_waits_or_stops_is_not_ready(store):
    daemon = _daemon()
    assert health.readiness(store).ok and health.readiness(store, daemon).ok
    assert health.readiness(store, _daemon(held_up_by="the sink")) == health.Health(False, "the sink")
    daemon.stop.set()
    assert health.readiness(store, daemon).status_code == 503


def test_the_server_has_three_paths_and_is_local_by_default(store):
    with monitoring(parse_endpoint("0"), store) as url:
        assert url.startswith("http://127.0.0.1:")

        def status(path, method="GET"):
            connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
            connection.request(method, path)
            with connection.getresponse() as answer:
                return answer.status

        assert {status(path) for path in ["/metrics?x=1", "/healthz", "/readyz"] * 15} == {200}
        assert (status("/"), status("/v1/status"), status("/metrics", "POST")) == (404, 404, 501)


@pytest.mark.parametrize("text", ["", "host", "70000", "http://host:80", "::1:80", "-1"])
def test_a_malformed_address_is_refused(text):
    with pytest.raises(TagtideError, match="write PORT or HOST:PORT"):
        parse_endpoint(text)

"""TLS and SASL, through a gateway that speaks them in front of the mock broker."""

import pytest

from support.gateway import Gateway, make_certificate
from support.sources import numbered, plain
from tagtide.model.errors import TagtideError
from tagtide.stream.kafka.address import parse_address
from tagtide.stream.sinks import open_sink

PASSWORD = "pa+ss/w0rd=#?"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"), "server")


def round_trip(keeper, url):
    sink = open_sink(url)
    sink.write([("key", value) for value in plain(numbered(0, 20))])
    sink.close()
    source = keeper.open(url, until_end=True)
    keeper.finish(source)
    source.close()
    assert keeper.texts == numbered(0, 20)
    return repr([sink.name, source.name, keeper.positions, keeper.records])


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "scram-sha-512"])
def test_a_login_over_tls(broker, keeper, server, mechanism, caplog):
    login = f"sasl.mechanism={mechanism}&sasl_plain_username=ann&sasl_plain_password={PASSWORD}"
    with Gateway(broker, certificate=server, password=PASSWORD) as gateway:
        shown = round_trip(keeper, gateway.url(broker.create_topic(), f"ssl_cafile={server[0]}&{login}"))
    assert "w0rd" not in shown + caplog.text


def test_a_token_file_named_in_the_environment(broker, keeper, server, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(PASSWORD + "\n")
    monkeypatch.setenv("TAGTIDE_KAFKA_SASL_OAUTH_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("TAGTIDE_KAFKA_SSL_CAFILE", str(server[0]))
    monkeypatch.setenv("TAGTIDE_KAFKA_PORT", "what Kubernetes sets for a service named tagtide-kafka")
    with Gateway(broker, certificate=server, password=PASSWORD) as gateway:
        round_trip(keeper, gateway.url(broker.create_topic()))


def test_a_client_certificate(broker, keeper, server, tmp_path):
    certificate, key = make_certificate(tmp_path, "client")
    query = f"ssl_cafile={server[0]}&ssl_certfile={certificate}&ssl_keyfile={key}"
    with Gateway(broker, certificate=server, client_certificate=certificate) as gateway:
        round_trip(keeper, gateway.url(broker.create_topic(), query))


@pytest.mark.parametrize(
    ("query", "remedy"),
    [
        ("ssl_cafile={}&sasl_plain_username=ann&sasl_plain_password=wr0ng", "check the login"),
        ("sasl_plain_username=ann&sasl_plain_password=wr0ng", "CERTIFICATE_VERIFY_FAILED.*ssl_cafile"),
        ("", "security_protocol"),
    ],
)
def test_a_failed_handshake_names_its_cause(broker, keeper, server, query, remedy, caplog):
    with (
        Gateway(broker, certificate=server, password=PASSWORD) as gateway,
        pytest.raises(TagtideError, match=remedy) as error,
    ):
        keeper.open(gateway.url("posts", query.format(server[0]) + "&bootstrap_timeout_ms=1500"))
    assert "wr0ng" not in str(error.value) + caplog.text


def test_a_file_that_is_no_certificate_is_named_as_such(broker, keeper):
    with pytest.raises(TagtideError, match="PEM"):
        keeper.open(broker.url("posts", ssl_cafile=__file__))


def test_the_url_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("TAGTIDE_KAFKA_CLIENT_ID", "environment")
    monkeypatch.setenv("TAGTIDE_KAFKA_GROUP_ID", "environment")
    address = parse_address("kafka://a:1,[::1]:2/posts?group_id=a%26b&api_version=2.3")
    assert str(address) == "kafka://a:1,[::1]:2/posts"
    assert address.settings == {
        "client_id": "environment",
        "group_id": "a&b",
        "api_version": (2, 3),
        "security_protocol": "PLAINTEXT",
    }

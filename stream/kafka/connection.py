# Pyright's own stubs describe kafka-python 2.
# pyright: reportAttributeAccessIssue=false
"""A kafka-python client that has reached its topic, or one line that says why it has not.

kafka-python only logs why a connection failed, and its high-level classes can wait for metadata for
ever, so the network client is built here and handed to them.
"""

import contextlib
import logging
import ssl
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from kafka import errors
from kafka.future import Future
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.sasl.oauth import AbstractTokenProvider
from kafka.net.selector import NetworkSelector

from ...model.errors import TagtideError, Unavailable
from .address import CLIENT, Address

Client = TypeVar("Client")

# Its warnings repeat many times a second in an outage, and its debug lines hold the SASL exchange.
logging.getLogger("kafka").setLevel(logging.CRITICAL)

_DEFAULTS = {
    "client_id": "tagtide",
    "bootstrap_timeout_ms": 7000,
    "metadata_max_age_ms": 5000,
    "reconnect_backoff_max_ms": 2000,
    "receive_message_max_bytes": 100_000_000,
    "metrics_enabled": False,
}
_SECRETS = ("sasl_plain_password", "sasl_plain_username", "ssl_password", "proxy_url")
_UNKNOWN_TOPIC_SECONDS = 2.0
"""A topic that was created a moment ago may be unknown to one broker for this long."""


class _TokenFile(AbstractTokenProvider):
    """Read at each login, so that whatever renews the token needs no restart."""

    def __init__(self, path: str) -> None:
        self._path = Path(path)

    def token(self) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._path.read_text(encoding="utf-8").strip()


class _Manager(KafkaConnectionManager):
    failure: BaseException | None = None
    """Why a connection last broke. A time-out gives way to anything that says more."""

    def get_connection(self, node_id: Any, *args: Any, **kwargs: Any) -> Any:
        known = self._conns.get(node_id)
        connection = super().get_connection(node_id, *args, **kwargs)
        if connection is not known:
            connection.close_future.add_errback(self._note)
        return connection

    def _note(self, error: BaseException) -> None:
        if self.failure is None or "timed out" not in str(error).lower():
            self.failure = error


class Connection:
    def __init__(self, address: Address, *, create_topic: bool) -> None:
        self.address = address
        self._config: dict[str, Any] = _DEFAULTS | address.settings_of(CLIENT)
        self._config["bootstrap_servers"] = address.servers
        self.start_timeout_ms: int = self._config["bootstrap_timeout_ms"]
        if path := self._config.pop("sasl_oauth_token_file", None):
            self._config["sasl_oauth_token_provider"] = _TokenFile(path)
        if self._config["security_protocol"].endswith("SSL"):
            self._config["ssl_context"] = _tls(self._config)
        self._net = NetworkSelector(**self._config)
        try:
            self._manager = _Manager(self._net, **self._config)
        except (errors.KafkaError, ValueError) as error:
            self._net.close()
            raise TagtideError(f"the settings of {address} cannot be used: {self.describe(error)}") from None
        self._client = KafkaNetClient(net=self._net, manager=self._manager)
        self.cluster = self._manager.cluster
        # The client setting of this name never reaches the metadata requests.
        self.cluster.config["allow_auto_create_topics"] = create_topic
        self.heard_at = time.monotonic()
        self.cluster.add_listener(self._heard)

    def start(self, kind: Callable[..., Client], settings: dict[str, Any]) -> Client:
        """A KafkaConsumer or KafkaProducer on this connection, which it then owns."""
        try:
            self._reach_topic()
            return kind(kafka_client=lambda **_: self._client, **(self._config | settings))
        except BaseException as error:
            self._client.close()
            if isinstance(error, errors.KafkaError | ValueError):
                raise TagtideError(f"cannot use {self.address}: {self.describe(error)}") from None
            raise

    def partitions(self) -> set[int]:
        """As the broker last told them; none while it does not know the topic."""
        return self.cluster.partitions_for_topic(self.address.topic) or set()

    def refresh(self) -> None:
        """Ask for the metadata now, and wait a moment for it."""
        with contextlib.suppress(errors.KafkaError):
            self._net.run(self._manager.wait_for, self.cluster.request_update(), 1000)

    def in_background(self, coroutine: Callable[[], Any]) -> Future:
        return self._manager.call_soon(coroutine)

    def silence(self) -> str | None:
        """What is wrong, if two refreshes of the metadata in a row have not come."""
        if time.monotonic() - self.heard_at < 2 * self._config["metadata_max_age_ms"] / 1000 + 1:
            return None
        return self.failure()

    def failure(self) -> str:
        return self.describe(self._manager.failure) if self._manager.failure else "no answer"

    def describe(self, error: BaseException) -> str:
        text = " ".join(str(error).split()) or type(error).__name__
        for name in _SECRETS:
            if secret := self._config.get(name):
                text = text.replace(secret, "***")
        return text.replace("KafkaConnectionError: ", "")[:300]

    def _heard(self, _: object) -> None:
        self.heard_at = time.monotonic()
        self._manager.failure = None

    def _reach_topic(self) -> None:
        topic = self.address.topic
        try:
            self._manager.bootstrap(self.start_timeout_ms)
        except errors.KafkaError:
            raise Unavailable(f"cannot reach {self.address} ({self.failure()}): {self._remedy()}") from None
        asked_at = time.monotonic()
        deadline = asked_at + self.start_timeout_ms / 1000
        self.cluster.add_topic(topic)
        while not self.partitions() and time.monotonic() < deadline:
            if topic in self.cluster.unauthorized_topics:
                raise TagtideError(f"this login may not use {self.address}: grant it access to the topic")
            if self.heard_at > asked_at + _UNKNOWN_TOPIC_SECONDS:
                break
            self._net.run(self._net.sleep, 0.02)
        if self.partitions():
            return
        if self.heard_at > asked_at:
            raise Unavailable(f"{self.address.servers} has no topic {topic}: check the name, or create it")
        advertised = ", ".join(f"{broker.host}:{broker.port}" for broker in self.cluster.brokers()[:3])
        raise Unavailable(
            f"{self.address.servers} names its brokers as {advertised}, which cannot be reached "
            f"({self.failure()}): check their advertised.listeners"
        )

    def _remedy(self) -> str:
        failure = self._manager.failure
        if isinstance(failure, errors.SaslAuthenticationFailedError | errors.UnsupportedSaslMechanismError):
            return "check the login and sasl_mechanism"
        if "certificate" in str(failure).lower():
            return "check ssl_cafile, and ssl_certfile if the broker asks for one"
        if isinstance(failure, errors.KafkaProtocolError):
            return (
                "check the port and security_protocol, or name the broker's version, as in ?api_version=2.3"
            )
        return "check the address, security_protocol, and that the broker is running"


def _tls(config: dict[str, Any]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=config.get("ssl_cafile"))
        context.check_hostname = config.get("ssl_check_hostname", True)
        if "ssl_certfile" in config:
            # With no password at all, OpenSSL would prompt for one at the terminal.
            password = config.get("ssl_password", "")
            context.load_cert_chain(config["ssl_certfile"], config.get("ssl_keyfile"), password)
    except OSError as error:
        raise TagtideError(
            f"cannot load the TLS files for Kafka ({error.strerror}): ssl_cafile, ssl_certfile and "
            "ssl_keyfile must be PEM files, and ssl_password must open the key"
        ) from None
    return context

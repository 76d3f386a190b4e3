"""`kafka://HOST:PORT[,HOST:PORT...]/TOPIC?setting=value`, and the `TAGTIDE_KAFKA_*` variables.

Any part of a URL that was typed wrongly may be part of a password, so no message here repeats one.
"""

import difflib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ...model.errors import TagtideError

_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?"
_URL = re.compile(rf"kafka://({_HOST}(?:,{_HOST})*)/([\w.-]{{1,249}})/?(?:\?(.*))?", re.ASCII | re.DOTALL)
_ENVIRONMENT = "TAGTIDE_KAFKA_"

Kind = tuple[str, Callable[[str], Any]]
"""What a setting's value must be, in words, and the function that reads it or raises ValueError."""


def _one_of(*choices: str) -> Kind:
    def read(value: str) -> str:
        return choices[[choice.lower() for choice in choices].index(value.lower())]

    return "one of " + ", ".join(choices), read


def _number(value: str) -> int:
    if not 0 <= int(value) < 2**31:
        raise ValueError
    return int(value)


def _version(value: str) -> tuple[int, ...]:
    major, minor, *rest = map(int, value.split("."))
    return major, minor, *rest


def _readable(value: str) -> str:
    if not os.access(value, os.R_OK):
        raise ValueError
    return value


_TEXT: Kind = "text", str
_NUMBER: Kind = "a whole number", _number
_FILE: Kind = "a file that can be read", _readable
_FLAG: Kind = "true or false", lambda value: bool(["false", "true"].index(value.lower()))

CLIENT: dict[str, Kind] = {
    "api_version": ("a version such as 2.3", _version),
    "client_id": _TEXT,
    "client_dns_lookup": _one_of("use_all_dns_ips", "resolve_canonical_bootstrap_servers_only"),
    "proxy_url": _TEXT,
    "security_protocol": _one_of("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
    "sasl_mechanism": _one_of(
        "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI", "AWS_MSK_IAM"
    ),
    "sasl_plain_username": _TEXT,
    "sasl_plain_password": _TEXT,
    "sasl_oauth_token_file": _FILE,
    "sasl_kerberos_name": _TEXT,
    "sasl_kerberos_service_name": _TEXT,
    "sasl_kerberos_domain_name": _TEXT,
    "ssl_cafile": _FILE,
    "ssl_certfile": _FILE,
    "ssl_keyfile": _FILE,
    "ssl_password": _TEXT,
    "ssl_check_hostname": _FLAG,
    "bootstrap_timeout_ms": _NUMBER,
    "request_timeout_ms": _NUMBER,
    "metadata_max_age_ms": _NUMBER,
    "connections_max_idle_ms": _NUMBER,
    "reconnect_backoff_ms": _NUMBER,
    "reconnect_backoff_max_ms": _NUMBER,
    "retry_backoff_ms": _NUMBER,
}
CONSUMER: dict[str, Kind] = {
    "group_id": _TEXT,
    "group_instance_id": _TEXT,
    "client_rack": _TEXT,
    "auto_offset_reset": _one_of("earliest", "latest"),
    "isolation_level": _one_of("read_committed", "read_uncommitted"),
    "check_crcs": _FLAG,
    "session_timeout_ms": _NUMBER,
    "heartbeat_interval_ms": _NUMBER,
    "max_poll_interval_ms": _NUMBER,
    "fetch_min_bytes": _NUMBER,
    "fetch_max_bytes": _NUMBER,
    "fetch_max_wait_ms": _NUMBER,
    "max_partition_fetch_bytes": _NUMBER,
}
PRODUCER: dict[str, Kind] = {
    "compression_type": _one_of("gzip", "snappy", "lz4", "zstd"),
    "enable_idempotence": _FLAG,
    "batch_size": _NUMBER,
    "linger_ms": _NUMBER,
    "max_request_size": _NUMBER,
}
_SETTINGS = CLIENT | CONSUMER | PRODUCER


@dataclass(frozen=True)
class Address:
    servers: str
    topic: str
    settings: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return f"kafka://{self.servers}/{self.topic}"

    def settings_of(self, role: Mapping[str, Kind]) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name in role}


def parse_address(url: str) -> Address:
    match = _URL.fullmatch(url)
    if not match or match[2] in (".", ".."):
        raise TagtideError(
            "a Kafka address is kafka://HOST:PORT/TOPIC?setting=value; "
            f"a login goes in {_ENVIRONMENT}SASL_PLAIN_USERNAME and {_ENVIRONMENT}SASL_PLAIN_PASSWORD"
        )
    given = {name: value for name in _SETTINGS if (value := os.environ.get(_ENVIRONMENT + name.upper()))}
    # Not parse_qsl: it reads + as a space, and base64 secrets are full of them.
    for number, pair in enumerate(filter(None, (match[3] or "").split("&")), 1):
        name, _, value = pair.partition("=")
        given[_known(name.replace(".", "_"), number)] = unquote(value)
    settings = {name: _read(name, value) for name, value in given.items()}
    return Address(match[1], match[2], _with_security(settings))


def _known(name: str, number: int) -> str:
    if name in _SETTINGS:
        return name
    close = difflib.get_close_matches(name, _SETTINGS, n=1, cutoff=0.7)
    remedy = f"did you mean {close[0]}?" if close else "docs/sources.md lists them; write & in a value as %26"
    raise TagtideError(f"setting {number} of the Kafka address is not one that tagtide takes: {remedy}")


def _read(name: str, value: str) -> Any:
    expected, read = _SETTINGS[name]
    try:
        return read(value)
    except ValueError:
        raise TagtideError(f"the Kafka setting {name} must be {expected}") from None


def _with_security(settings: dict[str, Any]) -> dict[str, Any]:
    """A login or a certificate implies TLS, so that nothing goes in the clear unless the user says so."""
    login = any(name.startswith("sasl_") for name in settings)
    certificate = any(name.startswith("ssl_") for name in settings)
    implied = "SASL_SSL" if login else "SSL" if certificate else "PLAINTEXT"
    if not settings.setdefault("security_protocol", implied).startswith("SASL"):
        return settings
    usual = "OAUTHBEARER" if "sasl_oauth_token_file" in settings else "PLAIN"
    mechanism = settings.setdefault("sasl_mechanism", usual)
    needs = {"OAUTHBEARER": ["sasl_oauth_token_file"], "GSSAPI": [], "AWS_MSK_IAM": []}
    for name in needs.get(mechanism, ["sasl_plain_username", "sasl_plain_password"]):
        if not settings.get(name):
            raise TagtideError(f"Kafka's {mechanism} login needs {name}: set {_ENVIRONMENT}{name.upper()}")
    return settings

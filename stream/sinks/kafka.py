"""Output to a Kafka topic, acknowledged by all in-sync replicas."""

import contextlib
from collections.abc import Sequence
from zlib import crc32

from kafka import KafkaProducer, errors

from ...model.errors import TagtideError, Unavailable
from ..kafka.address import PRODUCER, Address
from ..kafka.connection import Connection

_DEFAULTS = {
    "linger_ms": 100,  # every write ends in a flush, so this delays nothing
    "batch_size": 256 << 10,
    "max_request_size": 16 << 20,  # the topic's own limit on a message decides
    "max_block_ms": 2000,
}
_PATIENCE_MS = 10_000


class KafkaSink:
    def __init__(self, address: Address) -> None:
        self.name = str(address)
        self._address = address
        self._patience = address.settings.get("request_timeout_ms", _PATIENCE_MS) / 1000
        self._producer: KafkaProducer | None = self._connect()

    def write(self, messages: Sequence[tuple[str, bytes]]) -> None:
        try:
            self._producer = self._producer or self._connect()
            self._send(self._producer, messages)
        except (errors.KafkaError, ValueError) as error:
            timed_out = isinstance(error, errors.KafkaTimeoutError)
            cause = self._connection.failure() if timed_out else self._connection.describe(error)
            if isinstance(error, errors.MessageSizeTooLargeError):
                cause = "a message is over the topic's limit: raise its max.message.bytes"
            # Its queue goes with it, so the retries of a long outage do not pile up.
            self.close()
            raise Unavailable(f"cannot write to {self.name}: {cause}") from None
        except TagtideError as error:
            raise Unavailable(str(error)) from None

    def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            # close() begins with a flush, and gives up altogether if that times out.
            producer.flush = lambda timeout=None: None
            producer.close(timeout=0)

    def _connect(self) -> KafkaProducer:
        self._connection = Connection(self._address, create_topic=True)
        settings = _DEFAULTS | self._address.settings_of(PRODUCER) | {"acks": "all"}
        if not settings.get("enable_idempotence", True):
            settings["max_in_flight_requests_per_connection"] = 1  # or a retry could overtake
        return self._connection.start(KafkaProducer, settings)

    def _send(self, producer: KafkaProducer, messages: Sequence[tuple[str, bytes]]) -> None:
        topic, send = self._address.topic, producer.send
        partitions = len(self._connection.partitions())
        if not partitions:
            raise errors.UnknownTopicOrPartitionError(topic)
        receipts = []
        for name, value in messages:
            # CRC-32 is librdkafka's partitioner; kafka-python's own hashes each key in pure Python.
            key = name.encode()
            receipts.append(send(topic, value, key, partition=crc32(key) % partitions))
        with contextlib.suppress(errors.KafkaTimeoutError):
            producer.flush(self._patience / 2)
        # A slow link may take longer than the flush: give up only when nothing more is acknowledged.
        for receipt in receipts:
            if not receipt.succeeded():
                receipt.get(self._patience / 2)

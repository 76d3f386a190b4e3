"""Kafka for tests: librdkafka's mock cluster on 127.0.0.1, or the broker that TAGTIDE_TEST_KAFKA names.

    with open_cluster() as kafka:
        topic = kafka.create_topic()
        kafka.produce(topic, [b'{"id": "1", "text": "hello"}'])
        run(kafka.url(topic))

The mock keeps about 5 MB a partition. It runs on a thread of this process, so other processes can use it.
"""

import ctypes
import os
import time
import uuid
from unittest import mock
from urllib.parse import urlencode

import confluent_kafka
import pytest
from confluent_kafka.admin import AdminClient, NewTopic
from kafka.coordinator.assignors.range import RangePartitionAssignor

TIMEOUT = 30
QUICK_GROUP = {"session_timeout_ms": 6000, "heartbeat_interval_ms": 300}
"""The shortest session that a real broker allows by default."""


def calm_joins():
    """The mock refuses a member whose SyncGroup comes after the leader's, so make the leader slow."""
    assign = RangePartitionAssignor.assign

    def slowly(_, *arguments):
        time.sleep(0.3)
        return assign(*arguments)

    return mock.patch.object(RangePartitionAssignor, "assign", slowly)


def open_cluster():
    servers = os.environ.get("TAGTIDE_TEST_KAFKA")
    return Cluster(servers) if servers else MockCluster()


class Cluster:
    """Any broker, written and read with librdkafka, so that tagtide's client is checked by another."""

    settings = ()

    def __init__(self, servers):
        self.servers = servers
        self._config = {"bootstrap.servers": servers, "enable.metrics.push": False, "log_level": 0}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        pass

    def url(self, topic, **settings):
        query = urlencode(dict(self.settings) | settings)
        return f"kafka://{self.servers}/{topic}?{query}".rstrip("?")

    def create_topic(self, name=None, partitions=4):
        name = name or f"posts-{uuid.uuid4().hex[:8]}"
        self._create_topic(name, partitions)
        return name

    def _create_topic(self, name, partitions):
        admin = AdminClient(self._config)
        admin.create_topics([NewTopic(name, partitions)])[name].result(TIMEOUT)

    def produce(self, topic, values, partition=None, compression="none"):
        """Deals the values round the partitions, unless one is named, and waits for the broker."""
        producer = confluent_kafka.Producer(self._config | {"compression.type": compression})
        count = len(producer.list_topics(topic, TIMEOUT).topics[topic].partitions)
        failures = []
        for number, value in enumerate(values):
            producer.produce(
                topic,
                value,
                partition=number % count if partition is None else partition,
                on_delivery=lambda error, _: error and failures.append(error),
            )
            if number % 10_000 == 9_999:
                producer.flush(TIMEOUT)
        assert producer.flush(TIMEOUT) == 0
        assert not failures, failures[0]

    def reader(self, topic):
        return Reader(self._config, topic)

    def consume(self, topic):
        """Every (key, value) that the topic holds now."""
        with self.reader(topic) as reader:
            return reader.drain()

    def committed(self, topic, group):
        """The sum of the offsets that a lag tool would see."""
        with Reader(self._config, topic, group) as reader:
            return reader.committed()


class Reader:
    """Reads a topic from its start, and fails rather than skip what retention has removed."""

    def __init__(self, config, topic, group="test-reader"):
        config = config | {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "error"}
        self._consumer = confluent_kafka.Consumer(config | {"fetch.wait.max.ms": 20})
        numbers = self._consumer.list_topics(topic, TIMEOUT).topics[topic].partitions
        self._partitions = [confluent_kafka.TopicPartition(topic, number, 0) for number in numbers]
        self._consumer.assign(self._partitions)
        self._next = dict.fromkeys(numbers, 0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._consumer.close()

    def drain(self):
        """The (key, value) pairs that have come since the last call."""
        ends = {p.partition: self._end_of(p) for p in self._partitions}
        found, deadline = [], time.monotonic() + TIMEOUT
        while any(self._next[number] < end for number, end in ends.items()):
            assert time.monotonic() < deadline, "the topic could not be read to its end"
            for message in self._consumer.consume(10_000, 0.05):
                assert not message.error(), message.error()
                self._next[message.partition()] = message.offset() + 1
                found.append((message.key(), message.value()))
        return found

    def _end_of(self, partition):
        """Just after an outage, librdkafka knows no leader for a moment."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                return self._consumer.get_watermark_offsets(partition, TIMEOUT)[1]
            except confluent_kafka.KafkaException:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def committed(self):
        return sum(max(0, p.offset) for p in self._consumer.committed(self._partitions, TIMEOUT))


class MockCluster(Cluster):
    """One mock broker, with the faults that librdkafka's C interface can stage."""

    # The mock garbles its refusal of a new ApiVersions request, so a client cannot negotiate with it.
    settings = (("api_version", "2.3"),)

    def __init__(self):
        self._library = library = _librdkafka()
        for name in ("conf_new", "new", "mock_cluster_new"):
            getattr(library, f"rd_kafka_{name}").restype = ctypes.c_void_p
        library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
        message, size = ctypes.create_string_buffer(256), ctypes.c_size_t(256)
        config = ctypes.c_void_p(library.rd_kafka_conf_new())
        library.rd_kafka_conf_set(config, b"log_level", b"0", message, size)
        self._owner = ctypes.c_void_p(library.rd_kafka_new(0, config, message, size))
        self._cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(self._owner, 1))
        self._call("group_initial_rebalance_delay_ms", 100)
        super().__init__(self._call("cluster_bootstraps").decode())

    def close(self):
        if self._cluster:
            self._call("cluster_destroy")
            self._library.rd_kafka_destroy(self._owner)
            self._cluster = None

    def stop(self):
        """Drop every connection and refuse new ones. The messages stay."""
        self._call("broker_set_down", 1)

    def start(self):
        self._call("broker_set_up", 1)

    def delay(self, seconds):
        """Hold back every answer for this long."""
        self._call("broker_set_rtt", 1, int(seconds * 1000))

    def advertise(self, port):
        """Send clients to a gateway on this port."""
        self._call("broker_set_host_port", 1, b"127.0.0.1", port)

    def limit_version(self, api_key, version):
        self._call("set_apiversion", api_key, 0, version)

    def fail_requests(self, api_key, error_code, times=1):
        codes = (ctypes.c_int * times)(*[error_code] * times)
        self._call("push_request_errors_array", api_key, ctypes.c_size_t(times), codes)

    def fail_topic(self, topic, error_code):
        """Answer metadata requests for the topic with this error; 0 ends that."""
        self._call("topic_set_error", topic.encode(), error_code)

    def delete_topic(self, topic):
        assert self._call("topic_delete", topic.encode()) == 0

    def expire(self, topic, partition, before):
        """Remove the messages before this offset, as retention does."""
        assert self._call("partition_delete_records", topic.encode(), partition, ctypes.c_int64(before)) == 0

    def _create_topic(self, name, partitions):
        assert self._call("topic_create", name.encode(), partitions, 1) == 0

    def _call(self, name, *arguments):
        function = getattr(self._library, f"rd_kafka_mock_{name}", None)
        if function is None:
            pytest.skip(f"this librdkafka's mock cluster has no {name}")
        return function(self._cluster, *arguments)


def _librdkafka():
    """Through the extension module, whose symbols include those of the library that it links."""
    return ctypes.CDLL(confluent_kafka.cimpl.__file__)

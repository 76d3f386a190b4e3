"""What every source promises the pipeline, against servers that stall, drop, repeat and reorder."""

import contextlib
import random
import time

import pytest

from support.gateway import Gateway
from support.kafka import MockCluster
from support.services import Jetstream, Mastodon, X
from support.sources import TOKEN, numbered, plain, texts_of, trying
from tagtide.model.records import Rejected

BROKEN = b'{"id": "1", "text": "cut sh'


class Origin:
    """The far end of a source. Each fault lasts until `recover`, or until the source reconnects."""

    keeps_history = True

    def opened(self):
        pass

    def stall(self):
        pass

    def recover(self):
        pass


class FileOrigin(Origin):
    def __init__(self, stack, folder):
        self._path = folder / "posts.jsonl"
        self._path.touch()
        self._held = b""
        self._is_stalled = False

    def spec(self, silence=None):
        return str(self._path)

    def send(self, texts):
        self._write(b"".join(line + b"\n" for line in plain(texts)))

    def send_broken(self):
        self._write(BROKEN + b"\n")

    def stall(self):
        """The writer stops in the middle of its next line."""
        self._is_stalled = True

    def drop(self):
        """The file is rotated."""
        self._path.rename(self._path.with_suffix(".1"))
        self._path.touch()

    def recover(self):
        self._is_stalled = False
        self._write(b"")

    def _write(self, data):
        data = self._held + data
        cut = 10 if self._is_stalled else len(data)
        with self._path.open("ab") as file:
            file.write(data[:cut])
        self._held = data[cut:]


class KafkaOrigin(Origin):
    def __init__(self, stack, folder, query=""):
        self._cluster = stack.enter_context(MockCluster())
        self._topic = self._cluster.create_topic(partitions=1)
        self._gateway = stack.enter_context(Gateway(self._cluster, password=TOKEN))
        self._query = f"security_protocol=SASL_PLAINTEXT&sasl_plain_username=ann&sasl_plain_password={TOKEN}"
        self._query += query
        self.stall, self.recover = self._gateway.freeze, self._gateway.thaw

    def spec(self, silence=None):
        return self._gateway.url(self._topic, self._query)

    def send(self, texts):
        self._cluster.produce(self._topic, plain(texts))

    def send_broken(self):
        self._cluster.produce(self._topic, [BROKEN])

    def drop(self):
        self._cluster.stop()
        self._cluster.start()


class LiveOrigin(Origin):
    def __init__(self, stack, service):
        self._service = stack.enter_context(service)
        self.keeps_history = isinstance(service, Jetstream)
        self.spec, self.send = service.spec, service.send
        self.stall, self.drop = service.stall, service.drop
        self.opened = self.recover = service.wait_for_listener

    def send_broken(self):
        self._service.send_raw(BROKEN if self.keeps_history else self._service.frame(BROKEN))


ORIGINS = {
    "file": FileOrigin,
    "kafka": KafkaOrigin,
    "kafka-group": lambda stack, folder: KafkaOrigin(
        stack, folder, "&group_id=g&session_timeout_ms=3000&heartbeat_interval_ms=300"
    ),
    "bluesky-1": lambda stack, _: LiveOrigin(stack, Jetstream(1)),
    "bluesky-2": lambda stack, _: LiveOrigin(stack, Jetstream(2)),
    "mastodon": lambda stack, _: LiveOrigin(stack, Mastodon()),
    "x": lambda stack, _: LiveOrigin(stack, X()),
}


@pytest.fixture(params=ORIGINS)
def origin(request, tmp_path):
    with contextlib.ExitStack() as stack:
        yield ORIGINS[request.param](stack, tmp_path)


@pytest.fixture
def start(origin, keeper):
    """Opens the source, and commits ten posts through it."""

    def start(**settings):
        source = keeper.open(origin.spec(**settings))
        origin.opened()
        origin.send(numbered(0, 10))
        keeper.pump(source, until=lambda: set(keeper.texts) == set(numbered(0, 10)))
        return source

    return start


def read_ahead(source, count):
    readings = []
    for _ in trying(lambda: sum(len(texts_of(reading.records)) for reading in readings) >= count):
        readings.append(source.read(7, 0.05))
    return readings


def test_records_come_in_order_in_bounded_readings_whose_moves_form_a_chain(origin, keeper, start):
    source = start()
    origin.send(numbered(10, 60))
    for reading in read_ahead(source, 50):
        assert len(reading.records) <= 7
        assert reading.moves or not reading.records
        assert keeper.commit(source, reading)
    assert keeper.texts == numbered(0, 60)
    assert all(record.position for record in keeper.records)
    assert keeper.gaps == []


def test_a_rewind_repeats_what_was_not_committed_and_nothing_else(origin, keeper, start):
    source = start()
    origin.send(numbered(10, 40))
    readings = read_ahead(source, 30)
    assert keeper.commit(source, readings[0])
    source.rewind()
    read_ahead(source, 7)
    source.rewind()
    keeper.pump(source, until=lambda: len(keeper.texts) >= 40)
    assert keeper.texts == numbered(0, 40)


def test_repeated_and_reordered_messages_all_arrive(origin, keeper, start):
    source = start()
    texts = numbered(10, 40) * 2
    random.Random(1).shuffle(texts)
    origin.send(texts)
    read_ahead(source, 20)
    source.rewind()
    keeper.pump(source, limit=3, until=lambda: len(keeper.texts) >= 70)
    assert keeper.texts[10:] == texts


def test_a_bad_record_is_rejected_and_the_stream_goes_on(origin, keeper, start):
    source = start()
    origin.send_broken()
    origin.send(numbered(10, 20))
    keeper.pump(source, until=lambda: len(keeper.texts) == 20)
    (rejected,) = [record for record in keeper.records if isinstance(record, Rejected)]
    assert rejected.payload == BROKEN
    assert "JSON" in rejected.reason


def test_a_restart_loses_nothing_or_reports_the_gap(origin, keeper, start):
    source = start()
    origin.send(numbered(10, 20))
    read_ahead(source, 10)
    source.close()
    if isinstance(origin, LiveOrigin):
        origin.drop()
    origin.send(numbered(20, 30))
    source = keeper.open(origin.spec())
    origin.opened()
    origin.send(numbered(30, 40))
    keeper.pump(source, until=lambda: "post 39" in keeper.texts)
    assert set(keeper.texts) == set(numbered(0, 10) + numbered(10 if origin.keeps_history else 30, 40))
    assert len(keeper.gaps) == (0 if origin.keeps_history else 1)


@pytest.mark.parametrize("fault", ["stall", "drop"])
def test_a_fault_loses_nothing_or_is_reported_and_never_blocks(origin, keeper, start, fault, caplog):
    source = start(silence=2)
    getattr(origin, fault)()
    origin.send(numbered(10, 20))
    began = time.monotonic()
    for _ in range(3):
        keeper.commit(source, source.read(100, 0.05))
    assert time.monotonic() - began < 6
    origin.recover()
    origin.send(numbered(20, 30))
    keeper.pump(source, until=lambda: "post 29" in keeper.texts)
    lost = set(numbered(0, 30)) - set(keeper.texts)
    assert lost <= set([] if origin.keeps_history else numbered(10, 20))
    assert bool(keeper.gaps) != origin.keeps_history
    assert not any(isinstance(record, Rejected) for record in keeper.records)
    assert TOKEN not in repr([source.name, keeper.positions, keeper.records, caplog.text])


def test_closing_a_stalled_source_is_prompt(origin, start):
    source = start()
    origin.stall()
    began = time.monotonic()
    source.close()
    assert time.monotonic() - began < 8

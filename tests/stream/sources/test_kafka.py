import socket
import time

import pytest

from support.gateway import Gateway
from support.kafka import MockCluster
from support.sources import numbered, plain, texts_of, trying
from tagtide.model.errors import TagtideError
from tagtide.model.records import Rejected
from tagtide.stream.sources.offsets import Offset, resume

QUICK = {"metadata_max_age_ms": 200}
UNKNOWN_TOPIC, TOPIC_DENIED, GROUP_DENIED = 3, 29, 30
FIND_COORDINATOR = 10


def test_until_end_stops_at_the_offsets_found_at_the_start(kafka, keeper):
    topic = kafka.create_topic()
    kafka.produce(topic, plain(numbered(0, 250)))
    source = keeper.open(kafka.url(topic), until_end=True)
    kafka.produce(topic, plain(numbered(250, 300)))
    readings = []
    for _ in trying(lambda: readings and readings[-1] is None):
        readings.append(source.read(100, 5))
        assert readings[-1] is None or keeper.commit(source, readings[-1])
    assert sorted(keeper.texts) == sorted(numbered(0, 250))
    assert (readings[0].progress, readings[0].lag) == (0.4, 150)
    assert (readings[-2].progress, readings[-2].lag) == (1, 0)

    keeper.finish(keeper.open(kafka.url(topic), until_end=True))
    assert sorted(keeper.texts) == sorted(numbered(0, 300))


def test_an_empty_topic_ends_at_once(kafka, keeper):
    keeper.finish(keeper.open(kafka.url(kafka.create_topic()), until_end=True))
    assert keeper.records == []


def test_offsets_reach_kafka_for_lag_tools_but_the_store_decides(kafka, keeper):
    topic = kafka.create_topic()
    kafka.produce(topic, plain(numbered(0, 40)))
    source = keeper.open(kafka.url(topic))
    group = f"tagtide-{id(keeper):x}"
    keeper.pump(source, until=lambda: kafka.committed(topic, group) == 40)
    source.close()

    keeper.positions.clear()
    keeper.finish(keeper.open(kafka.url(topic), until_end=True))
    assert len(keeper.texts) == 80


def test_starting_from_latest_applies_only_where_the_store_has_no_position(kafka, keeper):
    topic = kafka.create_topic()
    url = kafka.url(topic, auto_offset_reset="latest")
    kafka.produce(topic, plain(numbered(0, 10)))
    keeper.finish(keeper.open(url, until_end=True))
    kafka.produce(topic, plain(numbered(10, 20)))
    keeper.finish(keeper.open(url, until_end=True))
    assert sorted(keeper.texts) == numbered(10, 20)


def test_every_codec_is_read(kafka, keeper):
    topic = kafka.create_topic(partitions=1)
    for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        kafka.produce(topic, plain(numbered(number * 50, number * 50 + 50)), compression=codec)
    keeper.finish(keeper.open(kafka.url(topic), until_end=True))
    assert keeper.texts == numbered(0, 200)


def test_a_tombstone_is_rejected_with_its_position(kafka, keeper):
    topic = kafka.create_topic(partitions=1)
    kafka.produce(topic, [*plain(["post 1"]), None, *plain(["post 2"])])
    keeper.finish(keeper.open(kafka.url(topic), until_end=True))
    (rejected,) = [record for record in keeper.records if isinstance(record, Rejected)]
    assert rejected.position == f"{topic}/0@1"
    assert "tombstone" in rejected.reason
    assert keeper.texts == ["post 1", "post 2"]


def test_a_position_that_retention_passed_is_a_gap_with_its_size(broker, keeper):
    topic = broker.create_topic(partitions=1)
    broker.produce(topic, plain(numbered(0, 10)))
    keeper.finish(keeper.open(broker.url(topic), until_end=True))
    broker.produce(topic, plain(numbered(10, 50)))
    broker.expire(topic, 0, before=35)
    for _ in range(2):
        keeper.finish(keeper.open(broker.url(topic), until_end=True))
    assert [(gap.position, gap.size) for gap in keeper.gaps] == [(f"{topic}/0@10", 25)]
    assert keeper.texts == numbered(0, 10) + numbered(35, 50)


def test_retention_that_overtakes_a_running_reader_is_a_gap(broker, keeper):
    topic = broker.create_topic(partitions=1)
    source = keeper.open(broker.url(topic))
    keeper.pump(source, until=lambda: keeper.positions)
    time.sleep(0.5)  # for the fetch under way to come back empty
    broker.produce(topic, plain(numbered(0, 50)))
    broker.expire(topic, 0, before=20)
    keeper.pump(source, until=lambda: "post 49" in keeper.texts)
    assert [gap.size for gap in keeper.gaps] == [20]
    assert keeper.texts == numbered(20, 50)


@pytest.mark.parametrize("group", [False, True])
def test_a_recreated_topic_is_read_from_its_start_new_partitions_too(broker, keeper, group, caplog):
    topic = broker.create_topic(partitions=1)
    broker.produce(topic, plain(numbered(0, 30)))
    source = keeper.open(
        broker.url(topic, session_timeout_ms=2000, heartbeat_interval_ms=200, **QUICK), shared=group
    )
    keeper.pump(source, until=lambda: len(keeper.texts) == 30)
    broker.delete_topic(topic)
    keeper.pump(source, until=lambda: "the topic is gone" in caplog.text)
    broker.create_topic(topic, partitions=3)
    broker.produce(topic, plain(numbered(30, 60)))
    keeper.pump(source, until=lambda: len(keeper.texts) == 60)
    assert sorted(keeper.texts) == sorted(numbered(0, 60))
    assert ["recreated" in gap.reason for gap in keeper.gaps] == [True]


@pytest.mark.parametrize("running", [False, True])
def test_a_recreated_topic_that_is_already_longer_is_known_by_its_id(broker, keeper, running):
    topic = broker.create_topic(partitions=1)
    broker.produce(topic, plain(numbered(0, 10)))
    with Gateway(broker) as gateway:
        source = keeper.open(gateway.url(topic))
        keeper.pump(source, until=lambda: len(keeper.texts) == 10)
        gateway.freeze()
        broker.delete_topic(topic)
        broker.create_topic(topic, partitions=1)
        broker.produce(topic, plain(numbered(10, 50)))
        gateway.thaw()
        source = source if running else keeper.open(gateway.url(topic))
        keeper.pump(source, until=lambda: set(keeper.texts) == set(numbered(0, 50)))
    assert ["recreated" in gap.reason for gap in keeper.gaps] == [True]


def test_the_same_topic_on_another_cluster_is_read_from_its_start(broker, keeper):
    with MockCluster() as other:
        for cluster, texts in [(broker, numbered(0, 5)), (other, numbered(5, 20))]:
            cluster.produce(cluster.create_topic("posts", partitions=1), plain(texts))
            keeper.finish(keeper.open(cluster.url("posts"), until_end=True))
    assert keeper.texts == numbered(0, 20)


@pytest.mark.parametrize("offset", [Offset(5), Offset(5, "c"), Offset(5, "c", "t"), Offset(5, "", "t")])
def test_an_offset_survives_the_store_and_a_broker_upgrade(offset):
    assert Offset.parse(str(offset)) == offset
    assert resume("posts/0", offset, Offset(0, "c", "t"), 9) == (5, None)


def test_an_outage_is_waited_out_and_logged_once(broker, keeper, caplog):
    topic = broker.create_topic()
    source = keeper.open(broker.url(topic, **QUICK))
    keeper.pump(source, until=lambda: keeper.positions)
    broker.stop()
    source.rewind()
    keeper.pump(source, until=lambda: "is unavailable" in caplog.text)
    broker.start()
    broker.produce(topic, plain(numbered(0, 20)))
    keeper.pump(source, until=lambda: len(keeper.texts) == 20 and "is back" in caplog.text)
    assert [record.name for record in caplog.records] == ["tagtide", "tagtide"]


def test_an_unreachable_broker_is_one_line(keeper):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"kafka://127.0.0.1:{unused.getsockname()[1]}/posts"
        with pytest.raises(TagtideError, match=rf"^cannot reach {url} \(.*REFUSED.*\): check the address.*$"):
            keeper.open(url + "?bootstrap_timeout_ms=1000")


def test_a_broker_that_advertises_a_wrong_address_is_named(broker, keeper):
    topic = broker.create_topic()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        broker.advertise(unused.getsockname()[1])
        with pytest.raises(TagtideError, match=rf"127.0.0.1:{unused.getsockname()[1]}.*advertised.listeners"):
            keeper.open(broker.url(topic, bootstrap_timeout_ms=1500))


@pytest.mark.parametrize(
    ("code", "message"), [(UNKNOWN_TOPIC, "has no topic"), (TOPIC_DENIED, "may not use")]
)
def test_a_topic_that_cannot_be_read_is_one_line(broker, keeper, code, message):
    broker.fail_topic("posts", code)
    with pytest.raises(TagtideError, match=message):
        keeper.open(broker.url("posts"))


def test_reading_does_not_create_a_topic(kafka, keeper):
    with pytest.raises(TagtideError, match="has no topic never-made"):
        keeper.open(kafka.url("never-made"))


def test_a_denied_group_names_the_setting(broker, keeper):
    source = keeper.open(broker.url(broker.create_topic()))
    broker.fail_requests(FIND_COORDINATOR, GROUP_DENIED, times=5)
    with pytest.raises(TagtideError, match="group_id"):
        keeper.pump(source, until=lambda: False)


def test_a_lasting_fault_comes_after_the_records_before_it(broker, keeper):
    topic = broker.create_topic(partitions=1)
    broker.produce(topic, plain(numbered(0, 10)))
    broker.produce(topic, plain(numbered(10, 20)))
    with Gateway(broker) as gateway:
        gateway.corrupt = b"post 15"
        source = keeper.open(gateway.url(topic))
        assert texts_of(source.read(100, 30).records) == numbered(0, 10)
        with pytest.raises(TagtideError, match="failed crc check"):
            source.read(100, 30)

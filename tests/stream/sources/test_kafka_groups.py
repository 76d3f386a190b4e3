"""Several workers on one topic and one store."""

import pytest

from support.gateway import Gateway
from support.kafka import QUICK_GROUP, calm_joins
from support.sources import numbered, plain, texts_of, trying

QUERY = "&".join(f"{name}={value}" for name, value in QUICK_GROUP.items())


@pytest.fixture(autouse=True)
def _calm_joins():
    with calm_joins():
        yield


def test_workers_share_the_partitions_and_take_over_from_one_that_leaves(kafka, keeper):
    topic = kafka.create_topic()
    workers = [keeper.open(kafka.url(topic, **QUICK_GROUP), shared=True) for _ in range(2)]
    sent, shares = 0, [set(), set()]
    for _ in trying(lambda: [len(share) for share in shares] == [2, 2]):
        kafka.produce(topic, plain(numbered(sent, sent := sent + 4)))
        shares[:] = set(), set()
        for _ in trying(lambda sent=sent: len(keeper.texts) == sent):
            for worker, share in zip(workers, shares, strict=True):
                if keeper.commit(worker, reading := worker.read(100, 0.3)):
                    share.update(record.position.partition("@")[0] for record in reading.records)
    workers[0].close()
    kafka.produce(topic, plain(numbered(sent, sent + 40)))
    keeper.pump(workers[1], until=lambda: len(keeper.texts) >= sent + 40)
    assert sorted(keeper.texts) == sorted(numbered(0, sent + 40))


def test_a_worker_that_wakes_after_losing_its_partitions_commits_nothing_twice(broker, keeper):
    topic = broker.create_topic()
    broker.produce(topic, plain(numbered(0, 100)))
    with Gateway(broker) as gateway:
        sleeper = keeper.open(gateway.url(topic, QUERY), shared=True)
        keeper.pump(sleeper, limit=10, until=lambda: keeper.texts)
        stale = sleeper.read(20, 5)
        assert texts_of(stale.records)
        gateway.freeze()

        heir = keeper.open(broker.url(topic, **QUICK_GROUP), shared=True)
        keeper.pump(heir, until=lambda: len(keeper.texts) == 100)
        gateway.thaw()
        assert not keeper.commit(sleeper, stale)

        broker.produce(topic, plain(numbered(100, 200)))
        keeper.pump(sleeper, heir, until=lambda: len(keeper.texts) >= 200)
        heir.close()
        broker.produce(topic, plain(numbered(200, 240)))
        keeper.pump(sleeper, until=lambda: len(keeper.texts) >= 240)
        sleeper.close()
    assert sorted(keeper.texts) == sorted(numbered(0, 240))
    assert keeper.gaps == []


def test_until_end_waits_for_the_partitions_of_a_worker_that_died(broker, keeper):
    topic = broker.create_topic()
    with Gateway(broker) as gateway:
        doomed = keeper.open(gateway.url(topic, QUERY), shared=True)
        keeper.pump(doomed, until=lambda: keeper.positions)
        broker.produce(topic, plain(numbered(0, 100)))
        survivor = keeper.open(broker.url(topic, **QUICK_GROUP), shared=True, until_end=True)
        for _ in trying(lambda: len(keeper.texts) >= 50):
            doomed.read(1, 0.3)  # never committed
            keeper.commit(survivor, survivor.read(100, 0.3))
        gateway.freeze()
        keeper.finish(survivor)
    assert sorted(keeper.texts) == sorted(numbered(0, 100))


def test_a_named_group_is_joined_even_with_a_store_of_one_writer(kafka, keeper, caplog):
    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, plain(numbered(0, 10)))
    source = keeper.open(kafka.url(topic, group_id=topic), until_end=True)
    keeper.finish(source)
    source.close()
    assert f"partitions [0, 1] in group {topic}" in caplog.text
    assert kafka.committed(topic, topic) == 10

"""Times the daemon from Kafka to Kafka, with SQLite and refreshes, beside a bare kafka-python loop.

    TAGTIDE_DATA=... python benchmarks/streaming.py [--posts N] [--seconds N]

Rates run from the first message consumed to the last one acknowledged. Latency is then measured on the same
store at half the daemon's rate, from a post's hand-over to the producer until its record is consumed from
the output. The broker is librdkafka's mock, and it and the load share the machine with the daemon.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import confluent_kafka
import numpy as np
from timing import TAGTIDE, Family, describe_machine, process, verdict

import tagtide
from support.kafka import Cluster, open_cluster
from support.recount import query
from support.workers import post_lines, until

PARTITIONS = 48  # the mock keeps about 5 MB in each
REFRESH_SECONDS = 10
TWITTER_RATE = 5800
LINGER_MS = 100
"""The mock answers a fetch with one of the producer's batches a partition, where a broker sends them all.
Batches of one or two posts would cap any consumer's rate. This wait counts as part of the latency."""

BARE_LOOP = """
import json, sys, time
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
servers, source, target, partitions, count = *sys.argv[1:4], *map(int, sys.argv[4:])
common = {"bootstrap_servers": servers, "api_version": (2, 3)}
consumer = KafkaConsumer(auto_offset_reset="earliest", max_poll_records=5000, **common)
consumer.assign([TopicPartition(source, number) for number in range(partitions)])
producer = KafkaProducer(linger_ms=20, batch_size=131072, acks="all", **common)
producer.partitions_for(target)
started, left = time.monotonic(), count
while left and time.monotonic() < started + 600:
    for messages in consumer.poll(200).values():
        for message in messages:
            producer.send(target, message.value, json.loads(message.value)["id"].encode())
        left -= len(messages)
producer.flush()
print((count - left) / (time.monotonic() - started))
"""


def bare_rate(kafka: Cluster, topic: str, count: int) -> float:
    arguments = [kafka.servers, topic, kafka.create_topic(), PARTITIONS, count]
    return float(subprocess.check_output([sys.executable, "-c", BARE_LOOP, *map(str, arguments)]))


def daemon_rate(tide: tagtide.Tagtide, count: int) -> float:
    started = time.monotonic()
    done = "SELECT posts + duplicates, (SELECT count(*) FROM outbox) FROM head"
    until(lambda: time.sleep(0.1) or query(tide.store, done) == [(count, 0)], patience=1200)
    return count / (time.monotonic() - started)


def latencies(
    kafka: Cluster, source: str, out: str, lines: list[bytes], rate: float, seconds: float
) -> list[float]:
    config = {"bootstrap.servers": kafka.servers, "enable.metrics.push": False, "log_level": 0}
    producer = confluent_kafka.Producer(config | {"linger.ms": LINGER_MS})
    consumer = confluent_kafka.Consumer(config | {"group.id": "latency", "fetch.wait.max.ms": 20})
    ends = [confluent_kafka.TopicPartition(out, n) for n in consumer.list_topics(out).topics[out].partitions]
    consumer.assign(
        [confluent_kafka.TopicPartition(out, p.partition, consumer.get_watermark_offsets(p)[1]) for p in ends]
    )
    total = int(rate * seconds)
    posts = (json.loads(lines[number % len(lines)]) for number in range(total))
    values = [
        json.dumps({"id": f"late{n}", "text": f"{post['text']} w{n % 997}"}) for n, post in enumerate(posts)
    ]
    sent: list[float] = []
    waits: list[float] = []
    started = time.monotonic()
    while len(waits) < total and time.monotonic() < started + seconds + 120:
        for number in range(len(sent), min(int((time.monotonic() - started) * rate), total)):
            producer.produce(source, values[number], partition=number % PARTITIONS)
            sent.append(time.monotonic())
        producer.poll(0)
        messages = consumer.consume(5000, 0.02)
        now = time.monotonic()
        waits += [now - sent[int(message.key().split(b":")[1][4:])] for message in messages]
    consumer.close()
    return waits + [float("inf")] * (total - len(waits))


def first_neighbours(kafka: Cluster, source: str, tide: tagtide.Tagtide, lines: list[bytes]) -> float:
    """From ten uses that come just after a refresh has been published."""
    texts = [json.loads(line)["text"] for line in lines[:11]]
    kafka.produce(source, [json.dumps({"text": f"{texts.pop()} again"}).encode()])
    until(lambda: tide.status().model_batches_behind == 0)
    kafka.produce(source, [json.dumps({"text": f"{text} #BrandNewTag"}).encode() for text in texts])
    started = time.monotonic()

    def has_neighbours() -> bool:
        with suppress(tagtide.NoNeighbors):
            return bool(tide.neighbors("brandnewtag"))
        time.sleep(0.2)
        return False

    until(has_neighbours)
    return time.monotonic() - started


def measure(lines: list[bytes], seconds: float = 30) -> None:
    """With 0 `seconds`, only the rates."""
    with tempfile.TemporaryDirectory() as folder, open_cluster() as kafka:
        source, out = kafka.create_topic(partitions=PARTITIONS), kafka.create_topic()
        kafka.produce(source, lines)
        bare = bare_rate(kafka, source, len(lines))
        options = [
            "--out",
            kafka.url(out),
            "--db",
            f"{folder}/store.db",
            "--refresh-every",
            f"{REFRESH_SECONDS}s",
        ]
        command = [*TAGTIDE, "run", kafka.url(source), *options]
        with (
            tagtide.open(f"{folder}/store.db") as tide,
            subprocess.Popen(command, stderr=subprocess.PIPE) as daemon,
        ):
            try:
                daemon.stderr.readline()  # it has connected
                rate = daemon_rate(tide, len(lines))
                print(f"{len(lines):,} posts: tagtide {rate:,.0f} a second, the bare loop {bare:,.0f}")
                print(f"  the daemon: {Family(daemon.pid).look().cost(len(lines) / rate)}", flush=True)
                if not seconds:
                    return
                verdict("beside the bare loop", f"{rate / bare:.2f} of its rate", "1/3", 3 * rate >= bare)
                verdict(
                    "beside Twitter's average", f"{rate / TWITTER_RATE:.2f} times", "1", rate >= TWITTER_RATE
                )

                version = tide.status().model_version
                middle, high = np.quantile(
                    latencies(kafka, source, out, lines, rate / 2, seconds), [0.5, 0.99]
                )
                refreshes = tide.status().model_version - version
                figure = f"median {middle:.2f} s, 99% within {high:.2f} s, over {refreshes} refreshes"
                verdict(f"latency at {rate / 2:,.0f} a second", figure, "1 s", high <= 1)

                wait, allowed = first_neighbours(kafka, source, tide, lines), REFRESH_SECONDS + 5
                verdict("a new hashtag's first neighbours", f"{wait:.1f} s", f"{allowed} s", wait <= allowed)
            finally:
                daemon.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=351_510)
    parser.add_argument("--seconds", type=float, default=30, help="how long latency is measured")
    given = parser.parse_args()
    describe_machine()
    process([*TAGTIDE, "demo"])  # compiles the kernels
    measure(post_lines(given.posts), given.seconds)

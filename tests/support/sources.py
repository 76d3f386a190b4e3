"""The store's side of the source contract, in memory: it takes a reading only by compare-and-set."""

import json
import time

from tagtide.model.records import Gap, Post
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.sources.registry import open_source

PATIENCE = 20
TOKEN = "s3cr3t-t0ken"


class Keeper:
    def __init__(self):
        self.positions = {}
        self.records = []
        self._sources = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for source in self._sources:
            source.close()

    def open(self, spec, *, until_end=False, shared=False, token=TOKEN, **options):
        source = open_source(
            [spec],
            self.positions.get,
            ReadOptions(**options),
            until_end=until_end,
            token=token,
            store_id=f"{id(self):x}",
            shared=shared,
        )
        self._sources.append(source)
        return source

    def commit(self, source, reading):
        """False if the store has moved on, in which case the source is rewound."""
        if any(self.positions.get(move.partition) != move.before for move in reading.moves):
            source.rewind()
            return False
        self.positions.update({move.partition: move.after for move in reading.moves})
        self.records += reading.records
        source.acknowledge(reading.moves)
        return True

    def pump(self, *sources, until, limit=100):
        for _ in trying(until):
            for source in sources:
                self.commit(source, source.read(limit, 0.05))

    def finish(self, source, limit=100):
        for _ in trying(lambda: False):
            if (reading := source.read(limit, 0.05)) is None:
                return
            self.commit(source, reading)

    @property
    def texts(self):
        return texts_of(self.records)

    @property
    def gaps(self):
        return [record for record in self.records if isinstance(record, Gap)]


def texts_of(records):
    return [record.text for record in records if isinstance(record, Post)]


def trying(is_done):
    """Runs a loop's body until the condition holds, and fails the test if it never does."""
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline, "the condition never came true"
        yield


def wait_until(is_done):
    for _ in trying(is_done):
        time.sleep(0.01)


def numbered(start, stop):
    return [f"post {number}" for number in range(start, stop)]


def plain(texts):
    return [json.dumps({"id": text.split()[-1], "text": text}).encode() for text in texts]

"""Reading messages and files as the pipeline does, without a store."""

import json

from tagtide.model.records import Post, Rejected, Repost
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.formats.parser import Parser
from tagtide.stream.sources.files import FileSource


class Positions(dict):
    """Takes moves by compare-and-set, as the store does."""

    def commit(self, source, reading):
        for move in reading.moves:
            assert self.get(move.partition) == move.before
            self[move.partition] = move.after
        source.acknowledge(reading.moves)
        return reading.records


def parse(message, **options):
    payload = message if message is None or isinstance(message, bytes) else json.dumps(message).encode()
    return Parser(ReadOptions(**options)).parse(payload, "here")


def only(records):
    (record,) = records
    return record


def stream(*paths, positions=None, limit=1000, **options):
    """Yields the records of a replay, so that those before a fault can be kept."""
    positions = Positions() if positions is None else positions
    source = FileSource(paths, positions.get, ReadOptions(**options))
    try:
        while (reading := source.read(limit, 0)) is not None:
            assert len(reading.records) <= limit
            yield from positions.commit(source, reading)
    finally:
        source.close()


def replay(*paths, **settings):
    return list(stream(*paths, **settings))


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def json_lines(numbers):
    return "".join(
        json.dumps({"id": str(number), "text": f"post {number} #tag"}) + "\n" for number in numbers
    )


def posts(records):
    originals = (record.original if isinstance(record, Repost) else record for record in records)
    return [record for record in originals if isinstance(record, Post)]


def ids(records):
    return [None if isinstance(record, Rejected) else record.id for record in records]


def texts(records):
    return [None if isinstance(record, Rejected) else record.text for record in records]


def hashtags(records):
    """The normalised hashtags of each post."""
    found = posts(records)
    return (
        Tokenizer().tokenize([post.text for post in found], [post.tags for post in found]).hashtags().lists()
    )

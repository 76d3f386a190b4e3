import pytest

from tagtide.stream.sources.positions import in_words


@pytest.mark.parametrize(
    ("partition", "position", "words"),
    [
        ("file:/a b.csv", '{"options":1,"inode":2}', ("/a b.csv", "unfinished")),
        ("pipe", "run:1200", ("pipe", "1,200 records in the last run")),
        ("bluesky", "1709285400000000 7", ("bluesky", "heard to 2024-03-01 09:30:00 UTC")),
        ("x", "0 1", ("x", "nothing heard yet")),
        ("forward kafka://host/b kafka:a/0", "5", ("kafka:a/0, forwarded to kafka://host/b", "offset 5")),
    ],
)
def test_a_position_in_words(partition, position, words):
    assert in_words(partition, position) == words

"""The benchmark sets, each pinned to a commit and to a checksum of its converted records."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePosixPath

from ...model.errors import TagtideError
from . import converters
from .converters import Row


@dataclass(frozen=True)
class Dataset:
    name: str
    kind: str
    """`posts` or `labelled`: its subfolder of the data folder."""
    records: int
    description: str
    credit: str
    repository: str
    commit: str
    paths: tuple[str, ...]
    """In the repository. With a `*` in them, the whole commit is fetched."""
    convert: Callable[[PurePosixPath, bytes], Iterator[Row]]
    checksum: str
    checked_length: int | None = None
    """The checksum covers so many characters of each text."""
    unique_ids: bool = False
    """Keep only the first record of each id."""

    def path(self, folder: Path) -> Path:
        return folder / self.kind / f"{self.name}.jsonl.gz"

    def checksum_of(self, rows: Iterable[Row]) -> str:
        """SHA-256 of the ids, labels and texts. Order, spacing and compression make no difference."""
        lines = sorted(
            json.dumps([row["id"], row.get("label"), " ".join(row["text"].split())[: self.checked_length]])
            for row in rows
        )
        return sha256("\n".join(lines).encode()).hexdigest()


DATASETS = (
    Dataset(
        "congress", "posts", 351_510,
        "Tweets with hashtags by members of the US Congress, 2009-2022",
        "no labels",
        "aferrero23/twitter-category-nlp", "baa58cb8acfba53cb64d42ef08cde17aaccf6795",
        ("data/*.csv",), converters.congress,
        "4032f06430ff67c755ff8a123496cc754f54c09db6fee1a25af29b9e099761ba",
        unique_ids=True,
    ),
    Dataset(
        "seven_topics", "posts", 60_558,
        "One week of tweets from 2021, with many hashtags and much spam",
        "labelled by the hashtag that was searched for",
        "dai-anna/Duke-NLP-FinalProject", "9302e0d2ffbca08faf750ea71f40c1e306f43f9c",
        ("data/api_*.parquet",), converters.seven_topics,
        "96dad239d464abb5dfae6e70c307708efce37f2e674d705833f2828bc2d3e1ea",
        unique_ids=True,
    ),
    Dataset(
        "crisislex_t26", "posts", 27_933,
        "Tweets from 26 crises of 2012-2013, in several languages",
        "CrisisLex (MIT); Olteanu et al. 2015",
        "sajao/CrisisLex", "d67cddd51131dbb28842209014f67cffe359ff42",
        ("data/CrisisLexT26/*/*-tweets_labeled.csv",), converters.crisislex,
        "8c2b10394ee5c151d8c4d8e228354c27c0251d04d819856ee1fc64c1c64c3af0",
    ),
    Dataset(
        "trec", "labelled", 5_952,
        "Questions in 6 classes",
        "Li and Roth 2002",
        "harvardnlp/sent-conv-torch", "d61ded09c99c0199d8c5bca946cd65864de2b296",
        ("data/raw/TREC.train", "data/raw/TREC.test"), converters.trec,
        "27f41880090c0e3186946afb94dbba904d8729aa6139c6adc2f76864b2573135",
    ),
    Dataset(
        "news_titles", "labelled", 7_600,
        "AG News titles in 4 classes",
        "Gulli; Zhang et al. 2015; for non-commercial use",
        "mhjabreel/CharCnn_Keras", "555590db4219b1243abb1918effd6a7425a2d75f",
        ("data/ag_news_csv/test.csv",), converters.news_titles,
        "a22f40b7424ff005da7c7b9babdcb96968b55c5c9524d2aabd6ddbaa4a6682b9",
    ),
    Dataset(
        "wiki_first", "labelled", 10_000,
        "First sentences of DBpedia abstracts in 14 classes",
        "DBpedia (CC BY-SA); Zhang et al. 2015",
        "J-zin/DHIM", "477e226cdc5a2c83a6114e46187da1091bd6a345",
        ("data/dbpedia/test.csv", "data/dbpedia/val.csv"), converters.wiki_first,
        "42fad6be959e58ca14060a17415c79c99e071e906e7f81651474566726d129cc",
        checked_length=8,  # copies differ in where they end the first sentence
    ),
    Dataset(
        "tweet_topics", "labelled", 6_443,
        "TweetTopic: tweets in 6 classes",
        "crowd annotators; Antypas et al. 2022",
        "htutmyatoo/tweet-topic-classification-experiments", "eb84ca652c91478f400ee367743899887fcbdca2",
        ("data/tweets.json",), converters.tweet_topics,
        "5b46410df373576a0b04dcbdc72b44d7185ad922036f0461c73f9aae6e5ea517",
    ),
)  # fmt: skip


def dataset_named(name: str) -> Dataset:
    for dataset in DATASETS:
        if dataset.name == name:
            return dataset
    raise TagtideError(f"There is no dataset {name!r}; choose from {', '.join(d.name for d in DATASETS)}.")

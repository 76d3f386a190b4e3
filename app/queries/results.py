"""What the queries return. A hashtag is its normalised name without `#`, and times are UTC."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Step = Literal["hour", "day", "week", "month", "year"]


@dataclass(frozen=True, slots=True)
class ExplainedNeighbor:
    hashtag: str
    score: float
    posts: int
    posts_together: int
    """The posts that have both hashtags."""
    shared_words: list[str]
    """Words that mark out the posts of both, most telling first."""


@dataclass(frozen=True, slots=True)
class RelatedWord:
    word: str
    score: float
    posts: int
    """How many of the posts that were read have the word."""


@dataclass(frozen=True, slots=True)
class WordPair:
    word: str
    stem: str
    sppmi: float
    count: int


@dataclass(frozen=True, slots=True)
class HashtagCount:
    hashtag: str
    posts: int


@dataclass(frozen=True, slots=True)
class HashtagMatch:
    hashtag: str
    score: float
    posts: int


@dataclass(frozen=True, slots=True)
class FoundPost:
    id: str
    platform: str
    created_at: datetime
    author: str | None
    text: str
    hashtags: list[str]
    score: float


@dataclass(frozen=True, slots=True)
class Campaign:
    """Signs that a hashtag is pushed rather than used: few authors, few texts, always the same company."""

    posts: int
    """The posts that were read: all of them, or an even sample of a large hashtag's."""
    authors: int | None
    """None where no post names its author."""
    texts: int
    tag_set_share: float
    """The share of the posts that carry the commonest set of two or more hashtags."""


@dataclass(frozen=True, slots=True)
class Overview:
    hashtag: str
    spelling: str
    """How it is most often typed."""
    posts: int
    reposts: int
    first_seen: datetime | None
    last_seen: datetime | None
    campaign: Campaign
    used_with: list[HashtagCount]
    merged: list[str]
    """The confirmed variants that are counted in."""
    muted: bool


@dataclass(frozen=True, slots=True)
class VolumePoint:
    start: datetime
    posts: int
    reposts: int
    share: float
    """Of all posts and reposts in the same step."""


@dataclass(frozen=True, slots=True)
class Volume:
    hashtag: str | None
    """None for the whole stream."""
    step: Step
    points: list[VolumePoint]
    """One for every step, the empty ones too."""


@dataclass(frozen=True, slots=True)
class TrackedHashtag:
    hashtag: str
    seed: bool
    score: float
    posts: int
    extra_posts: int
    """Its posts that no hashtag higher in the list reaches."""
    unwanted_share: float
    campaign: Campaign
    variants: list[str]
    """Other spellings that are in use and have not been merged."""


@dataclass(frozen=True, slots=True)
class Expansion:
    hashtags: list[TrackedHashtag]
    """The seeds, then the hashtags that were found."""
    unwanted: list[str]
    posts: int
    """The posts that the found hashtags have between them."""
    unwanted_share: float
    """Of those posts."""
    rule: str
    """The list as a rule for a filtered stream."""


@dataclass(frozen=True, slots=True)
class Variants:
    """Spellings that look like one hashtag."""

    hashtag: str
    """The commonest."""
    posts: int
    variants: list[HashtagCount]


@dataclass(frozen=True, slots=True)
class Curation:
    merged: dict[str, str]
    """Each confirmed variant, with the hashtag that it counts as."""
    muted: list[str]


@dataclass(frozen=True, slots=True)
class Burst:
    name: str
    """A hashtag or a concept."""
    posts: int
    """Posts and reposts in the window."""
    expected: float
    """What its share of the baseline would have given."""
    score: float
    yearly: bool
    """It burst at this time last year too."""


@dataclass(frozen=True, slots=True)
class Story:
    score: float
    hashtags: list[Burst]
    concepts: list[Burst]
    words: list[str]
    yearly: bool


@dataclass(frozen=True, slots=True)
class Trends:
    since: datetime
    until: datetime
    baseline_since: datetime
    posts: int
    baseline_posts: int
    """0 where nothing is older than the window: then nothing can be called bursting."""
    volume_ratio: float | None
    """The collection's own posts an hour in the window, against the baseline."""
    volume_jump: bool
    stories: list[Story]
    concepts: list[Burst]


@dataclass(frozen=True, slots=True)
class Meaning:
    """A hashtag in one period, from that period's posts alone."""

    period: str
    posts: int
    words: list[str]
    neighbors: list[HashtagMatch]


@dataclass(frozen=True, slots=True)
class Change:
    hashtag: str
    change: float
    """The share of the likeness between the periods that is lost, against what shuffled dates give."""
    z: float
    """The loss in standard deviations of the shuffles."""
    moved: bool
    posts_before: int
    posts_after: int
    words_lost: list[str]
    words_gained: list[str]


@dataclass(frozen=True, slots=True)
class Comparison:
    hashtag: str
    before: Meaning
    after: Meaning
    change: Change | None
    """None where either period has too few posts to tell."""


@dataclass(frozen=True, slots=True)
class Movers:
    before: str
    after: str
    tested: int
    """The hashtags with enough posts in both periods."""
    found: int
    """How many of them moved; `moved` holds those that moved most."""
    moved: list[Change]
    new: list[HashtagCount]


@dataclass(frozen=True, slots=True)
class MapPoint:
    hashtag: str
    x: float
    y: float
    """Both between 0 and 1."""
    posts: int
    topic: int
    """Its place in `HashtagMap.topics`."""


@dataclass(frozen=True, slots=True)
class HashtagMap:
    model_version: int
    points: list[MapPoint]
    """Commonest first."""
    topics: list[list[str]]
    """The leading hashtags of each topic."""

"""A seeded synthetic stream: five topics, an ambiguous word, and a hashtag that changes its meaning."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple


class Topic(NamedTuple):
    hashtags: list[str]
    things: list[str]
    sentences: list[str]


def _topic(hashtags: str, things: str, *sentences: str) -> Topic:
    return Topic(hashtags.split(), things.split(), list(sentences))


TOPICS = {
    "space": _topic(
        "Space NASA Astronomy Telescope SolarSystem Stargazing Planets Orbit Astrophotography RocketLaunch",
        "planet comet crater galaxy moon asteroid satellite nebula eclipse meteor telescope rocket",
        "The probe sent back pictures of a {} and a {} from orbit",
        "Clear sky tonight: I saw the {} rise beside the {}",
        "Astronomers measured a distant {} behind the {}",
        "The mission will study the {} and then fly past a {}",
    ),
    "music": _topic(
        "Music Rock LiveMusic NowPlaying Guitar Concert Vinyl ClassicRock NewAlbum Setlist",
        "guitar drummer singer album chorus ballad piano encore band melody anthem tour lyrics",
        "That {} and that {} made the whole crowd sing",
        "Listening to the {} again, what a {}",
        "Front row at the concert: loud {}, perfect {}",
        "They recorded the {} live, with a new {}",
    ),
    "baking": _topic(
        "Baking Recipe Dessert Homemade Foodie Pastry Sourdough BakeOff Brunch Yum",
        "apple pie cinnamon butter cake bread pear honey almond tart muffin caramel cherry",
        "Fresh from the oven: {} with warm {}",
        "My recipe needs sugar, {} and a little {}",
        "Baked all morning, and the {} tastes great with {}",
        "Slice the {} thinly and serve it with {}",
    ),
    "tech": _topic(
        "Tech Gadgets Software Startup Coding AI Cloud Developer Smartphone Keynote",
        "Apple Microsoft Google laptop smartphone software chip tablet browser Samsung database Intel",
        "Big launch today from {}, and a new update for {}",
        "Developers compare {} with {} after the keynote",
        "Investors expect {} to ship faster than {} this quarter",
        "Our review of {} and {}: battery, screen and price",
    ),
    "football": _topic(
        "Football Matchday PremierLeague Goal Derby CupFinal Kickoff Transfer Fans Offside",
        "striker goalkeeper referee penalty stadium coach midfielder goal league defender captain trophy",
        "What a match: the {} decided it, and the {} won the fans over",
        "Half time, and the team needs a {} more than a {}",
        "Late drama as the {} beat the {} in extra time",
        "The club praised the {} and the {} after the win",
    ),
}

SHIFTING_TAG = "Mercury"
"""The planet in the first part of the stream, and the singer in the second."""

AMBIGUOUS_TEXTS = ("Apple and Microsoft announce a new laptop", "Bake the apple with butter and honey")

_START = datetime(2024, 3, 1, tzinfo=UTC)
_APART = timedelta(minutes=4)
_BURST = range(9_000, 10_000)  # the posts among which one story breaks


def synthetic_posts(numbers: range, shifting_topic: str, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Plain records, in which SHIFTING_TAG belongs to the given topic. Each depends on its number alone."""
    for number in numbers:
        chance = random.Random(f"{seed}/{number}")
        name = chance.choice(list(TOPICS))
        topic = TOPICS[name]
        sentences = [s.format(*chance.sample(topic.things, 2)) for s in chance.sample(topic.sentences, 2)]
        popularity = [1 / rank for rank in range(2, len(topic.hashtags) + 2)]
        tags = chance.choices(topic.hashtags, popularity, k=chance.randint(1, 3))
        if name == shifting_topic and chance.random() < (0.25 if name == "space" else 0.6):
            tags.append(SHIFTING_TAG)
        if name == "football" and number in _BURST:
            tags += chance.sample(["PenaltyShootout", "Champions", "OpenTopBus"], 2)
        yield {
            "id": f"demo-{number}",
            "text": f"{'. '.join(sentences)}. {' '.join('#' + tag for tag in dict.fromkeys(tags))}",
            "created_at": (_START + number * _APART).isoformat(),
            "author": f"account{chance.randrange(400)}",
        }

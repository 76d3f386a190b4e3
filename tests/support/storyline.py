"""Three years of posts in which everything that the queries should find has been planted."""

import random
from datetime import UTC, datetime, timedelta

SUBJECTS = {
    "cars": (
        "tesla model3 ev autopilot charging",
        "battery sedan engine wheel driving highway charger range motor",
    ),
    "coins": ("crypto doge bitcoin hodl", "wallet token trader mining exchange pump ledger airdrop whale"),
    "food": ("baking recipe sourdough", "bread butter oven flour pastries honey cake cherries dough"),
    "space": ("nasa orbit telescope", "planet comet crater galaxy asteroid nebula eclipse probe rocket"),
    "music": ("rock vinyl concert", "guitar drummer singer album chorus ballad piano encore anthem"),
    "sport": ("matchday derby", "striker goalkeeper referee penalty stadium coach league trophy defender"),
    "virus": ("", "virus quarantine fever masks hospital outbreak testing nurses symptoms"),
    "women": ("", "women equality girls rights sisters mothers daughters pioneers suffrage"),
    "past": ("", "photo childhood memories throwback yearbook nostalgia haircut scrapbook polaroid"),
}
EVERYDAY = list(SUBJECTS)[:6]
COMMON = [
    "today",
    "great",
    "people",
    "week",
    "morning",
    "thanks",
    "really",
    "little",
    "friends",
    "town",
    "weekend",
    "story",
]
FIRST_DAY = datetime(2019, 1, 1, tzinfo=UTC)
OUTBREAK = datetime(2020, 3, 8, tzinfo=UTC)


def storyline(seed=0):
    """Plain records. Each also lists its hashtags, under `planted`."""
    chance, records = random.Random(seed), []

    def post(day, subject, hashtags, author=None, words=None):
        words = words or chance.sample(SUBJECTS[subject][1].split(), 4) + chance.sample(COMMON, 2)
        hashtags = list(dict.fromkeys(hashtags))
        records.append(
            {
                "id": str(len(records) + 1),
                "text": " ".join(words + [f"#{hashtag}" for hashtag in hashtags]),
                "created_at": (day + timedelta(minutes=chance.randrange(24 * 60))).isoformat(),
                "author": author or f"account{chance.randrange(500)}",
                "planted": [hashtag.lower() for hashtag in hashtags],
            }
        )

    for day in (FIRST_DAY + timedelta(days=n) for n in range(3 * 365)):
        for subject in chance.choices(EVERYDAY, k=3):
            hashtags = chance.sample(SUBJECTS[subject][0].split(), 2)
            if subject == "sport":  # two names for one thing, which never meet
                hashtags[1] = chance.choice(["soccer", "football"])
            if subject == ("space" if day.year < 2021 else "music") and chance.random() < 0.4:
                hashtags.append("Mercury")
            if subject == "coins" and chance.random() < 0.25:  # spam that rides on a popular hashtag
                hashtags = ["tesla", "tothemoon", *hashtags[: chance.randrange(2)]]
            if subject == "food" and day.year == 2021 and chance.random() < 0.3:
                hashtags.append("airfryer")
            post(day, subject, hashtags)
        if day.day == 1:
            post(day, "food", ["giveaway", "win", "free"], "bot", ["follow", "prize", "winner"])
        if (day.month, day.day) == (3, 8):
            for _ in range(25):
                post(day, "women", ["womensday", *chance.sample(["iwd", "equality"], chance.randrange(2))])
        if day.weekday() == 3 and (day.year, day.month) in ((2021, 5), (2021, 6)):
            for _ in range(20):
                post(day, "past", ["tbt"])
        if OUTBREAK <= day < OUTBREAK + timedelta(days=7):
            for _ in range(20):
                post(day, "virus", chance.choices(["COVID19", "covid_19", "coronavirus"], [3, 1, 3], k=2))
    return records


def count(records, hashtags, since="0", until="9"):
    """The posts with any of the hashtags whose time, as text, is from `since` and before `until`."""
    return sum(
        bool(set(hashtags.split()) & set(r["planted"])) and since <= r["created_at"] < until for r in records
    )

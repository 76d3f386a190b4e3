"""Three analyst's jobs on public data, with default settings. It exits with 1 if any falls short.

    python benchmarks/jobs.py FOLDER

FOLDER keeps the stores, which are replayed from $TAGTIDE_DATA if they are not there.
"""

import os
import re
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

import tagtide

# The measure of crypto spam is a plain pattern on the text, which shares nothing with `expand`.
CRYPTO = re.compile(
    r"crypto|bitcoin|btc|ethereum|\beth\b|doge|shib|floki|\bnft|coin\b|coins\b|token|blockchain|binance|\bbnb|\bbsc"
    r"|defi\b|airdrop|xrp|safemoon|saitama|metaverse|inu\b",
    re.IGNORECASE,
)


def store(folder: Path, name: str) -> Path:
    path = folder / f"{name}.db"
    if not path.exists():
        with tagtide.open(path) as tide:
            tide.replay(*sorted((Path(os.environ["TAGTIDE_DATA"]) / "posts").glob(f"{name}*")))
    return path


def story(congress: Path) -> bool:
    with tagtide.open(congress) as tide:
        top = [
            burst.name for burst in tide.trends(since="2020-03-08", until="2020-03-14").stories[0].hashtags
        ]
    print("top story of 8-14 March 2020:", *top)
    return {"covid19", "coronavirus"} <= set(top) and "internationalwomensday" not in top


def change(congress: Path, shuffles: int = 3) -> bool:
    with tagtide.open(congress) as tide:
        real = tide.movers("2019", "2021")
    listed = [one.hashtag for one in real.moved]
    place = listed.index("juneteenth") + 1 if "juneteenth" in listed else None
    print(f"2019 against 2021: {real.found} of {real.tested} moved; #juneteenth is at place {place}")
    quiet = True
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "shuffled.db"
        with closing(sqlite3.connect(congress)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        for seed in range(shuffles):
            shuffle_dates(copy, seed)
            with tagtide.open(copy) as tide:
                found = tide.movers("2019", "2021")
            print(f"  with the dates shuffled: {found.found} of {found.tested}")
            quiet &= found.found <= 0.01 * found.tested
    return place is not None and quiet


def shuffle_dates(path: Path, seed: int) -> None:
    """Deal the posts' times out again, and recount the volume."""
    with closing(sqlite3.connect(path)) as connection, connection:
        numbers, times = zip(*connection.execute("SELECT number, created_at FROM posts"), strict=True)
        dealt = dict(zip(numbers, np.random.default_rng(seed).permutation(times).tolist(), strict=True))
        connection.executemany(
            "UPDATE posts SET created_at = ? WHERE number = ?", [(t, n) for n, t in dealt.items()]
        )
        links = connection.execute("SELECT hashtag_id, post FROM hashtag_posts")
        volume = Counter((int(dealt[post] // 3600), hashtag) for hashtag, post in links)
        connection.execute("DELETE FROM volume WHERE hashtag_id > 0")
        connection.executemany(
            "INSERT INTO volume VALUES (?, ?, ?, 0)", [(*k, n) for k, n in sorted(volume.items())]
        )


def crypto_share(path: Path, hashtags: list[str]) -> tuple[int, float]:
    marks = ",".join("?" * len(hashtags))
    with closing(sqlite3.connect(path)) as connection:
        found = f"SELECT DISTINCT post_id, text FROM posts_by_hashtag WHERE hashtag IN ({marks})"
        texts = [re.sub(r"https?://\S+", "", text) for _, text in connection.execute(found, hashtags)]
    return len(texts), sum(CRYPTO.search(text) is not None for text in texts) / len(texts)


def tracking_list(seven_topics: Path) -> bool:
    print("#tesla: {:,} posts, {:.1%} crypto".format(*crypto_share(seven_topics, ["tesla"])))
    results = []
    for seeds, unwanted in (
        (["tesla", "model3"], ["crypto", "doge"]),
        (["tesla"], ["crypto"]),
        (["tesla", "model3"], []),
        (["tesla"], []),
    ):
        with tagtide.open(seven_topics) as tide:
            found = [one.hashtag for one in tide.expand(seeds, unwanted=unwanted).hashtags if not one.seed]
        posts, share = crypto_share(seven_topics, found)
        print(f"expand {seeds} not {unwanted}: {len(found)} hashtags, {posts:,} posts, {share:.1%} crypto")
        print(" ", *found)
        results.append(len(found) == 20 and share < 0.1)
    return results[0]  # the others show what fewer hints give


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    congress, seven_topics = store(folder, "congress"), store(folder, "seven_topics")
    sys.exit(not all([story(congress), tracking_list(seven_topics), change(congress)]))

"""Small labelled corpora with planted topics, for the evaluation's tests."""

import json

import numpy as np

from tagtide.batch.corpus import Corpus

TOPICS = {
    "food": "pizza pasta bread cheese tomato onion garlic soup sandwich bakery salad yogurt noodle pancake",
    "health": "hospital vaccine surgeon diabetes asthma clinic pharmacy arthritis dentist insulin nurse flu",
    "music": "guitar piano violin concert orchestra trumpet guitarist saxophone cello pianist opera flute",
}


def planted_records(posts=900, seed=0):
    """Each post has five words of its topic and two of the topic's eight hashtags.

    A hashtag has a word of its own, which its posts also have.
    """
    random = np.random.default_rng(seed)
    records = []
    for number, topic in enumerate(random.choice(list(TOPICS), posts).tolist()):
        tags = random.choice(8, 2, replace=False)
        words = [
            *random.choice(TOPICS[topic].split(), 5, replace=False),
            *(f"about{topic}{tag}" for tag in tags),
        ]
        text = " ".join([*words, *(f"#{topic}{tag}" for tag in tags)])
        records.append({"id": str(number), "text": text, "label": topic})
    return records


def planted(posts=900, seed=0):
    records = planted_records(posts, seed)
    return Corpus.from_texts("planted", [r["text"] for r in records], [r["label"] for r in records])


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path

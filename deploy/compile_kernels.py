"""Fills numba's cache, by learning, refreshing, forgetting and answering on a temporary store."""

import random
import tempfile

import numpy as np

import tagtide
from tagtide.app.synthetic import synthetic_posts
from tagtide.model.knowledge.base import KnowledgeBase

base, chance = KnowledgeBase.builtin(), random.Random(0)
# The synthetic stream alone has too few words for its vectors to be used in ranking.
names = [name for name in base.term_names(np.arange(0, len(base.term_keys), 10)) if name.isalpha()]

with tempfile.TemporaryDirectory() as folder, tagtide.open(f"{folder}/tagtide.db") as tide:
    # The first round fits a model; the later ones rank with its vectors, and start warm from it.
    for start in range(0, 3000, 1000):
        posts = list(synthetic_posts(range(start, start + 1000), "space"))
        tide.learn(post | {"text": " ".join([post["text"], *chance.sample(names, 20)])} for post in posts)
        tide.refresh()
        tide.forget(posts[0]["id"])
    tide.concepts(posts[0]["text"])
    tide.suggest(posts[0]["text"])
    tide.concepts(" ".join(f"word{number}" for number in range(20_000)))  # makes the tokenizer's table grow

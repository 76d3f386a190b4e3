"""Fills numba's cache, by learning, refreshing, forgetting and answering on a temporary store."""

import tempfile

import tagtide
from tagtide.app.synthetic import synthetic_posts

with tempfile.TemporaryDirectory() as folder, tagtide.open(f"{folder}/tagtide.db") as tide:
    # The first round fits a model; the later ones rank with its vectors, and start warm from it.
    for start in range(0, 3000, 1000):
        posts = list(synthetic_posts(range(start, start + 1000), "space"))
        tide.learn(posts)
        tide.refresh()
        tide.forget(posts[0]["id"])
    tide.concepts(posts[0]["text"])
    tide.suggest(posts[0]["text"])

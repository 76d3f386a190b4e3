"""Imported once by the process that workers are forked from, so that each starts with its kernels loaded."""

import gc
import tempfile
import threading
from importlib import import_module

import tagtide
from tagtide.app.synthetic import synthetic_posts
from tagtide.model.embedding.settings import EmbeddingSettings

for _name in (
    "support.kafka",
    "support.staged",
    "tagtide.app.cli.run",
    "tagtide.stream.service",
    "river.drift",
):
    import_module(_name)

with (
    tempfile.TemporaryDirectory() as _folder,
    tagtide.open(f"{_folder}/warm.db", embedding=EmbeddingSettings(dimensions=16, effort=0.05)) as _tide,
):
    for _start in (0, 300):
        _tide.learn(synthetic_posts(range(_start, _start + 300), "space"))
        _tide.refresh()

assert threading.active_count() == 1, "a thread would not survive the fork"
gc.freeze()

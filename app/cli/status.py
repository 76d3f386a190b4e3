"""`status`."""

import dataclasses
from datetime import datetime
from typing import Any

from ..facade import Tagtide
from .display import print_json, print_table
from .options import DEFAULT_STORE, Db, Json


def status(json: Json = False, db: Db = DEFAULT_STORE) -> None:
    """Show what the store holds, and how current its model is."""
    with Tagtide(db, create=False) as tide:
        found = tide.status()
    if json:
        print_json(found)
        return
    facts = dataclasses.asdict(found)
    model, positions = facts.pop("model"), facts.pop("positions")
    rows = [(name.replace("_", " "), _shown(value)) for name, value in facts.items()]
    print_table([], rows + _model_rows(model))
    if positions:
        from ...stream.sources.positions import in_words

        print()
        print_table(["source", "position"], (in_words(*entry) for entry in positions.items()))


def _shown(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return "never" if value is None else value


def _model_rows(model: dict[str, Any]) -> list[tuple[str, str]]:
    if not model:
        return []
    start = "from the version before" if model["warm"] else "from scratch"
    return [
        ("model size", f"{model['hashtags']:,} hashtags, {model['words']:,} words, {model['posts']:,} posts"),
        ("last refresh", f"{model['seconds']:.1f} s, {start}"),
    ]

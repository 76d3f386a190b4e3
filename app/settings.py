"""The settings of a store's model: what the user gives, over those of its latest version."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from ..model.embedding.settings import RELATIONS, EmbeddingSettings
from ..model.errors import TagtideError
from ..state.status import model_settings
from ..state.store import Store

Chosen = EmbeddingSettings | Mapping[str, Any] | None
"""Every setting, some of them by name, or none."""


def given_settings(chosen: Chosen) -> dict[str, Any]:
    """By name. Raises for a value that no store could make right, so that none is made in vain."""
    if isinstance(chosen, EmbeddingSettings):
        return asdict(chosen)
    given = dict(chosen or {})
    if unknown := given.keys() - {field.name for field in fields(EmbeddingSettings)}:
        raise TagtideError(f"there is no embedding setting {min(unknown)!r}")
    if "without" in given:
        given["without"] = tuple(filter(None, given["without"]))
    fitting = (name for name, known in RELATIONS.items() if set(given.get("without", ())) <= set(known))
    EmbeddingSettings(**{"objective": next(fitting, "default"), **given})
    return given


def settings_for(store: Store, given: Mapping[str, Any]) -> tuple[EmbeddingSettings, list[str]]:
    """The settings to refresh under, and in words how they differ from the stored model's."""
    with store.connect() as connection:
        stored = model_settings(connection)
    settings = replace(stored or EmbeddingSettings(), **given)
    before, after = asdict(stored or settings), asdict(settings)
    return settings, [
        f"{name.replace('_', '-')} {_shown(after[name])} (was {_shown(before[name])})"
        for name in after
        if after[name] != before[name]
    ]


def _shown(value: Any) -> str:
    return (",".join(value) or "none") if isinstance(value, tuple) else str(value)

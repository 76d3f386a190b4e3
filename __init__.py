"""tagtide reads a stream of short posts and always knows what each hashtag means now.

`tagtide.open(db)` returns the one object that learns and answers. Names are imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .app.facade import Tagtide as Tagtide
    from .app.facade import open as open

_HOMES = {
    "open": ".app.facade",
    "Tagtide": ".app.facade",
    "EmbeddingSettings": ".model.embedding.settings",
    "RankingSettings": ".model.concepts.settings",
    "ReadOptions": ".stream.formats.options",
    "Neighbor": ".state.neighbors",
    "Suggestion": ".app.embeddings",
    "Topic": ".app.embeddings",
    "Vectors": ".model.vectors",
    "Conceptualization": ".model.concepts.results",
    "Concept": ".model.concepts.results",
    "Term": ".model.concepts.results",
    "HashtagConcepts": ".model.concepts.results",
    "TermEntry": ".model.concepts.results",
    "UnknownTerm": ".app.concepts",
    "Status": ".state.status",
    "TagtideError": ".model.errors",
    "NoNeighbors": ".state.neighbors",
    "UnknownHashtag": ".state.neighbors",
    "RareHashtag": ".state.neighbors",
    "PendingHashtag": ".state.neighbors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)

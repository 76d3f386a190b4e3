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
    "ExplainedNeighbor": ".app.queries.results",
    "RelatedWord": ".app.queries.results",
    "WordPair": ".app.queries.results",
    "HashtagCount": ".app.queries.results",
    "HashtagMatch": ".app.queries.results",
    "FoundPost": ".app.queries.results",
    "Campaign": ".app.queries.results",
    "Overview": ".app.queries.results",
    "VolumePoint": ".app.queries.results",
    "Volume": ".app.queries.results",
    "TrackedHashtag": ".app.queries.results",
    "Expansion": ".app.queries.results",
    "Variants": ".app.queries.results",
    "Curation": ".app.queries.results",
    "Burst": ".app.queries.results",
    "Story": ".app.queries.results",
    "Trends": ".app.queries.results",
    "Meaning": ".app.queries.results",
    "Change": ".app.queries.results",
    "Comparison": ".app.queries.results",
    "Movers": ".app.queries.results",
    "MapPoint": ".app.queries.results",
    "HashtagMap": ".app.queries.results",
    "TextFeatures": ".app.queries.transformer",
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

"""What a user can choose about the embeddings. Importing this does not import numpy."""

from dataclasses import dataclass, field
from typing import Any

from ..errors import TagtideError

RELATIONS = {
    "default": ("hashtag-word", "hashtag-hashtag", "hashtag-post", "word-word"),
    "paper": ("post-word", "word-word", "hashtag-hashtag", "hashtag-post"),
    "paper-agg": ("hashtag-word", "word-word", "hashtag-hashtag", "hashtag-post"),
}
"""The relations that each objective learns from."""

OBJECTIVES = tuple(RELATIONS)

NEIGHBORS = 50
"""The length of a published list of neighbours."""

_RANGES = {
    "dimensions": (2, 1024),
    "min_count": (1, 10**9),
    "seed": (0, 2**63 - 1),
    "effort": (0.001, 1000),
    "walk_steps": (1, 10),
    "hashtag_window": (1, 10**9),
    "max_hashtags": (1, 10**8),
    "max_waiting": (0, 10**8),
    "max_words": (1, 10**8),
    "max_held_posts": (1, 10**9),
}


def _option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True, slots=True)
class EmbeddingSettings:
    """A model is only ever continued under the settings that it began with."""

    objective: str = _option(
        "default", "default, or Hashtag2Vec as printed: paper (eq. 13) or paper-agg (eq. 15)."
    )
    dimensions: int = _option(128, "The length of a vector.")
    min_count: int = _option(3, "The uses with which a hashtag or a word earns a vector.")
    seed: int = _option(0, "The seed of training.")
    without: tuple[str, ...] = _option((), "Relations to switch off, such as word-word.")
    effort: float = _option(1.0, "Scales the number of training samples.")
    walk_steps: int = _option(2, "The t of eq. 8, in the paper's objectives.")
    hashtag_window: int = _option(512, "A hashtag means what its latest so many distinct posts say.")
    max_hashtags: int = _option(
        120_000, "Hashtags with a vector. The least used and longest silent give way."
    )
    max_waiting: int = _option(
        200_000, "Hashtags with no vector that are followed in memory, not in the store."
    )
    max_words: int = _option(100_000, "Words with a vector: the commonest.")
    max_held_posts: int = _option(1_500_000, "Posts in all windows together. The longest windows give way.")

    def __post_init__(self) -> None:
        if self.objective not in RELATIONS:
            raise TagtideError(
                f"there is no objective {self.objective!r}; choose from {', '.join(OBJECTIVES)}"
            )
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))
        known = RELATIONS[self.objective]
        for relation in self.without:
            if relation not in known:
                raise TagtideError(
                    f"the objective {self.objective} has no relation {relation!r}; it has {', '.join(known)}"
                )
        if len(self.without) == len(known):
            raise TagtideError("every relation is switched off: leave at least one on")
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise TagtideError(f"{name} must be between {low:,} and {high:,}, not {getattr(self, name)}")

    def uses(self, relation: str) -> bool:
        """Whether the model learns from this relation."""
        return relation in RELATIONS[self.objective] and relation not in self.without

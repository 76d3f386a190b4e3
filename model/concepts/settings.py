"""The parameters of conceptualization."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from ..errors import TagtideError

_SHARES = ("gamma_cc", "gamma_ct", "gamma_tc", "gamma_tt", "beta_cc", "beta_tt", "eta_cc", "eta_tt")
_WEIGHTS = ("context_weight", "cue_weight", "stream_weight", "tolerance")
_SIZES = ("top_concepts", "max_iterations", "max_pairs")


@dataclass(frozen=True, slots=True)
class RankingSettings:
    """The letters are the paper's: `c` for concepts, `t` for terms, `tc` from terms to concepts."""

    ranking: Literal["default", "paper"] = "default"
    top_concepts: int = 10
    gamma_cc: float = 0.2
    gamma_ct: float = 0.25
    gamma_tc: float = 0.35
    gamma_tt: float = 0.2
    beta_cc: float = 0.15
    """The probability of following a link between concepts (eq. 16)."""
    beta_tt: float = 0.15
    eta_cc: float = 0.5
    """The share of co-occurrence, beside the knowledge base's similarity, in links between concepts."""
    eta_tt: float = 0.5
    tolerance: float = 1e-5
    max_iterations: int = 100
    context_weight: float = 1.0
    """How much the topic of the other words counts in choosing a sense; 0 ignores it."""
    cue_weight: float = 1.0
    """How much a sense's own cue words count."""
    stream_weight: float = 1.0
    """How much the stream's word vectors count beside the built-in ones."""
    max_pairs: int = 3_000_000
    """The pairs of terms whose counts are held in memory. Past it, the rarest are forgotten."""

    def __post_init__(self) -> None:
        if self.ranking not in ("default", "paper"):
            raise TagtideError(f"The ranking is 'default' or 'paper', not {self.ranking!r}.")
        for names, allowed, wording in (
            (_SHARES, lambda value: 0 <= value <= 1, "between 0 and 1"),
            (_WEIGHTS, lambda value: value >= 0 and isfinite(value), "0 or more"),
            (_SIZES, lambda value: 1 <= value < 2**31, "from 1 to 2,147,483,647"),
        ):
            for name in names:
                if not allowed(getattr(self, name)):
                    raise TagtideError(f"{name} must be {wording}, not {getattr(self, name)}.")
        if not (self.gamma_cc + self.gamma_tc and self.gamma_tt + self.gamma_ct):
            raise TagtideError("Give gamma_cc or gamma_tc, and gamma_tt or gamma_ct, a value above 0.")

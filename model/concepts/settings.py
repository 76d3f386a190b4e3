"""The parameters of conceptualization."""

from dataclasses import dataclass, field
from math import isfinite
from typing import Any, Literal

from ..errors import TagtideError

_SHARES = ("gamma_cc", "gamma_ct", "gamma_tc", "gamma_tt", "beta_cc", "beta_tt", "eta_cc", "eta_tt")
_WEIGHTS = ("context_weight", "cue_weight", "stream_weight", "tolerance")
_SIZES = ("top_concepts", "max_iterations", "max_pairs")


def _setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, slots=True)
class RankingSettings:
    """The letters are the paper's: `c` for concepts, `t` for terms, `tc` from terms to concepts."""

    ranking: Literal["default", "paper"] = _setting("default", "`paper` is co-ranking as printed.")
    top_concepts: int = _setting(10, "How many concepts a text gets.")
    gamma_cc: float = _setting(0.2, "The weight of concepts ranking concepts.")
    gamma_ct: float = _setting(0.25, "The weight of concepts ranking terms.")
    gamma_tc: float = _setting(0.35, "The weight of terms ranking concepts.")
    gamma_tt: float = _setting(0.2, "The weight of terms ranking terms.")
    beta_cc: float = _setting(0.15, "The probability of following a link between concepts.")
    beta_tt: float = _setting(0.15, "The probability of following a link between terms.")
    eta_cc: float = _setting(0.5, "The share of co-occurrence, beside similarity, in links between concepts.")
    eta_tt: float = _setting(0.5, "The share of co-occurrence, beside similarity, in links between terms.")
    tolerance: float = _setting(1e-5, "Ranking stops when a round moves the scores less than this.")
    max_iterations: int = _setting(100, "Ranking stops after this many rounds.")
    context_weight: float = _setting(1.0, "How much the other words' topic counts in choosing a sense.")
    cue_weight: float = _setting(1.0, "How much a sense's own cue words count.")
    stream_weight: float = _setting(1.0, "How much the stream's word vectors count beside the built-in ones.")
    max_pairs: int = _setting(3_000_000, "The pairs of terms whose counts are held in memory.")

    def __post_init__(self) -> None:
        if self.ranking not in ("default", "paper"):
            raise TagtideError(f"the ranking is 'default' or 'paper', not {self.ranking!r}")
        for names, allowed, wording in (
            (_SHARES, lambda value: 0 <= value <= 1, "between 0 and 1"),
            (_WEIGHTS, lambda value: value >= 0 and isfinite(value), "0 or more"),
            (_SIZES, lambda value: 1 <= value < 2**31, "from 1 to 2,147,483,647"),
        ):
            for name in names:
                if not allowed(getattr(self, name)):
                    raise TagtideError(f"{name} must be {wording}, not {getattr(self, name)}")
        if not (self.gamma_cc + self.gamma_tc and self.gamma_tt + self.gamma_ct):
            raise TagtideError("give gamma_cc or gamma_tc, and gamma_tt or gamma_ct, a value above 0")

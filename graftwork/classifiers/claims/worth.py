"""From the signs that a claim shows to its relevance, novelty and substance, and from those to its worth."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from graftwork.classifiers.verdict import THRESHOLD

WEIGHTS = Path(__file__).with_name("weights.json")
"""Fitted by benchmarks/fit_claims.py."""

MODESTY = 0.3
"""Above the threshold a claim gains slowly: it is a guess, and should rank below most news that touches the code."""

Signs = dict[str, float]


class Worth(NamedTuple):
    relevance: float
    novelty: float
    substance: float
    prior: float
    prior_if_new: float

    def at_most(self, limit: float) -> "Worth":
        return self._replace(prior=min(self.prior, limit), prior_if_new=min(self.prior_if_new, limit))


@cache
def weights() -> dict[str, Any]:
    found: dict[str, Any] = orjson.loads(WEIGHTS.read_bytes())
    return found


def worth_of(signs: Signs) -> Worth:
    """A claim needs all three, so they multiply."""
    relevance, novelty, substance = (_chance(weights()[question], signs) for question in Worth._fields[:3])
    return Worth(
        round(relevance, 4),
        round(novelty, 4),
        round(substance, 4),
        _on_scale(relevance * novelty * substance),
        _on_scale(relevance * substance),
    )


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return math.log(chance / (1 - chance))


def _chance(factors: Mapping[str, float], signs: Signs) -> float:
    odds = factors["bias"] + sum(factor * signs[name] for name, factor in factors.items() if name != "bias")
    return 1 / (1 + math.exp(-odds))


def _on_scale(chance: float) -> float:
    """The threshold where the chance of being useful is at the bar."""
    lead = math.log(chance / (1 - chance)) - log_odds(weights()["bar"])
    odds = log_odds(THRESHOLD) + (MODESTY * lead if lead > 0 else lead)
    return round(1 / (1 + math.exp(-odds)), 4)

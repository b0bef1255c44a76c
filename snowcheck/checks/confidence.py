"""Confidence: a logistic model over a check's signals, with weights from the `weights` packs."""

import math
from functools import cache

from snowcheck.config.packs import Pack, contents


def confidence(model: str, signals: dict[str, float], packs: tuple[Pack, ...]) -> float:
    """The probability that a finding with these signals is a real error."""
    weights = _weights(packs)[model]
    score = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in signals.items())
    return round(1 / (1 + math.exp(-max(score, -30.0))), 3)


@cache
def _weights(packs: tuple[Pack, ...]) -> dict[str, dict[str, float]]:
    return {name: weights for pack in contents(packs, "weights") for name, weights in pack["models"].items()}

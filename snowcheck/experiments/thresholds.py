"""Chooses each model's confidence threshold for a false-alarm rate, and writes it as settings."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import floor

from snowcheck.analysis.rates import ENOUGH_CASES, Rate, rate
from snowcheck.config.rules import catalogue
from snowcheck.config.settings import Settings
from snowcheck.experiments.evaluation import Evaluation, ModelThreshold
from snowcheck.experiments.labels import LabelledSpan
from snowcheck.experiments.matching import LabelledRun

# The score of a span that no finding is on.
_UNFLAGGED = -1.0
# Confidences have three decimals.
_STEP = 0.001


class Thresholds:
    """Takes runs that were audited with no thresholds by model, so that earlier ones hide nothing."""

    def __init__(self) -> None:
        self._sound: defaultdict[str, list[float]] = defaultdict(list)
        self._wrong: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, labelled: LabelledRun) -> None:
        models = {stage.id: stage.model for stage in labelled.run.stages}

        def note(scores: dict[str, list[float]], spans: list[LabelledSpan]) -> None:
            # A threshold decides only on the findings that are born in its own model's text.
            if model := models[spans[0].stage]:
                own = (found for found in labelled.covering(spans) if models[found.origin] == model)
                scores[model].append(max((found.confidence for found in own), default=_UNFLAGGED))

        for span in labelled.sound:
            note(self._sound, [span])
        for error in labelled.errors:
            note(self._wrong, error.spans[error.origin.stage])

    def at(self, false_alarm_rate: float) -> tuple[ModelThreshold, ...]:
        return tuple(self._of(model, false_alarm_rate) for model in sorted({*self._sound, *self._wrong}))

    def _of(self, model: str, false_alarm_rate: float) -> ModelThreshold:
        """The lowest that keeps to the rate. It takes as many sound claims as would show one false alarm."""
        sound = sorted(self._sound[model], reverse=True)
        allowed = floor(false_alarm_rate * len(sound) + 1e-9)
        threshold = None
        if allowed and len(sound) >= ENOUGH_CASES:
            threshold = min(max(round(sound[allowed] + _STEP, 3), 0.0), 1.0)
        least = threshold or 0.0
        return ModelThreshold(model, threshold, _flagged(sound, least), _flagged(self._wrong[model], least))


def _flagged(scores: list[float], threshold: float) -> Rate:
    return rate(sum(score >= threshold for score in scores), len(scores))


def as_settings(evaluation: Evaluation, settings: Settings) -> Iterator[str]:
    """By rule, since a model's one `threshold` would also apply to rules that were not measured."""
    rules = [
        rule
        for rule in catalogue(settings.packs)
        if settings.severity(rule) in ("error", evaluation.severity)
    ]
    yield f"# From `snowcheck eval`, for a false-alarm rate of {evaluation.false_alarm_rate:g}."
    for one in evaluation.thresholds:
        if one.threshold is not None:
            yield from _table(one.model, one.threshold, rules, settings)


def _table(model: str, threshold: float, rules: Iterable[str], settings: Settings) -> Iterator[str]:
    yield f"\n[models.{_quoted(model)}.rules]"
    for rule in rules:
        yield f"{_quoted(rule)} = {max(threshold, settings.threshold(rule, None))}"


def _quoted(key: str) -> str:
    """A JSON string is a TOML string, but for the one control character that JSON lets stand."""
    return json.dumps(key, ensure_ascii=False).replace("\x7f", "\\u007f")

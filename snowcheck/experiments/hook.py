"""`snowcheck.Injector`: plants errors in a live stage's output, and writes their labels."""

import os
from decimal import Decimal
from pathlib import Path
from random import Random

from snowcheck.experiments.labels import INJECTED, LabelledSpan, RunLabels, encoded
from snowcheck.experiments.literals import changeable, chosen_changes, numbers, rewritten
from snowcheck.gate.log import LogFile
from snowcheck.model.errors import SnowcheckError


class Injector:
    """Changes amounts by 15-40% and percentages by 3-12 points. One serves many runs and threads."""

    def __init__(self, labels: str | os.PathLike[str], *, seed: int = 0, errors: int = 1) -> None:
        if not isinstance(errors, int) or errors < 1:
            raise SnowcheckError(f"errors={errors!r}: give a whole number, 1 or more.")
        self._seed, self._errors = seed, errors
        self._labels = LogFile(Path(labels), "the labels")

    def inject(self, run_id: str, stage: str, output: str) -> str:
        """The output with up to `errors` figures changed, each wherever it stands.

        The result depends on the seed and these arguments alone. `stage` is the id that the trace
        will give this turn: `writer`, then `writer#2`.
        """
        if not isinstance(output, str):
            raise TypeError(f"inject() takes text, not {type(output).__name__}. Serialise the output first.")
        changed, places = rewritten(output, self._changes(output, Random(f"{self._seed} {run_id} {stage}")))
        origins: dict[Decimal, LabelledSpan] = {}
        for number, start, end in places:
            text, name = changed[start:end], f"{stage}:{start}"
            origins.setdefault(
                number.value, LabelledSpan(stage, start, end, INJECTED, text, number.text, "raw", name)
            )
        if origins:
            self._labels.append(encoded(RunLabels(str(run_id), tuple(origins.values()), follow=True)))
        return changed

    def _changes(self, output: str, random: Random) -> dict[Decimal, Decimal]:
        found = numbers(output)
        return chosen_changes(
            changeable(found).values(), self._errors, random, {number.value for number in found}
        )

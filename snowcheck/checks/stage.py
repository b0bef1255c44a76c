"""Runs every check on a stage."""

from snowcheck.checks.dates import DateChecker
from snowcheck.checks.figures.checker import FigureChecker
from snowcheck.checks.markers import MarkerChecker
from snowcheck.checks.prose.checker import StatementChecker
from snowcheck.checks.references import ReferenceChecker
from snowcheck.checks.times import TimeChecker
from snowcheck.config.settings import Settings
from snowcheck.model.judgement import Judgement, StageView


class StageChecker:
    """One for each run. It is given the stages in order."""

    def __init__(self, settings: Settings) -> None:
        self._exact = (
            FigureChecker(settings),
            DateChecker(settings),
            TimeChecker(settings),
            ReferenceChecker(settings),
            MarkerChecker(settings),
        )
        self._statements = StatementChecker(settings)

    def check(self, view: StageView) -> list[Judgement]:
        exact = sorted((found for checker in self._exact for found in checker.check(view)), key=_place)
        return sorted((*exact, *self._statements.check(view, exact)), key=_place)


def _place(judgement: Judgement) -> tuple[int, int]:
    return judgement.start, judgement.end

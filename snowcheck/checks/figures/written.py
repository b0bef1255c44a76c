"""Works a formula that the agent wrote, with its own operands and with their true values."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from snowcheck.checks.figures.display import tidy
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.values import THOUSANDS, THOUSANDTHS, distance
from snowcheck.claims.expressions import Program, partial_results, spelled_out
from snowcheck.claims.figure import Figure

_CONSTANTS = frozenset({12, 24, 30, 32, 52, 60, 90, 100, 360, 365, 366, 1000, 1024, 3600, 10000, 1e6, 1e9})


class Worked(Struct, frozen=True):
    """What some arithmetic gives, on the scale of the claim that it was compared with."""

    operands: tuple[Known, ...]
    exact: float
    # With the operands' true values. None if one of them is not known.
    truth: float | None
    working: str


def is_constant(figure: Figure) -> bool:
    amount = figure.amount
    if figure.role != "operand" or amount.is_money or amount.decimals:
        return False
    if amount.is_percentage:
        return amount.number == 100
    return amount.scale is None and (amount.minor or amount.number in _CONSTANTS)


class Working:
    """Agents leave out scales and percent signs, so a formula is tried in each way that it could be meant."""

    def __init__(self, program: Program, figures: Sequence[Figure], operands: Sequence[Known | None]) -> None:
        self._program, self._figures, self._operands = program, figures, operands

    def _readings(self) -> Iterator[list[float]]:
        amounts = [figure.amount for figure in self._figures]
        yield [amount.number * (amount.scale or 1) for amount in amounts]
        hundredths = [0.01 if amount.is_percentage else 1 for amount in amounts]
        yield [a.number * (a.scale or 1) * part for a, part in zip(amounts, hundredths, strict=True)]
        yield [amount.number for amount in amounts]
        for unrounded in (False, True):
            yield [
                part * (known.sign * ((unrounded and known.exact) or known.value) if known else amount.number)
                for amount, known, part in zip(amounts, self._operands, hundredths, strict=True)
            ]
        yield [abs(amount.number) for amount in amounts]
        # In a sum, a bracketed operand may be an accountant's negative.
        yield [-a.number if f.bracketed else a.number for a, f in zip(amounts, self._figures, strict=True)]

    @cached_property
    def _results(self) -> list[tuple[list[float], list[tuple[float, int, int]]]]:
        distinct = dict.fromkeys(map(tuple, self._readings()))
        worked = [(list(values), partial_results(self._program, values)) for values in distinct]
        return [(values, results) for values, results in worked if results]

    def _factors(self, claim: Figure, whole: bool) -> list[float]:
        amounts = [figure.amount for figure in self._figures]
        additive = not {"*", "/", "^"}.intersection(self._program)
        percentages = any(amount.is_percentage or amount.number == 100 for amount in amounts) or any(
            known.percentage for known in self._operands if known
        )
        if claim.amount.is_percentage:
            plain = [1.0, 100, 0.01] if percentages or additive else [100.0]
            scales = {amount.scale for amount in amounts if amount.number != 100}
            return plain if len(scales) == 1 else [p * s for s in (1, 1e3, 1e-3) for p in plain]
        if whole and additive and claim.amount.scale and all(amount.scale for amount in amounts):
            return [1]
        return [1, *THOUSANDS, *THOUSANDTHS, *((0.01, 100) if percentages else ())]

    def closest(self, claim: Figure, whole: bool = True, as_corrected: bool = False) -> Worked | None:
        """The reading that comes nearest to the claim: of the whole formula, or else of any step in it."""
        size = claim.amount.size
        factors = self._factors(claim, whole)
        best = None
        for values, results in self._results:
            true_results = self._true_results(values) if as_corrected else results
            for place in (
                range(len(true_results) - 1 if whole else 0, len(true_results)) if true_results else ()
            ):
                value = abs(true_results[place][0])
                for factor in factors:
                    gap = distance(size, value * factor)
                    if best is None or gap < best[0] - 1e-12:
                        best = (gap, values, place, factor)
        if best is None:
            return None
        return self._worked(*best[1:])

    def _true_results(self, values: Sequence[float]) -> list[tuple[float, int, int]]:
        corrected = []
        for value, known in zip(values, self._operands, strict=True):
            if known is None or not known.roots:
                corrected.append(value)
            elif known.truth is None:
                return []
            else:
                corrected.append(value * known.truth / known.value if known.value else known.truth)
        return partial_results(self._program, corrected)

    def _worked(self, values: list[float], place: int, factor: float) -> Worked:
        value, first, last = partial_results(self._program, values)[place]
        factor = -factor if value < 0 else factor
        true_results = self._true_results(values)
        texts = [tidy(figure.amount.text) for figure in self._figures]
        return Worked(
            tuple(known for known in self._operands[first:last] if known),
            value * factor,
            true_results[place][0] * factor if true_results else None,
            spelled_out(self._program, texts)[place],
        )

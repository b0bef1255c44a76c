"""What `snowcheck plan` says."""

from collections.abc import Iterator

from snowcheck.analysis.gate_plan import PipelinePlan, Placement, Plan
from snowcheck.analysis.markov import FATES, Chain
from snowcheck.analysis.rates import ENOUGH_CASES
from snowcheck.model.findings import STATES
from snowcheck.report.history import cells
from snowcheck.report.history.document import Block, Heading, Line, Table, Tone
from snowcheck.report.wording import count, interval, percent

_MOST_SINGLE_GATES = 10
_SOURCES = {"paper": "the paper's", "file": "from the file", "option": "yours"}
_STRATEGIES = {
    "none": "No gate",
    "end": "At the end",
    "every_handoff": "At every handoff",
    "everywhere": "At every handoff and the end",
}


def blocks(plan: Plan) -> Iterator[Block]:
    yield Heading(f"Gate plan: {plan.scope.describe()}")
    by_source = {
        words: [
            f"{state} {cells.fine(r.value)}" for state, r in plan.catch_rates.items() if r.source == source
        ]
        for source, words in _SOURCES.items()
    }
    rates = "; ".join(f"{', '.join(found)} ({words})" for words, found in by_source.items() if found)
    yield Line(f"Assumed, not measured here: a gate catches {rates}. What it catches is put right.")
    yield from (Line(caution, "yellow") for caution in cells.mixed_checks(plan.checks))
    for pipeline in plan.pipelines:
        found = f"{count(pipeline.errors, 'error')} in {count(pipeline.runs, 'run')}"
        yield Heading(f"Pipeline {pipeline.pipeline}: {found}, {pipeline.shipped:,} shipped")
        yield from (Line(caution, "yellow") for caution in cells.unchecked_runs(pipeline.unchecked_runs))
        if pipeline.shipped:
            yield from _placements(pipeline, plan.gates)
        else:
            yield Line("No error shipped, so these runs do not show where a gate would help.")
        if pipeline.predicted_survival is not None:
            yield from _matrix(pipeline.chain)
            yield from _survival(pipeline.chain)
            yield Line(
                f"In a chain of {plan.stage_count} such stages, {cells.fine(pipeline.predicted_survival)} "
                "of the errors born in the first would reach the last."
            )


def _placements(pipeline: PipelinePlan, gates: int) -> Iterator[Block]:
    best = next(p for p in pipeline.placements if p.strategy == "best")
    if not best.stages:
        yield Line("At these catch rates no gate would stop anything.", "bold")
    else:
        yield Line(
            f"Put {'a gate' if len(best.stages) == 1 else 'gates'} after {_listed(best.stages)}: about "
            f"{best.shipped:,.1f} errors would have shipped, not {pipeline.shipped:,}.",
            "bold",
        )
    if pipeline.too_little_data:
        yield Line(f"Too little data to rely on: fewer than {ENOUGH_CASES} errors shipped.", "yellow")
    if 0 < len(best.stages) < gates:
        yield Line(f"More than {count(len(best.stages), 'gate')} would stop nothing more.")
    if not pipeline.exhaustive:
        yield Line("There were too many placements to try them all; this one was found gate by gate.")
    singles = sorted((p for p in pipeline.placements if p.strategy == "single"), key=lambda p: p.shipped)
    shown = [p for p in pipeline.placements if p.strategy in _STRATEGIES]
    shown += [best] * (len(best.stages) > 1) + singles[:_MOST_SINGLE_GATES]
    rows = [
        (
            _name(p),
            f"{p.shipped:,.1f}/{pipeline.errors:,}",
            cells.fine(p.share),
            cells.fine_interval(p.ci_low, p.ci_high),
        )
        for p in shown
    ]
    tones: list[Tone] = ["bold" if p.stages and p.stages == best.stages else "" for p in shown]
    yield Table(("Gates", "Errors shipped", "Share", "95% CI"), rows, tones=tones)


def _name(placement: Placement) -> str:
    return _STRATEGIES.get(placement.strategy) or f"After {_listed(placement.stages)}"


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _matrix(chain: Chain) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = []
    for state in STATES:
        moves = [chain.matrix[state][fate] for fate in FATES]
        if moves[0].total:
            name = state + cells.star(moves[0].too_little_data)
            rows.append((name, *(percent(move.value or 0) for move in moves)))
            rows.append((f"· of {moves[0].total:,}", *(f"{move.count:,}" for move in moves)))
            rows.append(("· 95% CI", *(interval(move.ci_low, move.ci_high) for move in moves)))
    yield Heading("What one handoff does to an error in each state")
    yield Table(("From", *FATES), rows, tones=["dim" if row[0][0] == "·" else "" for row in rows])
    yield from cells.starred(chain.matrix[state]["raw"] for state in STATES)
    if chain.assumed_to_stay:
        yield Line(
            f"No {' or '.join(chain.assumed_to_stay)} error met a handoff. The prediction assumes that such "
            "errors stay, so it is an upper bound.",
            "dim",
        )


def _survival(chain: Chain) -> Iterator[Block]:
    rows = []
    for step in chain.survival:
        if seen := step.observed:
            share = cells.fine(seen.value) + cells.star(seen.too_little_data)
            counts = f"{seen.escaped:,}/{seen.arrived:,}"
            rows.append(
                (
                    str(step.handoffs),
                    cells.fine(step.predicted),
                    share,
                    cells.fine_interval(seen.ci_low, seen.ci_high),
                    counts,
                )
            )
    yield Heading("Errors still carried, by handoffs since birth")
    yield Table(("Handoffs", "Predicted", "Observed ", "95% CI", "Escaped at it"), rows)
    if any(step.observed and step.observed.too_little_data for step in chain.survival):
        yield Line(f"* Too little data: fewer than {ENOUGH_CASES} cases.", "dim")

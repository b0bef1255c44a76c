"""Checks the figures of a run, a stage at a time."""

from snowcheck.checks.figures.comparisons import comparisons
from snowcheck.checks.figures.conclusions import ConclusionChecker
from snowcheck.checks.figures.corrections import mark_corrected, put_right, rejections
from snowcheck.checks.figures.display import true_text
from snowcheck.checks.figures.evidence import Calculation, calculation, evidence_figures
from snowcheck.checks.figures.explain import Explainer
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.outcomes import Outcomes
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.sheet import Entry, Sheet, entries_of
from snowcheck.claims.reading import read_output
from snowcheck.claims.vocabulary import vocabulary
from snowcheck.config.settings import Settings
from snowcheck.model.judgement import Form, Judgement, StageView
from snowcheck.model.trace import Evidence

# How far back a conclusion or a correction is looked for, in wrong figures.
_MOST_FOLLOWED = 60


class FigureChecker:
    def __init__(self, settings: Settings) -> None:
        self._packs = settings.packs
        self._vocabulary = vocabulary(settings.packs)
        self._pool = Pool()
        self._conclusions = ConclusionChecker(self._pool, self._vocabulary, settings.packs)
        self._calculations: dict[Evidence, Calculation | None] = {}
        self._owners: dict[Evidence, int] = {}
        # The figures that are or depend on an error, one for each value and label.
        self._tainted: list[Known] = []

    def check(self, view: StageView) -> list[Judgement]:
        stage, output = view.stage.id, view.stage.output or ""
        calls = self._see(view)
        grounding = view.grounding
        sources = sum(item.kind == "source" for item in view.evidence)
        if grounding == "sources" and calls and len(calls) == sources:
            grounding = "prompts"
        outcomes = Outcomes(stage, grounding, view.unchecked_reason, self._packs)
        explainer = Explainer(self._pool, outcomes, calls, self._vocabulary, view.evidence)
        entries = entries_of(list(read_output(view.segments, self._vocabulary)), output)
        Sheet(stage, self._pool, explainer, calls).judge(entries)
        mark_corrected(entries, outcomes, self._vocabulary)

        upstream = [
            known for known in self._tainted[-4 * _MOST_FOLLOWED :] if known.origin in view.ancestors
        ][-_MOST_FOLLOWED:]
        judged = [(entry, entry.known) for entry in entries if entry.known]
        wrong = {
            (k.value, k.figure.label.name): k
            for entry, k in reversed(judged)
            if k.roots and not entry.figure.rejected
        }
        self._tainted += reversed(wrong.values())
        in_hand = [*upstream, *wrong.values()]
        return [
            *(_judgement(stage, entry, known, upstream) for entry, known in judged),
            *self._conclusions.check(view, in_hand),
            *comparisons(view.segments, in_hand, self._pool, self._vocabulary),
            *rejections(view.segments, output, upstream, self._vocabulary),
        ]

    def _see(self, view: StageView) -> list[Calculation]:
        """Read any new evidence, and limit the pool to what this stage may be checked against."""
        for item in view.evidence:
            if item not in self._calculations:
                self._calculations[item] = call = calculation(item, self._vocabulary)
                if call is None:
                    self._pool.add_evidence(len(self._owners), evidence_figures(item, self._vocabulary))
                self._owners[item] = len(self._owners)
        self._pool.stage = view.stage.id
        self._pool.visible = {view.stage.id, *view.ancestors, *(self._owners[item] for item in view.evidence)}
        return [call for item in view.evidence if (call := self._calculations[item])]


def _judgement(stage: str, entry: Entry, known: Known, upstream: list[Known]) -> Judgement:
    place = (stage, entry.start, entry.end)
    roots = tuple(root for root in known.roots if root != place)
    if entry.figure.rejected:
        return Judgement(entry.start, entry.end, "figure", "supported", corrects=roots, remark=True)
    sound = known.verdict == "supported" and not known.roots
    return Judgement(
        entry.start,
        entry.end,
        "figure",
        known.verdict,
        _form(stage, known),
        known.reason,
        known.fault,
        roots,
        put_right(known, upstream) if sound and upstream else (),
        true_text(known) if known.roots else None,
    )


def _form(stage: str, known: Known) -> Form:
    figure = known.figure
    if known.computed_in == stage:
        return "computed"
    if figure.role == "stated" and (
        figure.form == "prose" or (figure.form == "item" and _is_a_sentence(figure.quote))
    ):
        return "prose"
    return "copied" if known.computed_in else "data"


def _is_a_sentence(item: str) -> bool:
    return len(item.rpartition(":")[2].split()) >= 8 and item.rstrip("* ").endswith(".")

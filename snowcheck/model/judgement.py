"""What the checks hand to the lineage."""

from typing import Literal

from msgspec import Struct

from snowcheck.model.findings import ClaimKind, Quote, Verdict
from snowcheck.model.trace import Evidence, Stage

# A claim's place: its stage's id and its start and end offsets.
Place = tuple[str, int, int]

SegmentForm = Literal["prose", "item", "row", "formula", "json", "heading", "code"]

# How a claim holds its content: as data (list, table, JSON, operand), in running prose, as a value
# newly computed here, as a computed value copied as data, or as a conclusion with no exact figure.
Form = Literal["data", "prose", "computed", "copied", "conclusion"]

# What absence from the evidence proves: with `sources` an error, with `prompts` alone a warning,
# and with `partial` (cut or redacted) or `none` (never recorded) nothing.
Grounding = Literal["sources", "prompts", "partial", "none"]


class Segment(Struct, frozen=True):
    """A sentence, list item, table row, formula or other unit of a text, less its list marker."""

    start: int
    end: int
    text: str
    form: SegmentForm
    # The headings and parent list items that it stands under, outermost first.
    context: tuple[str, ...] = ()
    # Segments of one line or paragraph share this number.
    block: int = 0


class StageView(Struct, frozen=True):
    """A stage with all that it may be checked against."""

    stage: Stage
    segments: tuple[Segment, ...]
    ancestors: frozenset[str]
    # Its own evidence and its ancestors', each text once, oldest first.
    evidence: tuple[Evidence, ...]
    grounding: Grounding
    # Why absence proves nothing, when the grounding is `partial` or `none`.
    unchecked_reason: str | None


class Fault(Struct, frozen=True):
    """An error born at a claim. Severity and thresholds are applied later, from the rule."""

    rule: str
    message: str
    confidence: float
    # What the claim is about, in a form that survives rewording. It feeds the fingerprint.
    subject: str
    evidence: Quote | None = None
    # The inputs of the confidence, kept so that its weights can be fitted.
    signals: dict[str, float] = {}


class Judgement(Struct, frozen=True):
    """A check's verdict on one claim.

    A claim with `roots` takes their verdict, so its own `verdict` is the one that holds without them.
    """

    start: int
    end: int
    kind: ClaimKind
    verdict: Verdict
    form: Form = "prose"
    reason: str | None = None
    fault: Fault | None = None
    # The places of the faults, in this stage or an ancestor, that the claim repeats or builds on.
    roots: tuple[Place, ...] = ()
    # The places of the faults that it rejects or gives the true value of.
    corrects: tuple[Place, ...] = ()
    expected: str | None = None
    # True for a remark on a claim, such as its rejection: it can correct, but is no claim itself.
    remark: bool = False

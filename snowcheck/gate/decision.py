"""What the gate answers. These fields are public: one may be added, and none removed or changed."""

from typing import Literal

from msgspec import Struct

from snowcheck.model.trace import GateAction
from snowcheck.report.json_v1 import ClaimCounts, Hallucination, LostFact

Reason = Literal["clean", "findings", "unchecked", "failure", "bad_input"]


class Decision(Struct, frozen=True):
    """The answer for one stage. Test `action`: the record itself is neither true nor false."""

    action: GateAction
    # On a retry, text for the agent's next prompt. Otherwise the cause, or nothing if the stage is clean.
    feedback: str
    reason: Reason
    # All that the stage carries. Those that hold it back are `failing`.
    hallucinations: tuple[Hallucination, ...] = ()
    lost_facts: tuple[LostFact, ...] = ()
    claims: ClaimCounts = ClaimCounts(0, 0, 0, 0)
    run_id: str | None = None
    # The stage's id, which for a second attempt is `writer#2`.
    stage: str | None = None
    # 1, and one more for each time in a row that the stage was held back.
    attempt: int = 1

    def __bool__(self) -> bool:
        # `if gate.check(...)` would let every stage through.
        raise TypeError('A Decision has no truth value. Test `decision.action == "pass"`.')

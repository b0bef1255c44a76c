"""The [slo] table: faithfulness objectives."""

from typing import Annotated

from msgspec import Meta

from snowcheck.config.section import Section

Share = Annotated[float, Meta(ge=0, le=1)]
Days = Annotated[int, Meta(ge=1, le=3660)]


class SloSettings(Section, frozen=True):
    objective: Share = 0.85
    # Objectives by model name or glob.
    models: dict[str, Share] = {}
    # Alert when faithfulness falls by this share of its value in the baseline period.
    max_drop: Annotated[float, Meta(gt=0, le=1)] = 0.08
    # With fewer checked claims than this, there is too little data.
    min_claims: Annotated[int, Meta(ge=1)] = 20
    # The period judged ends at the newest run, and the baseline period ends where it starts.
    days: Days = 7
    baseline_days: Days = 28

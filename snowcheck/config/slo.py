"""The [slo] table: faithfulness objectives."""

from snowcheck.config.section import Section


class SloSettings(Section, frozen=True):
    objective: float = 0.85

"""The [policy] table: what fails an audit."""

from typing import Literal

from snowcheck.config.section import Section

FailOn = Literal["error", "warning", "shipped", "never"]


class PolicySettings(Section, frozen=True):
    fail_on: FailOn = "error"

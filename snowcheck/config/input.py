"""The [input] table: how traces are read."""

from snowcheck.config.section import Section


class InputSettings(Section, frozen=True):
    # Native field name to the name that a home-made log uses.
    fields: dict[str, str] = {}
    # Stage name (or glob) to the name to report, and to its role.
    stage_names: dict[str, str] = {}
    roles: dict[str, str] = {}

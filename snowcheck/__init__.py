"""Find where a hallucination was born, and which handoffs it escaped through."""

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.version import __version__
from snowcheck.report.json_v1 import (
    Audit,
    Boundary,
    Crossing,
    Hallucination,
    Occurrence,
    Problem,
    Run,
    Stage,
    Summary,
)
from snowcheck.runner.api import audit

__all__ = [
    "Audit",
    "Boundary",
    "Crossing",
    "Hallucination",
    "Occurrence",
    "Problem",
    "Run",
    "SnowcheckError",
    "Stage",
    "Summary",
    "__version__",
    "audit",
]

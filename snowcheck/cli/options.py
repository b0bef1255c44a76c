"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="Settings file. Default: snowcheck.toml or pyproject.toml."
    ),
]
Database = Annotated[
    Path | None,
    typer.Option("--db", metavar="FILE", help="The database. Default: .snowcheck/findings.duckdb."),
]
Nli = Annotated[bool, typer.Option("--nli", help="Check prose with the local entailment model too.")]

"""`snowcheck audit`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

from snowcheck.cli.options import Config, Database, Nli
from snowcheck.config.policy import FailOn
from snowcheck.config.settings import load_settings
from snowcheck.model.text import printable

Format = Literal["text", "json", "markdown", "html", "sarif", "junit"]


def register(app: typer.Typer) -> None:
    app.command()(audit)


def audit(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    format: Annotated[Format, typer.Option("--format")] = "text",
    output: Annotated[list[Path] | None, typer.Option("--output")] = None,
    db: Database = None,
    no_store: Annotated[bool, typer.Option("--no-store")] = False,
    fail_on: Annotated[FailOn | None, typer.Option("--fail-on")] = None,
    evidence: Annotated[list[Path] | None, typer.Option("--evidence")] = None,
    nli: Nli = False,
    workers: Annotated[int | None, typer.Option("--workers", min=1)] = None,
    max_unchecked: Annotated[float | None, typer.Option("--max-unchecked", min=0, max=1)] = None,
    config: Config = None,
) -> None:
    """Audit traces: find each hallucination, and follow it through the handoffs."""
    from snowcheck.report.files import atomic_text
    from snowcheck.report.formats import format_for, write_audit
    from snowcheck.runner.engine import Request, run_audit
    from snowcheck.runner.policy import rule_on

    settings = load_settings(config)
    if nli:
        settings = replace(settings, nli=replace(settings.nli, enabled=True))
    policy = replace(settings.policy, fail_on=fail_on or settings.policy.fail_on)
    if max_unchecked is not None:
        policy = replace(policy, max_unchecked=max_unchecked)
    files = {path: format_for(path) for path in output or ()}
    with run_audit(Request(tuple(paths), settings, tuple(evidence or ()), workers=workers)) as outcome:
        ruling = rule_on(outcome, policy, None)
        for problem in outcome.audit.problems:
            print(printable(f"{problem.file}:{problem.line}: {problem.message}"), file=sys.stderr)
        for path, file_format in files.items():
            with atomic_text(path) as stream:
                write_audit(file_format, outcome.audit, ruling, stream)
        write_audit(format, outcome.audit, ruling, sys.stdout)
    raise typer.Exit(ruling.exit_code)

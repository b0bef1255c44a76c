"""`snowcheck rules`."""

import sys
from typing import Annotated, Any, Literal

import typer

from snowcheck.cli.options import Config
from snowcheck.config.rules import catalogue
from snowcheck.config.settings import load_settings
from snowcheck.model.errors import SnowcheckError


def register(app: typer.Typer) -> None:
    app.command()(rules)


def rules(
    rule: Annotated[str | None, typer.Argument(metavar="[RULE]", help="Show only this rule.")] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="What to print.")] = "text",
    config: Config = None,
) -> None:
    """List the rules, with the severity and threshold that the settings give each."""
    from snowcheck.report import safe

    settings = load_settings(config)
    known = catalogue(settings.packs)
    if rule is not None and rule not in known:
        raise SnowcheckError(f"unknown rule {rule!r}. Choose one of: {', '.join(sorted(known))}.")
    listed = [
        {
            "id": name,
            "severity": settings.severity(name),
            "threshold": settings.threshold(name, None),
            "summary": known[name].summary,
            "remedy": known[name].remedy,
        }
        for name in ([rule] if rule else sorted(known))
    ]
    if format == "json":
        print(safe.json_text({"schema_version": 1, "rules": listed}, indent=2))
    else:
        _print(listed)


def _print(listed: list[dict[str, Any]]) -> None:
    from snowcheck.report.console import console_for, print_hanging, shown

    console = console_for(sys.stdout)
    for index, rule in enumerate(listed):
        if index:
            console.print()
        level = (
            "off"
            if rule["severity"] == "off"
            else f"{rule['severity']}, from confidence {rule['threshold']:g}"
        )
        console.print(shown(rule["id"], "bold") + shown(f"  ({level})", "not bold"))
        print_hanging(console, "  ", rule["summary"])
        print_hanging(console, "  Remedy: ", rule["remedy"])

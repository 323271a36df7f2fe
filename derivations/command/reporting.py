"""What `derive check` and `derive build` share: their options, the check, and the report."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from derivations.command.output import print_json
from derivations.model.messages import print_error
from derivations.model.progress import progress
from symbolic.errors import InvalidInput

if TYPE_CHECKING:
    from derivations.model.report import Report


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


Targets = Annotated[
    list[str],
    typer.Argument(
        metavar="TARGET...", help="A built-in's name, a .py derivation, a write-up or a folder."
    ),
]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter.")
]
Digits = Annotated[int, typer.Option(help="Significant digits of the named values.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="The limit for each step.")]
Engine = Annotated[str, typer.Option(metavar="arb|mpmath", help="What works out the named values.")]
Format = Annotated[ReportFormat, typer.Option("--format", help="How to print the report.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every step.")]


def checked(
    targets: list[str],
    changes: list[str] | None,
    digits: int,
    timeout: float | None,
    engine: str,
    later: Sequence[str] = (),
) -> tuple[list[Report], int]:
    """The reports and the exit status. Targets that cannot be read are named on standard error.
    `later` are modules that the workers will need afterwards."""
    from derivations.workers.pool import start_workers

    modules = ["derivations.authoring.examining", "derivations.judging.kernel"]
    if any(not Path(target).exists() for target in targets):
        # The worker that starts first is used last. It has time to spare while a built-in loads.
        start_workers([*modules, "derivations.authoring.carrying_out", *later], count=1)
    start_workers(modules)

    from derivations.checking import check_all
    from derivations.model.options import Options

    options = Options(dict(map(_change, changes or [])), digits, timeout, engine)
    with progress("Checking"):
        results = check_all(targets, options)
    reports = [result for result in results if not isinstance(result, InvalidInput)]
    errors = [result for result in results if isinstance(result, InvalidInput)]
    for error in errors:
        print_error(error)
    statuses = {report.status for report in reports}
    return reports, 2 if errors else 1 if 1 in statuses else max(statuses, default=0)


def show(reports: list[Report], style: ReportFormat, verbose: bool) -> None:
    if style == ReportFormat.JSON:
        from derivations.export.json import reports_data

        print_json(reports_data(reports))
    elif style == ReportFormat.GITHUB:
        from derivations.export.github import annotations

        for line in annotations(reports):
            print(line)
    else:
        from derivations.export.terminal import print_reports

        print_reports(reports, verbose=verbose)


def _change(text: str) -> tuple[str, str]:
    name, _, value = map(str.strip, text.partition("="))
    if not name or not value:
        raise InvalidInput(f"--set takes NAME=VALUE, not {text!r}")
    return name, value

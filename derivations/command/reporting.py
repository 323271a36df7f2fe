"""What `derive check` and `derive build` share: their options, the check, and the report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derivations.command.output import print_json, style_option, timeout_option
from derivations.model.messages import print_error
from derivations.model.progress import progress
from symbolic.errors import InvalidInput

if TYPE_CHECKING:
    from derivations.model.report import Report


_OPTIONS = (
    click.argument("targets", nargs=-1, required=True, metavar="TARGET..."),
    click.option(
        "--set", "changes", multiple=True, metavar="NAME=VALUE", help="Change a parameter."
    ),
    click.option("--digits", default=15, help="Significant digits of the named values."),
    timeout_option(None, "The limit for each step."),
    click.option(
        "--engine", default="arb", metavar="arb|mpmath", help="What works out the named values."
    ),
    style_option("github"),
    click.option("--verbose", "-v", is_flag=True, help="Show every step."),
)


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def checked(
    targets: Sequence[str],
    changes: Sequence[str],
    digits: int,
    timeout: float | None,
    engine: str,
    draw: Callable[[list[Report]], None] | None = None,
    *,
    is_cached: bool = False,
) -> tuple[list[Report], int]:
    """The reports and the exit status. Targets that cannot be read are named on standard error.
    `draw` is as for `check_all`."""
    from derivations.workers.pool import CORES, start_workers

    modules = ["derivations.authoring.examining", "derivations.judging.kernel"]
    if any(not Path(target).exists() for target in targets):
        # While a built-in loads, one worker loads SymPy and another Matplotlib.
        if draw and CORES > 1:
            start_workers([*modules, "derivations.export.drawing.canvas"], count=1)
        start_workers([*modules, "derivations.authoring.carrying_out"], count=1 + bool(draw))
    elif not any(target.endswith(".py") for target in targets):
        modules = ["derivations.writeups.batches"]
    start_workers(modules)

    from derivations.checking import check_all
    from derivations.model.options import Options

    options = Options(dict(map(_change, changes)), digits, timeout, engine, is_cached)
    with progress("Checking"):
        results = check_all(list(targets), options, draw)
    reports = [result for result in results if not isinstance(result, InvalidInput)]
    errors = [result for result in results if isinstance(result, InvalidInput)]
    for error in dict.fromkeys(map(str, errors)):  # Many files may share one faulty setting.
        print_error(error)
    statuses = {report.status for report in reports}
    return reports, 2 if errors else 1 if 1 in statuses else max(statuses, default=0)


def show(reports: list[Report], style: str, verbose: bool) -> None:
    if style == "json":
        from derivations.export.json import reports_data

        print_json(reports_data(reports))
    elif style == "github":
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

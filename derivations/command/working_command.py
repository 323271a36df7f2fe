"""`derive steps`."""

from typing import Annotated

import typer

from derivations.command.output import OutputFormat, print_json
from derivations.model.progress import progress


def command(
    formula: Annotated[
        str, typer.Argument(help="In plain text or LaTeX, such as 'Sum(k^2, (k, 1, n))'.")
    ],
    assume: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help="Something to take for granted.")
    ] = None,
    integer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A symbol that is a whole number.")
    ] = None,
    unknown: Annotated[
        str | None, typer.Option("--for", metavar="NAME", help="What to solve an equation for.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="When to give up.")] = 20,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the working.")
    ] = OutputFormat.TEXT,
) -> None:
    """Derive a result line by line, and prove each line."""
    from derivations.workers.pool import start_workers

    start_workers(["derivations.solving.working"], count=1)

    from derivations.export.json import finding_data
    from derivations.export.terminal import print_working
    from derivations.solving.solvers import steps

    with progress("Working"):
        work = steps(
            formula, assume=assume or (), integers=integer or (), solve_for=unknown, timeout=timeout
        )
    if style == OutputFormat.JSON:
        lines, conditions = list(map(finding_data, work.steps)), list(map(str, work.conditions))
        print_json(
            {
                "formula": formula,
                "result": str(work.formula),
                "conditions": conditions,
                "steps": lines,
            }
        )
    else:
        print_working(work.steps, work.conditions)

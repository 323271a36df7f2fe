"""`derive steps`."""

import click

from derivations.command import output
from derivations.model.progress import progress


@click.command("steps", context_settings=output.TAKES_A_MINUS_SIGN)
@click.argument("formula")
@output.assume_option
@output.integer_option
@click.option("--for", "unknown", metavar="NAME", help="What to solve an equation for.")
@output.timeout_option(20)
@output.style_option()
def command(
    formula: str,
    assume: tuple[str, ...],
    integer: tuple[str, ...],
    unknown: str | None,
    timeout: float,
    style: str,
) -> None:
    """Derive a result line by line, and prove each line.

    The formula is plain text or LaTeX, such as 'Sum(k^2, (k, 1, n))'.
    """
    from derivations.workers.pool import start_workers

    start_workers(["derivations.solving.working"], count=1)

    from derivations.export.json import finding_data
    from derivations.export.terminal import print_working
    from derivations.solving.solvers import steps

    with progress("Working"):
        work = steps(formula, assume=assume, integers=integer, solve_for=unknown, timeout=timeout)
    if style == "json":
        lines, conditions = list(map(finding_data, work.steps)), list(map(str, work.conditions))
        output.print_json(
            {
                "formula": formula,
                "result": str(work.formula),
                "conditions": conditions,
                "steps": lines,
            }
        )
    else:
        print_working(work.steps, work.conditions)

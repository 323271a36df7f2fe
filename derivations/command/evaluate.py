"""`derive eval`."""

from enum import StrEnum
from typing import Annotated

import typer

from derivations.command.output import OutputFormat, print_json
from derivations.model.progress import progress

_STATUS = {"proved": 0, "refuted": 1}
_COULD_NOT_TELL = 3


class Engine(StrEnum):
    ARB = "arb"
    MPMATH = "mpmath"


def command(
    expr: Annotated[
        str, typer.Argument(help="In plain text or LaTeX, such as 'Sum(1/k^2, (k, 1, oo))'.")
    ],
    digits: Annotated[int, typer.Option(metavar="N", help="How many significant digits.")] = 15,
    engine: Annotated[
        Engine, typer.Option(help="Arb gives certified digits; mpmath's are compared, not proved.")
    ] = Engine.ARB,
    printed: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="A figure to check, such as 74.9%.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="When to give up.", show_default=False)
    ] = None,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the result.")
    ] = OutputFormat.TEXT,
) -> None:
    """Evaluate an expression to correctly rounded digits, or check a printed figure."""
    from derivations.judging.evaluation import check_figure, evaluate
    from numeric.digits.rounding import check_digits

    check_digits(digits)
    if printed is None:
        with progress("Evaluating"):
            value = evaluate(expr, digits, engine=engine.value, timeout=timeout)
        if style == OutputFormat.JSON:
            data = {"value": str(value), "digits": digits, "certified": value.certified}
            print_json({"expression": expr, **data, "engine": engine.value})
        else:
            print(value)
            if not value.certified:
                typer.echo("uncertified: two methods agree, but there is no enclosure", err=True)
        return

    from derivations.export.json import finding_data
    from derivations.export.terminal import print_findings
    from derivations.judging.precision_check import Reading

    with progress("Checking"):
        finding = check_figure(expr, printed, Reading.ROUNDS, engine=engine.value, timeout=timeout)
    if style == OutputFormat.JSON:
        print_json(finding_data(finding))
    else:
        print_findings([finding])
    raise typer.Exit(_STATUS.get(finding.verdict, _COULD_NOT_TELL))

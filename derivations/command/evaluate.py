"""`derive eval`."""

import sys
from typing import Literal

import click

from derivations.command import output
from derivations.model.progress import progress


@click.command("eval", context_settings=output.TAKES_A_MINUS_SIGN)
@click.argument("expr")
@click.option("--digits", default=15, metavar="N", help="How many significant digits.")
@click.option(
    "--engine",
    type=click.Choice(["arb", "mpmath"]),
    default="arb",
    help="Arb gives certified digits; mpmath's are compared, not proved.",
)
@click.option("--printed", metavar="NUMBER", help="A figure to check, such as 74.9%.")
@output.timeout_option(None)
@output.style_option()
def command(
    expr: str,
    digits: int,
    engine: Literal["arb", "mpmath"],
    printed: str | None,
    timeout: float | None,
    style: str,
) -> None:
    """Evaluate an expression to correctly rounded digits, or check a printed figure.

    It is plain text or LaTeX, such as 'Sum(1/k^2, (k, 1, oo))'.
    """
    from derivations.judging.evaluation import check_figure, evaluate
    from numeric.digits.rounding import check_digits

    check_digits(digits)
    if printed is None:
        with progress("Evaluating"):
            value = evaluate(expr, digits, engine=engine, timeout=timeout)
        if style == "json":
            data = {"value": str(value), "digits": digits, "certified": value.certified}
            output.print_json({"expression": expr, **data, "engine": engine})
        else:
            print(value)
            if not value.certified:
                click.echo("uncertified: two methods agree, but there is no enclosure", err=True)
        return

    from derivations.export.json import finding_data
    from derivations.export.terminal import print_findings
    from derivations.judging.precision_check import Reading

    with progress("Checking"):
        finding = check_figure(expr, printed, Reading.ROUNDS, engine=engine, timeout=timeout)
    if style == "json":
        output.print_json(finding_data(finding))
    else:
        print_findings([finding])
    sys.exit(output.exit_status(finding.verdict))

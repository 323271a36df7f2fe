"""`derive prove`."""

import sys

import click

from derivations.command import output


@click.command("prove", context_settings=output.TAKES_A_MINUS_SIGN)
@click.argument("claim")
@output.assume_option
@output.integer_option
@click.option("--function", multiple=True, metavar="NAME", help="A name for an arbitrary function.")
@output.timeout_option(5)
@click.option("--verbose", "-v", is_flag=True, help="Show the proof.")
@output.style_option()
def command(
    claim: str,
    assume: tuple[str, ...],
    integer: tuple[str, ...],
    function: tuple[str, ...],
    timeout: float,
    verbose: bool,
    style: str,
) -> None:
    """Prove or refute one claim.

    It is plain text or LaTeX, such as '1 + x <= exp(x)'.
    """
    from derivations.export.json import finding_data
    from derivations.export.terminal import print_findings
    from derivations.judging.prove import prove

    finding = prove(claim, assume, integer, timeout, functions=function)
    if style == "json":
        output.print_json(finding_data(finding))
    else:
        print_findings([finding], verbose=verbose)
    sys.exit(output.exit_status(finding.verdict))

"""`derive prove`."""

from typing import Annotated

import typer

from derivations.command.output import OutputFormat, print_json

_STATUS = {"proved": 0, "refuted": 1}
_COULD_NOT_TELL = 3


def command(
    claim: Annotated[
        str, typer.Argument(help="In plain text or LaTeX, such as '1 + x <= exp(x)'.")
    ],
    assume: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help="Something to take for granted.")
    ] = None,
    integer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A symbol that is a whole number.")
    ] = None,
    function: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name for an arbitrary function.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="When to give up.")] = 5,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the proof.")] = False,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the finding.")
    ] = OutputFormat.TEXT,
) -> None:
    """Prove or refute one claim."""
    from derivations.export.json import finding_data
    from derivations.export.terminal import print_findings
    from derivations.judging.prove import prove

    finding = prove(claim, assume or (), integer or (), timeout, functions=function or ())
    if style == OutputFormat.JSON:
        print_json(finding_data(finding))
    else:
        print_findings([finding], verbose=verbose)
    raise typer.Exit(_STATUS.get(finding.verdict, _COULD_NOT_TELL))

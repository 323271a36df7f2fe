"""`derive best`: the chance that each arm draws highest."""

from typing import Annotated

import typer

from derivations.command.output import OutputFormat, print_json
from derivations.model.progress import progress


def command(
    arm: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MEAN,SD",
            help="A Gaussian arm, or a law such as 'Beta(2, 3)'. Give it once for each arm.",
        ),
    ] = None,
    lower: Annotated[
        str | None, typer.Option(metavar="X", help="Integrate from here, not over the whole line.")
    ] = None,
    truncate: Annotated[
        bool,
        typer.Option("--truncate", help="Cut each arm off at --lower, or 0, and renormalise it."),
    ] = False,
    digits: Annotated[int, typer.Option(metavar="N", help="Significant digits.")] = 15,
    output: Annotated[OutputFormat, typer.Option("--format")] = OutputFormat.TEXT,
) -> None:
    """The chance that each arm draws highest, to certified digits."""
    from derivations.processes.arms import probability_best

    arms = arm or []
    with progress("Integrating") as report:
        chances = probability_best(arms, digits, lower, truncate, report=report)
    if output is OutputFormat.JSON:
        certified = all(chance.certified for chance in chances)
        print_json({"arms": arms, "chances": list(map(str, chances)), "certified": certified})
    else:
        for number, chance in enumerate(chances, 1):
            print(f"P_{number} = {chance!r}")

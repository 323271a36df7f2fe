"""`derive best`: the chance that each arm draws highest."""

import click

from derivations.command.output import print_json, style_option
from derivations.model.progress import progress


@click.command("best")
@click.option(
    "--arm",
    "arms",
    multiple=True,
    metavar="MEAN,SD",
    help="A Gaussian arm, or a law such as 'Beta(2, 3)'. Give it once for each arm.",
)
@click.option("--lower", metavar="X", help="Integrate from here, not over the whole line.")
@click.option(
    "--truncate", is_flag=True, help="Cut each arm off at --lower, or 0, and renormalise it."
)
@click.option("--digits", default=15, metavar="N", help="Significant digits.")
@style_option()
def command(
    arms: tuple[str, ...], lower: str | None, truncate: bool, digits: int, style: str
) -> None:
    """The chance that each arm draws highest, to certified digits."""
    from derivations.processes.arms import probability_best

    with progress("Integrating") as report:
        chances = probability_best(list(arms), digits, lower, truncate, report=report)
    if style == "json":
        certified = all(chance.certified for chance in chances)
        print_json({"arms": arms, "chances": list(map(str, chances)), "certified": certified})
    else:
        for number, chance in enumerate(chances, 1):
            print(f"P_{number} = {chance!r}")

"""The subcommands of `derive`."""

import click

from derivations.command import (
    best,
    build,
    check,
    evaluate,
    listing,
    new,
    prove_one,
    working_command,
)

app = click.Group(
    "derive",
    [
        module.command
        for module in (check, build, prove_one, evaluate, working_command, best, listing, new)
    ],
    help="Check the maths in a write-up or a derivation.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
click.version_option(package_name="derivations", message="%(prog)s %(version)s")(app)

"""The subcommands of `derive`."""

import typer

from derivations.command import best, build, check, evaluate, listing, new, working_command
from derivations.command import prove_one as prove

app = typer.Typer(
    help="Check the maths in a write-up or a derivation.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_TAKES_A_MINUS_SIGN = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
app.command("check")(check.command)
app.command("build")(build.command)
app.command("prove", context_settings=_TAKES_A_MINUS_SIGN)(prove.command)
app.command("eval", context_settings=_TAKES_A_MINUS_SIGN)(evaluate.command)
app.command("steps", context_settings=_TAKES_A_MINUS_SIGN)(working_command.command)
app.command("best")(best.command)
app.command("list")(listing.command)
app.command("new")(new.command)

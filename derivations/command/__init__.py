"""The `derive` command."""

import io
import os
import sys

import typer

from derivations.command import best, build, check, evaluate, listing, new, prove
from derivations.command.output import print_error
from symbolic.errors import InvalidInput

BAD_INPUT, INTERRUPTED = 2, 130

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
app.command("best")(best.command)
app.command("list")(listing.command)
app.command("new")(new.command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="derive")
        except SystemExit as leaving:
            if leaving.code == INTERRUPTED:
                print_error("interrupted")
            raise
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        sys.exit(1)
    except (InvalidInput, OSError) as error:
        print_error(error)
        sys.exit(BAD_INPUT)

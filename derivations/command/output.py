"""What the subcommands share: the form of their result, and the options that describe a claim."""

from collections.abc import Callable
from typing import TypeAlias

import click

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]

TAKES_A_MINUS_SIGN = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

assume_option = click.option(
    "--assume", multiple=True, metavar="CONDITION", help="Something to take for granted."
)
integer_option = click.option(
    "--integer", multiple=True, metavar="NAME", help="A symbol that is a whole number."
)


def style_option(*more: str) -> Decorator:
    styles = click.Choice(["text", "json", *more])
    return click.option("--format", "style", type=styles, default="text", help="How to print it.")


def timeout_option(default: float | None, words: str = "When to give up.") -> Decorator:
    return click.option("--timeout", type=float, default=default, metavar="SECONDS", help=words)


def exit_status(verdict: str) -> int:
    return {"proved": 0, "refuted": 1}.get(verdict, 3)


def print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2))

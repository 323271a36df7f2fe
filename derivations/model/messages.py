"""The one error that the public API raises, and showing users' text safely."""

import sys

from symbolic.errors import InvalidInput

__all__ = ["InvalidInput", "print_error", "printable"]


def printable(text: str) -> str:
    """Users' text must not be able to send the terminal a control sequence."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def print_error(message: object) -> None:
    print(printable(f"derive: {message}"), file=sys.stderr)

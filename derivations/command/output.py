"""What the commands share: results go to standard output, errors to standard error."""

import sys
from enum import StrEnum

from derivations.errors import printable


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2))


def print_error(message: object) -> None:
    print(printable(f"derive: {message}"), file=sys.stderr)

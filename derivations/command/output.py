"""The two forms in which a command prints its result."""

from enum import StrEnum


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2))

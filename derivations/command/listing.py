"""`derive list`."""

from typing import Annotated, Any

import typer

from derivations.command.output import OutputFormat, print_json
from derivations.model.messages import printable


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...", help="Built-ins or .py files. Default: the built-ins."
        ),
    ] = None,
    style: Annotated[OutputFormat, typer.Option("--format")] = OutputFormat.TEXT,
) -> None:
    """List derivations with their parameters and claims, without checking them."""
    from derivations.authoring.targets import built_in_names, load

    entries: list[dict[str, Any]] = [
        {
            "target": name,
            "title": derivation.title,
            "parameters": {key: str(p.default) for key, p in derivation.parameters.items()},
            "claims": list(derivation.claims),
        }
        for target in targets or built_in_names()
        for name, derivation in load(target).items()
    ]
    if style == OutputFormat.JSON:
        print_json({"derivations": entries})
        return
    for entry in entries:
        parameters = ", ".join(f"{key} = {value}" for key, value in entry["parameters"].items())
        print(printable(f"{entry['target']}: {entry['title']}"))
        print(f"  parameters: {parameters or 'none'}\n  claims: {', '.join(entry['claims'])}")

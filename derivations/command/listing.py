"""`derive list`."""

from typing import Any

import click

from derivations.command.output import print_json, style_option
from derivations.model.messages import printable


@click.command("list")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@style_option()
def command(targets: tuple[str, ...], style: str) -> None:
    """List derivations with their parameters and claims, without checking them.

    A target is a built-in's name or a .py file. By default it lists the built-ins.
    """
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
    if style == "json":
        print_json({"derivations": entries})
        return
    for entry in entries:
        parameters = ", ".join(f"{key} = {value}" for key, value in entry["parameters"].items())
        print(printable(f"{entry['target']}: {entry['title']}"))
        print(f"  parameters: {parameters or 'none'}\n  claims: {', '.join(entry['claims'])}")

"""`derive new`."""

from pathlib import Path

import click

from derivations.model.messages import InvalidInput, printable

_STARTER = '''"""Check this file with `derive check`, and typeset it with `derive build`."""

from derivations import Derivation

d = Derivation({title!r})
n = d.parameter("n", 10, "n >= 1", integer=True)
p = d.parameter("p", 0.1, "0 <= p <= 1")

d.text("Each of $n$ independent tries succeeds with chance $p$. At least one does with chance")
d.define("s", "1 - (1 - p)^n")

with d.claim("lower-bound", "An exponential bounds that chance from below.") as c:
    c.step("s >= 1 - exp(-n p)", by="since $1 - p <= exp(-p)$")

with d.claim("example", "For the default values it is about two in three.") as c:
    c.printed("s ≈ 0.651")

d.value("s", about="the chance of at least one success")
'''


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Write a starter derivation to NAME.py."""
    path = Path(f"{name.removesuffix('.py')}.py")
    title = path.stem.replace("_", " ").replace("-", " ").capitalize()
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_STARTER.format(title=title))
    except OSError as error:
        raise InvalidInput(f"cannot make {path}: {error.strerror}") from None
    print(printable(f"Wrote {path}. Next: derive check {path}"))

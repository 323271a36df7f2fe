"""Whole commands with their workers, in CPU seconds: the least of three runs."""

import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

COMMANDS = [
    "--help",
    "best --arm 10,4 --arm 7,1 --arm 5,2 --digits 50",
    "prove 1+x<=exp(x)",
    "eval Integral(exp(-x^2),(x,0,oo)) --digits 50",
    "check invitations restaurants",
    "build invitations restaurants",
    "check 100_steps.py",
    "check 1000_steps.py",
]
STEPS = """from derivations import Derivation
d = Derivation("Many steps")
for k in range(1, {count} + 1):
    d.claim(f"square-{{k}}").step(f"(x + {{k}} y)^2 = x^2 + {{2 * k}} x y + {{k * k}} y^2")
"""


def seconds(arguments: list[str], folder: Path) -> float:
    shutil.rmtree(folder / "build", ignore_errors=True)  # Or the figures would not be drawn again.
    derive = shutil.which("derive", path=Path(sys.executable).parent) or "derive"
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([derive, *arguments], cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def rows(_: Path) -> Iterator[tuple[str, float, float | None]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for count in (100, 1000):
            (folder / f"{count}_steps.py").write_text(STEPS.format(count=count), encoding="utf-8")
        for command in COMMANDS:
            times = [seconds(command.split(), folder) for _ in range(3)]
            yield f"`derive {command}`", min(times), None

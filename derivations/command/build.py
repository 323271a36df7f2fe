"""`derive build`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from derivations.command import reporting
from derivations.model.messages import print_error, printable
from derivations.model.progress import progress


def command(
    targets: reporting.Targets,
    to: Annotated[str, typer.Option(metavar="tex,pdf,md,html", help="What to write.")] = "tex",
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder.")] = Path("build"),
    check_only: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if the files are out of date.")
    ] = False,
    changes: reporting.Changes = None,
    digits: reporting.Digits = 15,
    timeout: reporting.Timeout = None,
    engine: reporting.Engine = "arb",
    style: reporting.Format = reporting.ReportFormat.TEXT,
    verbose: reporting.Verbose = False,
) -> None:
    """Check, then write LaTeX, PDF, Markdown or HTML."""
    from derivations.export.folder import formats_named, write_exports

    formats = [name.strip() for name in to.split(",")]
    formats_named(formats)
    drawing = ["derivations.export.drawing.canvas"]
    reports, status = reporting.checked(targets, changes, digits, timeout, engine, drawing)

    try:
        with progress("Writing"):
            paths = write_exports(reports, formats, output, check_only=check_only)
    finally:  # The files come first, so that a closed pipe does not cost them.
        reporting.show(reports, style, verbose)
    if check_only:
        for path in paths:
            print_error(f"{path} is out of date")
        raise typer.Exit(status if status == 2 or not paths else 1)
    for path in paths:
        if path.parent == output:
            print(printable(f"wrote {path}"), file=sys.stderr)
    raise typer.Exit(status)

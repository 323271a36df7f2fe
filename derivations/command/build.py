"""`derive build`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from derivations.command import reporting
from derivations.model.messages import print_error, printable
from derivations.model.progress import progress


@click.command("build")
@click.option("--to", default="tex", metavar="tex,pdf,md,html", help="What to write.")
@click.option("--output", "-o", type=Path, default="build", help="The folder.")
@click.option(
    "--check", "check_only", is_flag=True, help="Write nothing; fail if the files are out of date."
)
@reporting.shared_options
def command(
    to: str,
    output: Path,
    check_only: bool,
    targets: Sequence[str],
    changes: Sequence[str],
    digits: int,
    timeout: float | None,
    engine: str,
    style: str,
    verbose: bool,
) -> None:
    """Check, then write LaTeX, PDF, Markdown or HTML. The targets are as for `check`."""
    from derivations.export.folder import draw_ahead, formats_named, write_exports

    formats = [name.strip() for name in to.split(",")]
    formats_named(formats)
    draw = partial(draw_ahead, formats=formats, folder=output)
    reports, status = reporting.checked(targets, changes, digits, timeout, engine, draw)

    try:
        with progress("Writing"):
            paths = write_exports(reports, formats, output, check_only=check_only)
    finally:  # The files come first, so that a closed pipe does not cost them.
        reporting.show(reports, style, verbose)
    if check_only:
        for path in paths:
            print_error(f"{path} is out of date")
        sys.exit(status if status == 2 or not paths else 1)
    for path in paths:
        if path.parent == output:
            print(printable(f"wrote {path}"), file=sys.stderr)
    sys.exit(status)

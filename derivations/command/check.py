"""`derive check`."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from derivations.command import reporting
from derivations.model.messages import print_error
from symbolic.errors import InvalidInput


@click.command("check")
@reporting.shared_options
@click.option("--strict", is_flag=True, help="Fail on doubts and unread files too.")
@click.option("--diff", is_flag=True, help="Print the fixes as a patch.")
@click.option("--fix", is_flag=True, help="Apply the fixes that are proved and have no rival.")
@click.option("--force-exclude", is_flag=True, help="Apply `exclude` to files that are named, too.")
@click.option("--watch", is_flag=True, help="Check again on each save.")
@click.option("--no-cache", is_flag=True, help="Neither use nor write .derive_cache.")
def command(
    targets: Sequence[str],
    changes: Sequence[str],
    digits: int,
    timeout: float | None,
    engine: str,
    style: str,
    verbose: bool,
    strict: bool,
    diff: bool,
    fix: bool,
    force_exclude: bool,
    watch: bool,
    no_cache: bool,
) -> None:
    """Check derivations and write-ups.

    A target is a built-in's name, a .py derivation, a write-up or a folder.
    """
    if diff and (fix or style != "text"):
        raise InvalidInput("--diff only prints a patch, so it takes neither --fix nor --format")
    if force_exclude:
        from derivations.writeups.settings import settings_for

        files = [Path(target) for target in targets if Path(target).is_file()]
        excluded = [file for file in files if settings_for(file.parent).excludes(file)]
        targets = [target for target in targets if Path(target) not in excluded]

    checked = partial(
        reporting.checked, targets, changes, digits, timeout, engine, is_cached=not no_cache
    )

    def run() -> int:
        reports, status = checked()
        if fix or diff:
            from derivations.command import fixing
        if fix and sum(map(fixing.apply_fixes, reports)) > 0:
            reports, status = checked()
        if diff:
            fixing.print_patch(reports)
        else:
            reporting.show(reports, style, verbose)
        is_doubted = strict and any(report.doubts or report.gaps for report in reports)
        return 1 if is_doubted and status != 2 else status

    if watch:
        _repeat(run, [Path(target) for target in targets if Path(target).exists()])
    sys.exit(run())


def _repeat(run: Callable[[], int], paths: list[Path]) -> None:
    """Run now, and after each change, until Ctrl-C."""
    from watchfiles import DefaultFilter, watch

    from derivations.writeups.reading.files import SUFFIXES

    if not paths:
        raise InvalidInput("--watch needs a file or a folder among the targets")
    # Folders, since editors save by replacing a file and a paper has files beside it.
    folders = {path if path.is_dir() else path.parent for path in paths}
    usual, stale, watched = DefaultFilter(), True, (*SUFFIXES, ".py", ".sty", ".toml")
    for changes in watch(
        *folders,
        watch_filter=lambda change, name: name.lower().endswith(watched) and usual(change, name),
        rust_timeout=50,  # The first, empty, batch says that watching has begun.
        yield_on_timeout=True,
    ):
        if stale or changes:
            try:
                run()
            except InvalidInput as error:
                print_error(error)
            sys.stdout.flush()
            print("Watching for changes; Ctrl-C stops.", file=sys.stderr)
        stale = False

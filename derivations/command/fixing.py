"""`derive check --diff` and `--fix`."""

import os
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from derivations.export.patch import as_patch, patched, write_atomically
from derivations.model.messages import printable
from derivations.model.report import Fix, Report
from derivations.workers.pool import Stopped, run_limited
from derivations.writeups.reading.projects import decoded, with_line_feeds
from derivations.writeups.vetting import CHANGED, objection
from symbolic.errors import InvalidInput

_SECONDS = 300


def print_patch(reports: Sequence[Report]) -> None:
    """Every fix, for the author to look over."""
    fixes = list(dict.fromkeys(f.fix for report in reports for f in report.findings if f.fix))
    for name in dict.fromkeys(fix.place.path for fix in fixes):
        data, fitting = Path(name).read_bytes(), list[Fix]()
        for fix in (fix for fix in fixes if fix.place.path == name):
            try:
                patched(data, [*fitting, fix])
                fitting.append(fix)
            except InvalidInput as error:
                _say(f"{fix.place}: left out: {error}")
        patch = as_patch(name, data, patched(data, fitting))
        if sys.stdout.isatty():
            patch = printable(patch.decode(errors="replace")).encode()
        sys.stdout.buffer.write(patch)
    findings = (finding for report in reports for finding in report.findings)
    if others := sum(not f.fix and bool(f.failed or f.doubt) for f in findings):
        _say(f"errors and doubts that have no fix: {others}; see them without --diff")


def apply_fixes(report: Report) -> int:
    """How many were safe, and have been applied. Says of each other why it is not."""
    fixes = {k: f.fix for k, f in enumerate(report.findings) if f.fix and f.failed}
    read = {path: path.read_bytes() for path in map(_file, fixes.values())}
    safe: dict[int, Fix] = {}
    declined: dict[Fix, str] = {}  # One edit may mend the links on both sides of it.
    for number, fix in fixes.items():
        if fix in safe.values():
            continue
        if why := _objection(report, safe | {number: fix}, read):
            declined.setdefault(fix, why)
        else:
            safe[number] = fix
            declined.pop(fix, None)
    for fix, why in declined.items():
        _say(f"{fix.place}: not fixed: {why}")
    if safe and any(path.read_bytes() != data for path, data in read.items()):
        _say(f"{report.target}: not fixed: {CHANGED}")
        return 0
    for path, data in _edited(read, safe.values()).items():
        write_atomically(path, data, path.stat().st_mode)
    for fix in safe.values():
        _say(" ".join(f"{fix.place}: fixed: wrote {fix.new} for {fix.old}".split()))
    return len(safe)


def _objection(report: Report, fixes: dict[int, Fix], read: dict[Path, bytes]) -> str:
    try:
        edited = _edited(read, fixes.values())
        for path in edited:
            is_open = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
            if not is_open or not path.stat().st_mode & 0o200:
                return "the file cannot be written"
        texts = {path: with_line_feeds(decoded(data)[0]) for path, data in edited.items()}
        trial = partial(objection, Path(report.target).absolute(), report, list(fixes), texts)
        (why,) = run_limited([trial], _SECONDS)
    except InvalidInput as error:
        return str(error)
    return why.reason if isinstance(why, Stopped) else why


def _edited(read: dict[Path, bytes], fixes: Iterable[Fix]) -> dict[Path, bytes]:
    own = {path: [fix for fix in fixes if _file(fix) == path] for path in read}
    return {path: patched(read[path], own[path]) for path in read if own[path]}


def _file(fix: Fix) -> Path:
    return Path(fix.place.path).resolve()


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)

"""Checking write-ups: read and sort the links of each file in parallel, then prove what holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from derivations.model.blocks import Block, Manuscript
from derivations.model.report import Finding, Report
from derivations.workers.pool import Stopped, run_limited
from derivations.writeups.judging.backing import proved
from derivations.writeups.quoting import manuscript, quoted
from derivations.writeups.reading.files import read_document, writeups_in
from derivations.writeups.settings import Settings, settings_for
from derivations.writeups.ties import judge_ties
from derivations.writeups.walkthrough import Entry, Review
from numeric.certified.precision import flint_precision
from symbolic.errors import InvalidInput

SECONDS_FOR_A_LINK = 1.0
_SECONDS_FOR_A_FILE, _BYTES_A_SECOND = 120, 1000
BITS = 448
"""Enough for the fourth differences that screen derivatives."""


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    settings: Settings
    is_named: bool


@dataclass(frozen=True)
class _Draft:
    entries: list[Entry]
    manuscript: Manuscript
    sources: tuple[str, ...]


def check_writeups(
    paths: Iterable[str | PathLike[str]],
    *,
    timeout: float | None = None,
    programs: Collection[str] = (),
) -> list[Report | InvalidInput]:
    """A report or an error for each file. `timeout` is the seconds for proving each link.

    `programs` are the .py files that the user named. No comment can make any other run.
    """
    found = list(_files(fspath(path) for path in paths))
    files = [file for file in found if isinstance(file, _File)]
    largest = max((file.path.stat().st_size for file in files if file.path.exists()), default=0)
    limit = _SECONDS_FOR_A_FILE + largest / _BYTES_A_SECOND
    drafts = _without_inputs(
        dict(zip(files, run_limited([partial(_draft, f) for f in files], limit), strict=True))
    )
    read = {file: draft for file, draft in drafts.items() if isinstance(draft, _Draft)}
    _prove(
        [entry for draft in read.values() for entry in draft.entries], timeout or SECONDS_FOR_A_LINK
    )
    results: list[Report | InvalidInput] = []
    for file in found:
        if isinstance(file, InvalidInput):
            results.append(file)
        elif isinstance(draft := drafts.get(file), Stopped):
            results.append(InvalidInput(f"{file.name}: could not be checked: {draft.reason}"))
        elif isinstance(draft, _Draft):
            try:
                judge_ties(draft.entries, file.path.parent, programs, timeout)
                results.append(_report(file.name, draft))
            except InvalidInput as error:
                results.append(error)
        elif draft is not None:
            results.append(draft)
    return results


def _files(names: Iterable[str]) -> Iterator[_File | InvalidInput]:
    seen = set[Path]()
    for name in names:
        try:
            is_folder = Path(name).is_dir()
            paths = list(writeups_in(Path(name))) if is_folder else [Path(name)]
            if not paths:
                raise InvalidInput(f"{name}: there is no write-up in this folder")
            for path in paths:
                settings = settings_for(path.parent)
                if path.resolve() not in seen and not (is_folder and settings.excludes(path)):
                    seen.add(path.resolve())
                    yield _File(
                        path.absolute(), str(path) if is_folder else name, settings, not is_folder
                    )
        except InvalidInput as error:
            yield error
        except (OSError, ValueError, RuntimeError) as error:
            yield InvalidInput(f"{name}: {error}")


def _draft(file: _File) -> _Draft | InvalidInput:
    try:
        document = read_document(file.path, file.name, file.settings)
        with flint_precision(BITS):
            review = Review(document, file.settings)
            entries = review.run()
    except InvalidInput as error:
        return error
    findings = quoted(review.model, review.switches, [(e.at, e.finding) for e in entries])
    for entry, finding in zip(entries, findings, strict=True):
        entry.finding = finding
    tied = [entry.tie.figure for entry in entries if entry.tie]
    return _Draft(entries, manuscript(document, findings, tied), tuple(document.paths))


def _without_inputs(
    drafts: Mapping[_File, _Draft | InvalidInput | Stopped],
) -> dict[_File, _Draft | InvalidInput | Stopped]:
    r"""A file in a folder that another takes in by \input has been checked as part of that one."""
    kept = dict(drafts)
    by_name = {Path(file.name): file for file in drafts if not file.is_named}
    for file, draft in drafts.items():
        for source in draft.sources[1:] if file in kept and isinstance(draft, _Draft) else ():
            if (inner := by_name.get(Path(source))) is not None:
                kept.pop(inner, None)
    return kept


def _prove(entries: list[Entry], seconds: float) -> None:
    waiting = [entry for entry in entries if entry.attempt]
    tasks = [partial(proved, e.finding, *e.attempt, seconds) for e in waiting if e.attempt]
    for entry, result in zip(waiting, run_limited(tasks, 3 * seconds), strict=True):
        if isinstance(result, Finding):
            entry.finding = result


def _report(name: str, draft: _Draft) -> Report:
    findings = tuple(entry.finding for entry in draft.entries)
    blocks: tuple[Block, ...] = (draft.manuscript, *findings)
    return Report(name, findings, is_writeup=True, blocks=blocks, sources=draft.sources)

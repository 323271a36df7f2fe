"""Checking write-ups: sort the links of each file on all cores, then prove what holds."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from math import ceil
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

from derivations.model.blocks import Block, Manuscript
from derivations.model.report import Finding, Report
from derivations.workers.pool import CORES, Stopped, run_limited
from derivations.writeups.caching.recall import Recall
from derivations.writeups.caching.records import digest
from derivations.writeups.caching.shelf import Shelf, shelf_for
from derivations.writeups.judging.backing import proved
from derivations.writeups.quoting import manuscript, quoted
from derivations.writeups.reading.files import read_document, writeups_in
from derivations.writeups.reading.projects import MAX_BYTES, state_of
from derivations.writeups.settings import Settings, settings_for
from derivations.writeups.ties import judge_ties
from derivations.writeups.walkthrough import Entry, Review, in_order
from numeric.certified.precision import flint_precision
from symbolic.budget import counted_time, seconds_left, time_limit
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Expr

SECONDS_FOR_A_LINK, _SECONDS_IF_ASKED_FOR = 0.2, 3.0
_SECONDS_FOR_A_FILE, _BYTES_A_SECOND = 120, 1000
_MOST_SHARES, _BYTES_IN_A_SHARE = 8, 15_000
_INPUT = re.compile(rb"^[^%\n]*?\\(?:input|include|subfile|(?:sub)?import)\b", re.MULTILINE)
BITS = 448
"""Enough for the fourth differences that screen derivatives."""


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    settings: Settings
    is_named: bool
    shelf: Shelf = Shelf()  # noqa: RUF009


@dataclass(frozen=True)
class _Draft:
    entries: list[Entry]
    manuscript: Manuscript
    sources: tuple[str, ...]
    grounds: Mapping[tuple[str, str], str]
    version: str
    """The digest of the document as it was read, if there is a cache."""


_T = TypeVar("_T")
_Drafts = dict[_File, _Draft | InvalidInput]


def check_writeups(
    paths: Iterable[str | PathLike[str]],
    *,
    timeout: float | None = None,
    programs: Collection[str] = (),
    is_cached: bool = False,
) -> list[Report | InvalidInput]:
    """A report or an error for each file. `timeout` is the seconds for proving each link.

    `programs` are the .py files that the user named. No comment can make any other run.
    """
    found = list(_files((fspath(path) for path in paths), is_cached))
    files = [file for file in found if isinstance(file, _File)]
    drafts = _drafts([file for file in files if _is_main(file)])
    rest = _without_inputs(dict.fromkeys(files) | drafts)
    drafts |= _drafts([file for file in rest if file not in drafts])
    drafts = _without_inputs({file: drafts[file] for file in rest})
    _prove({f: draft.entries for f, draft in drafts.items() if isinstance(draft, _Draft)}, timeout)
    results: list[Report | InvalidInput] = []
    for file in found:
        if isinstance(file, InvalidInput):
            results.append(file)
        elif isinstance(draft := drafts.get(file), _Draft):
            try:
                judge_ties(draft.entries, file.path.parent, programs, timeout)
                results.append(_report(file.name, draft))
            except InvalidInput as error:
                results.append(error)
        elif draft is not None:
            results.append(draft)
    return results


def _files(names: Iterable[str], is_cached: bool = False) -> Iterator[_File | InvalidInput]:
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
                    called, whole, shelf = (
                        str(path) if is_folder else name,
                        path.absolute(),
                        Shelf(),
                    )
                    if is_cached:
                        shelf = shelf_for(settings.root, f"{whole} {called}", repr(settings))
                    yield _File(whole, called, settings, not is_folder, shelf)
        except InvalidInput as error:
            yield error
        except (OSError, ValueError, RuntimeError) as error:
            yield InvalidInput(f"{name}: {error}")


def _tex_of(file: _File) -> bytes:
    with suppress(OSError):
        if file.path.suffix.lower() == ".tex" and file.path.is_file():
            return file.path.read_bytes() if file.path.stat().st_size < MAX_BYTES else b""
    return b""


def _is_main(file: _File) -> bool:
    """Such files go first, since those that they take in need no check of their own."""
    return b"\\documentclass" in (text := _tex_of(file)) and len(_INPUT.findall(text)) > 1


def _weight(file: _File) -> int:
    """A guess at the length of its text."""
    size = file.path.stat().st_size if file.path.exists() else 0
    return 1 + size + _BYTES_IN_A_SHARE * len(_INPUT.findall(_tex_of(file)))


def _drafts(files: list[_File]) -> _Drafts:
    """The largest go first. One that is much of the whole is shared out among the cores."""
    kept: dict[_File, _Draft | None] = {file: file.shelf.load("draft") for file in files}
    state = cache(state_of)
    drafts: _Drafts = {f: old for f, old in kept.items() if old and _still_holds(old, state)}
    weights = {file: _weight(file) for file in files if file not in drafts}
    total, tasks = sum(weights.values()), []
    for file, weight in sorted(weights.items(), key=lambda pair: -pair[1]):
        count = min(ceil(CORES * weight / total), ceil(weight / _BYTES_IN_A_SHARE), _MOST_SHARES)
        version = old.version if (old := kept[file]) else None
        tasks += [partial(_draft, file, share, count, version) for share in range(count)]
    limit = _SECONDS_FOR_A_FILE + max(weights.values(), default=0) / _BYTES_A_SECOND
    shares: dict[_File, list[Any]] = {file: [] for file in weights}
    for task, result in zip(tasks, run_limited(tasks, limit), strict=True):
        shares[task.args[0]].append(result)
    state.cache_clear()
    for file, results in shares.items():
        drafts[file] = draft = _joined(file, results, kept[file])
        if file.shelf.folder and isinstance(draft, _Draft) and _still_holds(draft, state):
            file.shelf.save("draft", draft)
    return drafts


def _still_holds(draft: _Draft, state: Callable[[str, str], str]) -> bool:
    return all(state(*key) == value for key, value in draft.grounds.items())


def _draft(
    file: _File, share: int = 0, shares: int = 1, known: str | None = None
) -> _Draft | InvalidInput:
    """For one share of its stretches. If it reads as the `known` version, nothing is judged."""
    try:
        document, shelf = read_document(file.path, file.name, file.settings), file.shelf
        version = digest(replace(document, grounds={})) if shelf.folder else ""
        entries: list[Entry] = []
        if version != known:
            old = (shelf.load(f"rulings{k}") or {} for k in range(_MOST_SHARES))
            recall = Recall({key: x for part in old for key, x in part.items()})
            with flint_precision(BITS):
                review = Review(document, file.settings, recall if shelf.folder else None)
                entries = review.run({k for rows in review.stretches[share::shares] for k in rows})
            shelf.save(f"rulings{share}", recall.new)
            found = quoted(review.model, review.switches, [(e.at, e.finding) for e in entries])
            for entry, finding in zip(entries, found, strict=True):
                entry.finding = finding
    except InvalidInput as error:
        return error
    tied = [entry.tie.figure for entry in entries if entry.tie]
    text = manuscript(document, [entry.finding for entry in entries], tied)
    return _Draft(entries, text, tuple(document.paths), document.grounds, version)


def _joined(file: _File, shares: list[Any], old: _Draft | None) -> _Draft | InvalidInput:
    for share in shares:
        if isinstance(share, Stopped):
            return InvalidInput(f"{file.name}: could not be checked: {share.reason}")
        if isinstance(share, InvalidInput):
            return share
        if share.grounds != shares[0].grounds:
            return InvalidInput(f"{file.name}: it changed while it was being read")
    first: _Draft = shares[0]
    if old and first.version == old.version:
        return replace(old, grounds=first.grounds)
    unchecked = set.intersection(*(set(share.manuscript.figures) for share in shares))
    figures = tuple(figure for figure in first.manuscript.figures if figure in unchecked)
    entries = in_order(entry for share in shares for entry in share.entries)
    return replace(first, entries=entries, manuscript=replace(first.manuscript, figures=figures))


def _without_inputs(drafts: Mapping[_File, _T]) -> dict[_File, _T]:
    r"""A file in a folder that another takes in by \input has been checked as part of that one."""
    kept = dict(drafts)
    by_name = {Path(file.name): file for file in drafts if not file.is_named}
    for file, draft in drafts.items():
        for source in draft.sources[1:] if file in kept and isinstance(draft, _Draft) else ():
            if (inner := by_name.get(Path(source))) is not None:
                kept.pop(inner, None)
    return kept


def _prove(entries: Mapping[_File, list[Entry]], timeout: float | None) -> None:
    """Each claim once, however often it is made."""
    kept = {file: file.shelf.load("proofs") or {} for file in entries}
    known = {key: changes for proofs in kept.values() for key, changes in proofs.items()}
    tasks = {f: [(e, *_task(e, timeout)) for e in own if e.attempt] for f, own in entries.items()}
    waiting = {key: task for own in tasks.values() for _, key, task in own if key not in known}
    limit = 2 + 5 * max((task.args[-1] for task in waiting.values()), default=0)
    for key, result in zip(waiting, run_limited([*waiting.values()], limit), strict=True):
        if not isinstance(result, Stopped) or result.reason.startswith("time"):
            known[key] = None if isinstance(result, Stopped) else result
    for file, own in tasks.items():
        proofs = {key: known[key] for _, key, _ in own if key in known}
        if proofs.keys() != kept[file].keys():
            file.shelf.save("proofs", proofs)
        for entry, key, _ in own:
            if (changes := proofs.get(key, {})) is None:
                changes = {"how": f"{entry.finding.how}; the search for a proof ran out of time"}
            entry.finding = replace(entry.finding, **changes)


def _task(entry: Entry, timeout: float | None) -> tuple[str, partial[dict[str, Any] | None]]:
    """With its key, which owes nothing to where the link stands."""
    found = entry.finding
    is_asked_for = found.quote and found.quote.is_required
    seconds = timeout or (_SECONDS_IF_ASKED_FOR if is_asked_for else SECONDS_FOR_A_LINK)
    bare = Finding(found.verdict, "", assumptions=found.assumptions)
    assert entry.attempt
    task = partial(_proof, bare, *entry.attempt, seconds)
    return digest(task.args), task


def _proof(bare: Finding, claim: Expr, given: Assumptions, seconds: float) -> dict[str, Any] | None:
    """The fields of the finding that the search changes. None if it ran out of time."""
    with counted_time(), time_limit(seconds):
        found = proved(bare, claim, given, seconds)
        if found is bare and seconds_left() <= 0:
            return None
    return {name: value for name, value in vars(found).items() if value is not vars(bare)[name]}


def _report(name: str, draft: _Draft) -> Report:
    findings = tuple(entry.finding for entry in draft.entries)
    blocks: tuple[Block, ...] = (draft.manuscript, *findings)
    return Report(name, findings, is_writeup=True, blocks=blocks, sources=draft.sources)

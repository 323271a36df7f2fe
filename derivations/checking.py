"""Checking and building targets: built-ins, derivations, write-ups and folders of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from derivations.authoring import targets
from derivations.authoring.derivation import Derivation
from derivations.authoring.parameters import settled_parameters
from derivations.authoring.review import figures_of, review
from derivations.model.formulas import Formula
from derivations.model.options import Options
from derivations.model.report import Report
from symbolic.errors import InvalidInput

Target: TypeAlias = str | os.PathLike[str] | Derivation


def check(
    target: Target,
    *,
    set: Mapping[str, Formula] | None = None,
    digits: int = 15,
    timeout: float | None = None,
    engine: str = "arb",
) -> Report:
    """Check a derivation, a built-in by name, a .py file, a write-up or a folder of write-ups.

    `set` changes parameters, `digits` is the precision of the named values, and `timeout` is the
    seconds allowed for each step. A target that gives several reports gives them as one.
    """
    changes = {str(name): value for name, value in (set or {}).items()}
    results = check_all([target], Options(changes, digits, timeout, engine))
    for result in results:
        if isinstance(result, InvalidInput):
            raise result
    reports = [result for result in results if isinstance(result, Report)]
    if len(reports) == 1:
        return reports[0]
    return Report(
        str(target),
        tuple(finding for report in reports for finding in report.findings),
        {name: value for report in reports for name, value in report.values.items()},
        formulas={name: tree for report in reports for name, tree in report.formulas.items()},
        own_symbols={name: own for report in reports for name, own in report.own_symbols.items()},
        is_writeup=all(report.is_writeup for report in reports),
        blocks=tuple(block for report in reports for block in report.blocks),
        sources=tuple(source for report in reports for source in report.sources),
    )


def build(
    target: Target | Report, *, to: str | Sequence[str] = "tex", output: str | Path = "build"
) -> list[Path]:
    """Write a report, or check a target and write that. Returns the files written."""
    from derivations.export.folder import write_exports

    report = target if isinstance(target, Report) else check(target)
    return list(write_exports([report], to.split(",") if isinstance(to, str) else to, Path(output)))


def check_all(
    wanted: Iterable[Target], options: Options, draw: Callable[[list[Report]], None] | None = None
) -> list[Report | InvalidInput]:
    """A report for each derivation and write-up. One that cannot be read does not stop the rest.
    `draw` is handed the figures before the checks begin."""
    results: list[Report | InvalidInput] = []
    derivations: list[tuple[str, Derivation]] = []
    writeups: list[str] = []
    programs: list[str] = []
    for target in dict.fromkeys(wanted):
        if isinstance(target, Derivation):
            derivations.append((target.name or "derivation", target))
        elif targets.is_derivation(name := os.fspath(target)):
            try:
                derivations += targets.load(name).items()
                programs.append(name)
            except InvalidInput as error:
                results.append(error)
        elif not Path(name).suffix and not os.path.exists(name):
            known = ", ".join(targets.built_in_names())
            results.append(InvalidInput(f"{name} is no file, folder or built-in ({known})"))
        else:
            writeups.append(name)
    if not results:
        _check_changes([derivation for _, derivation in derivations], options.changes)
    if draw:
        draw([figures_of(derivation, name, options) for name, derivation in derivations])
    results += [review(derivation, name, options) for name, derivation in derivations]
    if writeups:
        from derivations.writeups.batches import check_writeups

        results += check_writeups(
            writeups, timeout=options.timeout, programs=programs, is_cached=options.is_cached
        )
    return results


def _check_changes(derivations: Sequence[Derivation], changes: Mapping[str, Formula]) -> None:
    known = [name for derivation in derivations for name in derivation.parameters]
    for name in changes:
        if name not in known:
            choices = f"the parameters are {', '.join(known)}" if known else "there are none"
            raise InvalidInput(f"there is no parameter called {name!r}; {choices}")
    for derivation in derivations:
        settled_parameters(derivation, changes)

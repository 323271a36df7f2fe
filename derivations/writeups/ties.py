"""Judging the figures that comments tie to a formula, or to a value of a derivation."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from derivations.model.report import Finding, Verdict
from derivations.workers.pool import Stopped, run_limited
from derivations.writeups.reading.comments import Tie
from derivations.writeups.walkthrough import Entry
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

_SECONDS = 20.0


def judge_ties(
    entries: list[Entry], folder: Path, programs: Collection[str], timeout: float | None
) -> None:
    ties = [(entry, entry.tie) for entry in entries if entry.tie]
    if not ties:
        return
    from derivations.authoring.targets import values_of
    from derivations.judging.evaluation import judge_printed

    values, waiting, tasks = cache(values_of), [], []
    for entry, tie in ties:
        if quote := entry.finding.quote:
            entry.finding = replace(entry.finding, quote=replace(quote, is_step=True))
        target = _allowed(tie.target, folder, programs)
        if tie.value is None and target is None:
            why = f"{tie.target} is not built in; a .py file runs only if it is named as a target"
            entry.finding = replace(entry.finding, verdict=Verdict.SKIPPED, how=why)
            continue
        value = _named(tie, values(target)) if tie.value is None and target else tie.value
        assert value is not None
        if free := sorted(free_symbols(value)):
            raise InvalidInput(f"{tie.place}: nothing gives a value to {', '.join(free)}")
        waiting.append(entry)
        tasks.append(partial(judge_printed, value, tie.figure, approximate=True))
    for entry, result in zip(waiting, run_limited(tasks, timeout or _SECONDS), strict=True):
        found = Finding(Verdict.UNDECIDED, result.reason) if isinstance(result, Stopped) else result
        entry.finding = replace(
            entry.finding,
            verdict=found.verdict,
            how=found.how,
            printed=found.printed,
            actual=found.actual,
        )


def _allowed(target: str, folder: Path, programs: Collection[str]) -> str | None:
    from derivations.authoring.targets import built_in_names

    if target in built_in_names():
        return target
    wanted = (folder / target).resolve()
    return next((name for name in programs if Path(name).resolve() == wanted), None)


def _named(tie: Tie, values: Mapping[str, Expr]) -> Expr:
    if tie.name not in values:
        raise InvalidInput(f"{tie.place}: {tie.target} has {', '.join(values)}, but no {tie.name}")
    return values[tie.name]

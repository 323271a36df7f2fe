"""The verdict on one claim."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derivations.model.report import Finding, Verdict
from derivations.workers.pool import Stopped, run_limited
from derivations.workers.worker_process import keep
from symbolic.budget import OutOfTime, check_time, time_limit
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Expr

_SOFT_SHARE = 0.9
"""How much of its time the judge plans to use, so as to finish before a hard limit."""


def judge(
    statement: Expr, assumptions: Assumptions, *, seconds: float = 5.0, hints: bool = True
) -> Finding:
    """Judge in this process. Only `run_limited` can be sure to hold it to its `seconds`."""
    from derivations.judging.readings import findings

    finding = Finding(Verdict.UNDECIDED, "no verdict was reached")
    named = partial(replace, statement=statement, claim=str(statement))
    try:
        with time_limit(_SOFT_SHARE * seconds):
            for finding in findings(statement, assumptions, hints=hints):
                keep(named(finding))
            check_time()
    except OutOfTime:
        finding = _timed_out(finding, f"time ran out after {seconds:g} s")
    except (MemoryError, RecursionError):
        finding = _cut_short(finding, "the claim is too large to finish with")
    except Exception as error:  # One claim must not cost a document all its other findings.
        finding = _cut_short(finding, f"internal error, please report it: {error!r}")
    return named(finding)


def _timed_out(finding: Finding, why: str) -> Finding:
    """More time would have changed nothing about a proof or a refutation."""
    is_final = finding.verdict in (Verdict.PROVED, Verdict.REFUTED)
    return finding if is_final else _cut_short(finding, why)


def _cut_short(finding: Finding, why: str) -> Finding:
    how = why if finding.verdict == Verdict.UNDECIDED else f"{finding.how} ({why})"
    return replace(finding, how=how)


def judge_all(
    claims: Sequence[tuple[Expr, Assumptions]], *, seconds: float = 5.0, hints: bool = True
) -> list[Finding]:
    """Judge on all cores, each claim under a hard limit of `seconds`."""
    tasks = [partial(judge, *claim, seconds=seconds, hints=hints) for claim in claims]
    results = run_limited(tasks, seconds)
    return [settled(result, claim) for result, (claim, _) in zip(results, claims, strict=True)]


def settled(result: Finding | Stopped, statement: Expr) -> Finding:
    """The finding of a task that judged `statement`, or what it had in hand when it was stopped."""
    if not isinstance(result, Stopped):
        return result
    if isinstance(result.interim, Finding) and result.interim.claim == str(statement):
        return _timed_out(result.interim, result.reason)
    return Finding(Verdict.UNDECIDED, result.reason, statement, str(statement))

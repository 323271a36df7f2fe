"""Holding a judgement to its time, and keeping the best finding that it reached."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from derivations.model.report import Finding, Verdict
from derivations.workers.worker_process import keep
from symbolic.budget import OutOfTime, check_time, time_limit
from symbolic.tree.nodes import Expr

_SOFT_SHARE = 0.9
"""How much of its time the judge plans to use, so as to finish before a hard limit."""


def last_in_time(findings: Iterable[Finding], claim: Expr, seconds: float) -> Finding:
    """`findings` is a generator of ever better ones, which has not yet started."""
    finding = Finding(Verdict.UNDECIDED, "no verdict was reached")
    named = partial(replace, statement=claim, claim=str(claim))
    try:
        with time_limit(_SOFT_SHARE * seconds):
            for finding in findings:
                keep(named(finding))
            check_time()
    except OutOfTime:
        finding = timed_out(finding, f"time ran out after {seconds:g} s")
    except (MemoryError, RecursionError):
        finding = _cut_short(finding, "the claim is too large to finish with")
    except Exception as error:  # One claim must not cost a document all its other findings.
        finding = _cut_short(finding, f"internal error, please report it: {error!r}")
    return named(finding)


def timed_out(finding: Finding, why: str) -> Finding:
    """More time would have changed nothing about a proof or a refutation."""
    is_final = finding.verdict in (Verdict.PROVED, Verdict.REFUTED)
    return finding if is_final else _cut_short(finding, why)


def _cut_short(finding: Finding, why: str) -> Finding:
    how = why if finding.verdict == Verdict.UNDECIDED else f"{finding.how} ({why})"
    return replace(finding, how=how)

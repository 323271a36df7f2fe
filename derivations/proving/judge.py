"""The verdict on one claim."""

from collections.abc import Sequence
from functools import partial

from derivations.proving.workers import Stopped, run_limited
from derivations.report import Finding, Verdict
from symbolic.assumptions import Assumptions
from symbolic.notation.tree import Expr


def judge(
    statement: Expr, assumptions: Assumptions, *, seconds: float = 5.0, hints: bool = True
) -> Finding:
    """Judge in this process. Only `run_limited` can hold it to its `seconds`."""
    from derivations.proving.kernel import search_proof

    proof = search_proof(statement, assumptions, seconds=seconds)
    if proof is None:
        return Finding(Verdict.UNDECIDED, "no proof was found", statement, str(statement))
    return Finding(
        Verdict.PROVED,
        proof.method,
        statement,
        str(statement),
        assumptions=assumptions.facts,
        conditions=proof.conditions,
    )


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
        return result.interim
    return Finding(Verdict.UNDECIDED, result.reason, statement, str(statement))

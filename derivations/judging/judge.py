"""The verdict on one claim."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from derivations.judging.timing import last_in_time, timed_out
from derivations.model.report import Finding, Verdict
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Expr

if TYPE_CHECKING:
    from derivations.workers.pool import Stopped


def judge(
    statement: Expr, assumptions: Assumptions, *, seconds: float = 5.0, hints: bool = True
) -> Finding:
    """Judge in this process. Only `run_limited` can be sure to hold it to its `seconds`."""
    # The process that only hands claims to workers never loads the prover.
    from derivations.judging.readings import findings_as_written
    from symbolic.processes.moment import moments_in

    def about_a_process() -> Iterator[Finding]:
        from derivations.judging.moment_claims import judge_process_claim

        yield judge_process_claim(statement, assumptions)

    plain = findings_as_written(statement, assumptions, hints=hints)
    return last_in_time(about_a_process() if moments_in(statement) else plain, statement, seconds)


def judge_all(
    claims: Sequence[tuple[Expr, Assumptions]], *, seconds: float = 5.0, hints: bool = True
) -> list[Finding]:
    """Judge on all cores, each claim under a hard limit of `seconds`."""
    from derivations.workers.pool import run_limited  # A worker does without it.

    tasks = [partial(judge, *claim, seconds=seconds, hints=hints) for claim in claims]
    results = run_limited(tasks, seconds)
    return [settled(result, claim) for result, (claim, _) in zip(results, claims, strict=True)]


def settled(result: "Finding | Stopped", statement: Expr) -> Finding:
    """The finding of a task that judged `statement`, or what it had in hand when it was stopped."""
    if isinstance(result, Finding):
        return result
    if isinstance(result.interim, Finding) and result.interim.claim == str(statement):
        return timed_out(result.interim, result.reason)
    return Finding(Verdict.UNDECIDED, result.reason, statement, str(statement))

"""Refutation first, then proof, for a claim that has one reading."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from derivations.judging import kernel
from derivations.model.report import Finding, Verdict
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.counterexamples import Search
from numeric.witnesses.joint_laws import is_declaration, with_valid_laws
from numeric.witnesses.plain import Counterexample
from symbolic.budget import seconds_left, time_limit
from symbolic.calculus.existence import doubtful_moment
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import names_in
from symbolic.statements.domain import conditions_of
from symbolic.statements.goal import Goal
from symbolic.statements.randomness import random_names
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import FALSE, TRUE, Expr

_FIRST_PROOF_SECONDS = 1.5
_HINT_PROOF_SECONDS = 0.2
_HINT_SECONDS = 0.4
_VACUITY_SECONDS = 0.5


def trial(statement: Expr, assumptions: Assumptions, *, hints: bool) -> Iterator[Finding]:
    """Ever better findings, so that whoever runs out of time can keep the latest."""
    assumptions = _bearing_on(statement, assumptions)
    wholes = [tree.Symbol(name) for name in sorted(assumptions.integers)]
    assumed = (*assumptions.facts, *[tree.Property("integer", tuple(wholes))] * bool(wholes))
    for finding in _findings(Search(statement, assumptions, kernel.holds), hints=hints):
        yield replace(finding, assumptions=assumed)


def _findings(search: Search, *, hints: bool) -> Iterator[Finding]:
    statement, assumptions = search.claim.statement, search.claim.assumptions
    found = search.glance()
    if found is None:
        if not search.has_point() and (why := _vacuity(statement, assumptions)):
            yield Finding(Verdict.UNDECIDED, why)
            return
        yield _unproved(search)
        if (moment := doubtful_moment(statement, assumptions, kernel.holds)) is not None:
            found = search.scrutinise()
            why = f"{moment} is not shown to exist for the declared distribution"
            yield _refuted(found) if found else Finding(Verdict.UNDECIDED, why)
            return
        # Most claims that get here are true and easy, so the long search waits for a short proof.
        proof, is_exhausted = None, False
        # A fault will show on the second try, after the search.
        with suppress(Exception), time_limit(min(_FIRST_PROOF_SECONDS, seconds_left() / 3)):
            proof = _proof(search, seconds_left())
            is_exhausted = search.has_point() and seconds_left() > 0
        if proof is None:
            with at_most(seconds_left() / 2):
                found = search.scrutinise()
            if found is None:
                yield _unproved(search)
                proof = None if is_exhausted else _proof(search, seconds_left())
        if proof:
            yield Finding(Verdict.PROVED, proof.method, conditions=proof.conditions)
    if found:
        yield (finding := _refuted(found))
        if hints:
            yield _with_hints(finding, search, found)


def _proof(search: Search, seconds: float) -> kernel.Proof | None:
    """None is sought for a claim that may be about nothing, or that the search has doubts of."""
    is_about_something = search.has_point() or (
        not search.is_plain and search.plain_facts_have_point()
    )
    if search.is_doubted or not is_about_something:
        return None
    return kernel.search_proof(search.claim.statement, search.claim.assumptions, seconds=seconds)


def _vacuity(statement: Expr, assumptions: Assumptions) -> str | None:
    assumptions = with_valid_laws(assumptions)
    defined = assumptions.given(*conditions_of(statement, assumptions.integers))
    if not kernel.holds(Goal(FALSE, defined), seconds=_VACUITY_SECONDS):
        return None
    if kernel.holds(Goal(FALSE, assumptions), seconds=_VACUITY_SECONDS):
        return "the assumptions contradict each other"
    within = " that the assumptions allow" if assumptions.facts else ""
    return f"the sides are not both defined and real at any point{within}"


def _unproved(search: Search) -> Finding:
    has_point = search.has_point()
    if search.is_doubted:
        return Finding(Verdict.UNDECIDED, "it looks false, but only by an uncertified estimate")
    if has_point and search.held:
        return Finding(Verdict.TESTED, f"no proof was found, but {search.summary()}")
    if has_point or not search.is_plain:
        return Finding(Verdict.UNDECIDED, "no proof was found, and it could not be evaluated")
    why = "no point was found where the assumptions hold and both sides are defined"
    return Finding(Verdict.UNDECIDED, why)


def _refuted(found: Counterexample) -> Finding:
    witness = {
        name: value if isinstance(value, Fraction) else str(value)
        for name, value in sorted(found.values.items())
    }
    if found.culprit is None:
        return Finding(
            Verdict.REFUTED, found.why or "it is false" + " here" * bool(witness), witness=witness
        )
    return Finding(
        Verdict.REFUTED, found.culprit.finding(), witness=witness, sides=found.culprit.sides()
    )


def _with_hints(finding: Finding, search: Search, found: Counterexample) -> Finding:
    from derivations.judging.hints import hints_for

    hints: dict[str, Expr] = {}
    with at_most(_HINT_SECONDS):
        for kind, hint in hints_for(search, found, _is_proved):
            hints[kind] = hint
    return replace(finding, suggestion=hints.get("suggestion"), missing=hints.get("missing"))


def _is_proved(statement: Expr, assumptions: Assumptions) -> bool:
    search = Search(statement, assumptions, kernel.holds)
    return search.glance() is None and _proof(search, _HINT_PROOF_SECONDS) is not None


def _bearing_on(statement: Expr, assumptions: Assumptions) -> Assumptions:
    """Without the facts that are about other things altogether, provided that those can hold."""
    assumptions = _without_idle_laws(statement, assumptions)
    names = names_in(statement)
    apart = {fact: names_in(fact) for fact in assumptions.facts}
    while linked := [fact for fact, own in apart.items() if own & names]:
        names = names.union(*map(apart.pop, linked))
    if apart and not _can_hold(Assumptions(tuple(apart), assumptions.integers)):
        return assumptions
    facts = tuple(fact for fact in assumptions.facts if fact not in apart)
    return Assumptions(facts, assumptions.integers & names)


def _without_idle_laws(statement: Expr, assumptions: Assumptions) -> Assumptions:
    """Distributions of variables that occur nowhere else only limit their parameters."""
    laws = tuple(filter(is_declaration, assumptions.facts))
    others = [fact for fact in assumptions.facts if fact not in laws]
    random = random_names(TRUE, Assumptions(laws))
    if not laws or random & names_in(tree.all_of(statement, *others)):
        return assumptions
    valid = with_valid_laws(assumptions)
    return replace(valid, facts=tuple(fact for fact in valid.facts if fact not in laws))


@lru_cache(256)
def _can_hold(assumptions: Assumptions) -> bool:
    return Search(TRUE, assumptions, kernel.holds).plain_facts_have_point()

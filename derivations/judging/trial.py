"""Refutation first, then proof, for a claim that has one reading."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from derivations.judging import kernel
from derivations.judging.proof_gate import proved
from derivations.judging.refutation_gate import refuted
from derivations.model.proofs import Proof
from derivations.model.report import Finding, Verdict
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.counterexamples import Search
from symbolic.budget import seconds_left, time_limit
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import linked_facts, names_in
from symbolic.statements.domain import conditions_of, negation
from symbolic.statements.elaboration import Statement, elaborate
from symbolic.statements.goal import Goal
from symbolic.statements.hypotheses import Hypothesis, index_names
from symbolic.statements.randomness import (
    are_unrelated,
    declares_chance,
    held_constant,
    random_definitions,
    with_valid_laws,
)
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import unequal
from symbolic.tree.nodes import FALSE, TRUE, Expr
from symbolic.tree.traversal import has_node

_FIRST_PROOF_SECONDS = 1.5
_HINT_PROOF_SECONDS = 0.2
_HINT_SECONDS = 0.4
_VACUITY_SECONDS = 0.5
_CONTRADICTION = "the assumptions contradict each other"
_ABSTRACT = tree.Apply | tree.Indexed | tree.Statistic


def trial(claim: Expr, assumptions: Assumptions, *, hints: bool) -> Iterator[Finding]:
    """Ever better findings, so that whoever runs out of time can keep the latest."""
    statement = elaborate(claim, _bearing_on(claim, assumptions))
    for finding in _findings(_search(statement), hints=hints):
        yield replace(finding, assumptions=statement.written.shown)


def _search(statement: Statement) -> Search[Finding]:
    return Search(statement, kernel.holds, partial(refuted, statement, oracle=kernel.holds))


def _findings(search: Search[Finding], *, hints: bool) -> Iterator[Finding]:
    statement = search.statement
    found = search.glance()
    if found is None:
        if not search.has_point() and (why := _vacuity(statement)):
            yield Finding(Verdict.UNDECIDED, why)
            return
        yield _unproved(search)
        if doubt := kernel.doubt_of_existence(statement):
            yield search.scrutinise() or Finding(Verdict.UNDECIDED, doubt)
            return
        # Most claims that get here are true and easy, so the long search waits for a short proof.
        proof, is_exhausted = None, False
        # A fault will show on the second try, after the search.
        with suppress(Exception), time_limit(min(_FIRST_PROOF_SECONDS, seconds_left() / 3)):
            had_point = search.has_point()  # Each time that it is asked, it looks further.
            proof = _proof(search, seconds_left())
            is_exhausted = had_point and seconds_left() > 0
        if proof is None:
            with at_most(seconds_left() / 2):
                found = search.scrutinise()
            if found is None:
                yield _unproved(search)
                proof = None if is_exhausted else _proof(search, seconds_left())
        if proof:
            yield _proved(proof, search)
    if found:
        yield found
        if hints:
            yield _with_hints(found, search)


def _proved(proof: Proof, search: Search[Finding]) -> Finding:
    """It says what it took an assumption or a name to mean. Assumptions on functions, sequences or
    moments may be at odds in a way that was not seen, so it says too if none was seen to hold."""
    statement, how = search.statement, kernel.notable_methods(proof)
    if indices := {name for known in statement.hypotheses for name in _written_indices(known)}:
        how += f", with the assumptions for every {' and '.join(sorted(indices))}"
    if statement.random and (
        fixed := held_constant(statement.claim, statement.written, statement.random)
    ):
        how += f", with {' and '.join(fixed)} constant"
    if _is_idle_implication(statement):
        return Finding(Verdict.UNDECIDED, "its conclusion is not defined where its premise holds")
    if _has_example(search):
        return proved(proof, how)
    is_hurried = seconds_left() / 2 < _VACUITY_SECONDS
    with at_most(min(_VACUITY_SECONDS, seconds_left() / 2)):
        if any(map(kernel.holds, _denials(statement))):
            return Finding(Verdict.UNDECIDED, _CONTRADICTION)
        is_hurried &= seconds_left() <= 0
    if is_hurried:  # Less time must not give a stronger verdict.
        return Finding(Verdict.UNDECIDED, "time ran out in looking for a contradiction")
    return proved(proof, f"{how}; no example was found that meets the assumptions")


def _is_idle_implication(statement: Statement) -> bool:
    """Such as x < 0 => sqrt(x) > 1, which is defined only where it says nothing."""
    match statement.claim:
        case tree.Logic("implies", (premise, conclusion)) if conditions_of(conclusion):
            case = statement.assumptions.given(premise)
            defined = case.given(*statement.conditions)
            return kernel.holds(Goal(FALSE, defined), seconds=_HINT_PROOF_SECONDS) and not (
                kernel.holds(Goal(FALSE, case), seconds=_HINT_PROOF_SECONDS)
            )
    return False


def _has_example(search: Search[Finding]) -> bool:
    """One law for each variable, and the definitions of others, need none."""
    facts, random = search.statement.assumptions.facts, search.statement.random
    drawn = [fact.variable for fact in facts if isinstance(fact, tree.Distributed)]
    named = random_definitions(facts, random)
    stated = (Hypothesis.of(fact).fact for fact in facts if fact not in named)
    if len({*drawn}) == len(drawn) and not any(
        has_node(fact, _ABSTRACT) or names_in(fact) & random
        for fact in stated
        if not declares_chance(fact)
    ):
        return True
    with at_most(min(_HINT_PROOF_SECONDS, seconds_left() / 3)):
        return search.has_point() or any(search.has_point() for _ in search.each_peek())
    return False


def _written_indices(known: Hypothesis) -> list[str]:
    return [name for name in known.indices if name.isidentifier()]


def _proof(search: Search[Finding], seconds: float) -> Proof | None:
    """None is sought for a claim that may be about nothing, or that the search has doubts of."""
    is_about_something = search.has_point() or (
        not search.is_plain and search.plain_facts_have_point()
    )
    if search.is_doubted or not is_about_something:
        return None
    return kernel.proof_of(search.statement, seconds=seconds)


def _vacuity(statement: Statement) -> str | None:
    assumptions = with_valid_laws(statement.assumptions)
    defined = assumptions.given(*statement.conditions)
    if not kernel.holds(Goal(FALSE, defined), seconds=_VACUITY_SECONDS):
        return None
    if kernel.holds(Goal(FALSE, assumptions), seconds=_VACUITY_SECONDS):
        return _CONTRADICTION
    within = " that the assumptions allow" if statement.hypotheses else ""
    return f"the sides are not both defined and real at any point{within}"


def _denials(statement: Statement) -> Iterator[Goal]:
    """What follows from the assumptions only if they are at odds. For chance, that is the opposite
    of a proved claim or of one of them: no rule for moments would look at a goal that has none."""
    known = statement.assumptions
    if not statement.random:
        yield Goal(FALSE, known.given(*statement.conditions))
        return
    yield Goal(negation(statement.claim), known.given(*statement.conditions))
    for fact in known.facts:
        others = replace(known, facts=tuple(other for other in known.facts if other is not fact))
        if isinstance(fact, tree.Distributed) and not FAMILIES[fact.family].moments_below:
            mean = instance(FAMILIES[fact.family].mean, *fact.parameters)
            yield Goal(unequal(tree.Statistic("E", (fact.variable,)), mean), others)
        elif isinstance(fact, tree.Relation) and has_node(fact, tree.Statistic):
            yield Goal(negation(fact), others)
        elif isinstance(fact, tree.Relation) and names_in(fact) & statement.random:
            yield Goal(tree.Statistic("Pr", (fact,)) < 1, others)


def _unproved(search: Search[Finding]) -> Finding:
    has_point = search.has_point()
    if search.is_doubted:
        return Finding(Verdict.UNDECIDED, "it looks false, but only by an uncertified estimate")
    if search.is_suspected:
        why = "it seems to fail in a special case, but that was not shown to meet the assumptions"
        return Finding(Verdict.UNDECIDED, why)
    if has_point and search.held:
        return Finding(Verdict.TESTED, f"no proof was found, but {search.summary()}")
    if has_point or not search.is_plain:
        return Finding(Verdict.UNDECIDED, "no proof was found, and it could not be evaluated")
    why = "no point was found where the assumptions hold and both sides are defined"
    return Finding(Verdict.UNDECIDED, why)


def _with_hints(finding: Finding, search: Search[Finding]) -> Finding:
    from derivations.judging.hints import hints_for

    hints: dict[str, Expr] = {}
    with at_most(_HINT_SECONDS):
        for kind, hint in hints_for(search, partial(_is_proved, search.statement.claim)):
            hints[kind] = hint
    return replace(finding, suggestion=hints.get("suggestion"), missing=hints.get("missing"))


def _is_proved(refuted_claim: Expr, claim: Expr, assumptions: Assumptions) -> bool:
    """A hint has been tried at many points in floats, so a brief look will do. But a bound that
    was moved past the witness often fails further out, and a failed proof costs far more."""
    search = _search(elaborate(claim, assumptions))
    is_new_bound = claim != refuted_claim and getattr(claim, "operator", "==") != "=="
    look = search.glance if is_new_bound else search.peek
    return look() is None and _proof(search, _HINT_PROOF_SECONDS) is not None


def _bearing_on(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """Without the facts that are about other things altogether, provided that those can hold."""
    lists = [f for f in assumptions.facts if getattr(f, "name", "") in ("constant", "random")]
    assumptions = replace(assumptions, facts=tuple(f for f in assumptions.facts if f not in lists))
    assumptions = _without_idle_laws(claim, assumptions)
    facts = linked_facts(claim, assumptions.facts)
    names = names_in(tree.all_of(claim, *facts))
    apart = [fact for fact in assumptions.facts if fact not in facts]
    if apart and not can_hold(Assumptions(tuple(apart), assumptions.integers)):
        return assumptions.given(*lists)
    used = (fact for fact in lists if names_in(fact) & names)
    return Assumptions((*facts, *used), assumptions.integers & names)


def _without_idle_laws(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """Distributions of variables that occur nowhere else only limit their parameters."""
    laws = tuple(filter(declares_chance, assumptions.facts))
    others = [fact for fact in assumptions.facts if fact not in laws]
    if not laws or not are_unrelated(laws):
        return assumptions
    drawn = [law for law in laws if isinstance(law, tree.Distributed)]
    parameters = tree.all_of(*(part for law in drawn for part in law.parameters))
    random = elaborate(TRUE, Assumptions(laws)).random
    # A parameter that is random, or moves with an index, is limited at each of its values.
    moving = random.union(*map(index_names, drawn))
    if random & names_in(tree.all_of(claim, *others)) or moving & names_in(parameters):
        return assumptions
    if has_node(parameters, tree.Binder):  # No condition says where a series converges.
        return assumptions
    valid = with_valid_laws(assumptions)
    return replace(valid, facts=tuple(fact for fact in valid.facts if fact not in laws))


@lru_cache(256)
def can_hold(assumptions: Assumptions) -> bool:
    return _search(elaborate(TRUE, assumptions)).plain_facts_have_point()

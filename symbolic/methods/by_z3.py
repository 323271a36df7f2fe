"""Polynomial comparisons, radicals, floors and pieces, by z3."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference, difference_of
from symbolic.methods.smt import Problem, relevant
from symbolic.methods.smt_lemmas import ORDER, TANGENTS, Lemmas
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.nodes import FALSE, ZERO, Expr, Relation

_QUICK, _THOROUGH = 60_000, 1_500_000
_HOPELESS = Reduction("z3", (Goal(FALSE, Assumptions()),), final=True)


def by_z3(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    for problem in _problems(goal, ORDER):
        answer = problem.is_impossible(_QUICK)
        if answer:
            yield Reduction("z3")
        elif answer is False and problem.is_exact:
            yield _HOPELESS
        elif answer is False:
            return


def by_z3_at_length(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """With more steps for a problem that z3 can take whole, and more lemmas for any other."""
    for problem in _problems(goal, ORDER, TANGENTS):
        if problem.is_impossible(_THOROUGH if problem.is_exact else _QUICK):
            yield Reduction("z3" if problem.is_exact else "z3 with tangent lines")


def _problems(goal: Goal, *lemmas: Lemmas) -> Iterator[Problem]:
    """The goal in normal form, which relates its atoms; and as written, which keeps its shape."""
    facts = relevant(goal.statement, goal.assumptions.facts)
    with suppress(Unsupported):
        if difference := difference_of(goal):
            normal = [_normalised(fact, difference) for fact in facts]
            problem = _denial(difference.claim(difference.core.tree()), normal, goal, lemmas)
            for atom in difference.algebra.ring.atoms.values():
                problem.confine(atom.expr, atom.values)
            problem.is_exact &= len(facts) == len(goal.assumptions.facts)
            yield problem
    problem = _denial(goal.statement, facts, goal, lemmas)
    problem.is_exact &= len(facts) == len(goal.assumptions.facts)
    yield problem


def _denial(statement: Expr, facts: list[Expr], goal: Goal, lemmas: tuple[Lemmas, ...]) -> Problem:
    problem = Problem(goal.assumptions.integers)
    problem.require(negation(statement))
    problem.assume(facts)
    problem.add_lemmas(*lemmas)
    return problem


def _normalised(fact: Expr, difference: Difference) -> Expr:
    with suppress(Unsupported):
        if isinstance(fact, Relation):
            value = difference.algebra.convert(fact.left - fact.right)
            return Relation(fact.operator, value.tree(), ZERO)
    return fact

"""The solvers' work, on trees. Each answer is proved, or else `Unsupported` is raised."""

from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

from derivations.judging import kernel
from derivations.judging.moment_formulas import with_closed_forms
from derivations.judging.readings import with_e_settled
from derivations.model.worked import Working
from symbolic.algebra.presentation import tidy, with_plain_counters
from symbolic.budget import seconds_left
from symbolic.calculus.closed_forms import prepare, resolve
from symbolic.calculus.equation_roots import zeros
from symbolic.calculus.polynomials import at
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.moment import moments_in
from symbolic.propose.minimisers import minimisers
from symbolic.propose.proposer import SYMPY
from symbolic.propose.sign_conditions import by_signs
from symbolic.propose.subjects import Case, domain_of_subject
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import is_limited
from symbolic.statements.elaboration import elaborate
from symbolic.statements.implicit_sorts import has_other_sorts, without_idle_declarations
from symbolic.statements.randomness import declares_chance, with_valid_laws
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr, Optimum, Relation, Symbol
from symbolic.tree.traversal import free_symbols, has_node, walk

_Node = TypeVar("_Node", bound=Expr)


def working_of(subject: Expr, unknown: Symbol | None, assumptions: Assumptions) -> Working:
    from derivations.solving.working import derived
    from derivations.solving.worksheet import Worksheet

    if isinstance(subject, Optimum):
        _require_own_range(subject, assumptions)
    subject, sheet = Worksheet.about(subject, assumptions)
    result = derived(subject, sheet, unknown)
    return Working(tuple(sheet.lines), result, tuple(sheet.provisos))


def _require_own_range(optimum: Optimum, assumptions: Assumptions) -> None:
    """An optimum is over its interval, so an assumption on its variable would go unheeded."""
    x = optimum.variable
    if x.name not in assumptions.integers and is_limited(optimum, assumptions, kernel.holds):
        raise InvalidInput(f"give the range of {x} with the optimum, not as an assumption")


def optimisers_in_range(optimum: Optimum, assumptions: Assumptions) -> tuple[Case, ...]:
    _require_own_range(optimum, assumptions)
    return optimisers_of(optimum, assumptions)


def optimisers_of(optimum: Optimum, assumptions: Assumptions) -> tuple[Case, ...]:
    """The cases of an argmin or argmax."""
    optimum, assumptions = _posed(optimum, assumptions)
    resolver, setting = prepare(optimum, assumptions, kernel.holds, SYMPY)
    problem = resolver.problem(optimum, setting)
    cases = minimisers(problem, setting)
    for case in cases:
        known = setting.assumptions.given(case.condition)
        if case.point is None:
            level = at(problem.body, problem.x, problem.some_point())
            _prove(equal(problem.body, level), known.given(*problem.within(problem.x)))
        else:
            _prove(equal(optimum, case.point), known)
    if len(cases) > 1 or cases[0].condition != tree.TRUE:
        _prove(tree.Logic("or", (tree.FALSE, *(case.condition for case in cases))), assumptions)
    return tuple(replace(c, point=c.point and with_plain_counters(c.point, optimum)) for c in cases)


def equivalent_condition(claim: Expr, assumptions: Assumptions) -> Expr:
    if not isinstance(claim, Relation) or claim.operator == "~=":
        raise InvalidInput(f"{claim} is not a single comparison")
    claim, assumptions = _posed(claim, assumptions)
    resolver, setting = prepare(claim, assumptions, kernel.holds, SYMPY)
    plain = resolver.resolve(claim, setting)
    assert isinstance(plain, Relation)
    condition = by_signs(plain, setting)
    _prove(tree.Logic("iff", (claim, condition)), setting.assumptions)
    return condition


def closed_form_of(expr: Expr, assumptions: Assumptions) -> Expr:
    """The shortest form that is proved."""
    from symbolic.propose.desk import Desk
    from symbolic.propose.short_forms import short_forms

    if isinstance(expr, tree.Condition):
        raise InvalidInput(f"{expr} is a claim, not a quantity")
    if _is_sorted(expr, assumptions):
        return working_of(expr, None, assumptions).formula
    expr, assumptions = _posed(expr, assumptions)
    if (found := resolve(expr, assumptions, kernel.holds, SYMPY)) is None:
        with suppress(Unsupported):
            work = working_of(expr, None, assumptions)
            if work.steps and not work.conditions:
                return work.formula
        raise Unsupported("no method applies under these assumptions")
    *shorter, longest = short_forms(found, Desk(*prepare(expr, assumptions, kernel.holds), expr))
    for form in shorter:
        proof = kernel.search_proof(equal(expr, form), assumptions, seconds=seconds_left() / 2)
        if proof is not None and not proof.conditions:
            return form
    _prove(equal(expr, longest), assumptions)
    return longest


def solution_of(equation: Expr, unknown: Symbol, assumptions: Assumptions) -> Expr:
    if not isinstance(equation, Relation) or equation.operator != "==":
        raise InvalidInput(f"{equation} is not an equation")
    if unknown.name not in free_symbols(equation):
        raise InvalidInput(f"{unknown} does not occur in {equation}")
    if _is_sorted(equation, assumptions):
        work = working_of(equation, unknown, assumptions)
        if work.conditions:
            raise Unsupported(f"that needs the assumption {work.conditions[0]}")
        return work.formula
    equation, assumptions = _posed(equation, assumptions)
    resolver, setting = prepare(equation, assumptions, kernel.holds, SYMPY)
    gap = resolver.resolve(equation.left - equation.right, setting)
    facts = setting.assumptions.facts
    limits = [fact for fact in facts if unknown.name in free_symbols(fact)]
    if unknown.name in assumptions.integers:
        limits.append(tree.Property("integer", (unknown,)))
    rest = Assumptions(tuple(f for f in facts if f not in limits), assumptions.integers)
    _, parameters = prepare(gap, rest, kernel.holds)
    proposed = [zero for zero in zeros(gap, unknown, setting) if parameters.is_defined(zero)]
    found = [
        value
        for value in dict.fromkeys(
            with_plain_counters(tidy(zero, rest), equation) for zero in proposed
        )
        if parameters.holds(*(at(c, unknown, value) for c in [*limits, equal(gap, 0)]))
    ]
    if not found:
        raise Unsupported("no solution is shown to exist wherever the assumptions hold")
    if len(found) > 1:
        raise Unsupported(f"both {found[0]} and {found[1]} solve it; add an assumption")
    _prove(equal(unknown, found[0]), setting.assumptions.given(equal(gap, 0)))
    return found[0]


def _is_sorted(expr: Expr, assumptions: Assumptions) -> bool:
    return has_other_sorts(expr, without_idle_declarations(expr, assumptions))


def _posed(expr: _Node, assumptions: Assumptions) -> tuple[_Node, Assumptions]:
    """With a process's moments worked out, under the facts that bear on it, where it is defined."""
    if _is_sorted(expr, assumptions):
        raise Unsupported("this solver is for real numbers only")
    assumptions = without_idle_declarations(expr, assumptions)
    if moments_in(expr):
        expr = cast(_Node, with_closed_forms(expr, assumptions))
    statement = elaborate(*with_e_settled(expr, assumptions))
    expr, assumptions = cast(_Node, statement.claim), statement.assumptions
    facts = assumptions.facts
    if not has_node(expr, tree.Statistic | tree.Indexed):
        names = {node.name for node in walk(expr) if isinstance(node, Symbol)}
        comparisons = [f for f in with_valid_laws(assumptions).facts if not declares_chance(f)]
        for _ in facts:
            names.update(*(used for used in map(free_symbols, comparisons) if used & names))
        facts = tuple(fact for fact in comparisons if free_symbols(fact) & names)
    relevant = Assumptions(integers=assumptions.integers).given(*facts)
    return expr, relevant.given(*domain_of_subject(expr, assumptions))


def _prove(statement: Expr, assumptions: Assumptions) -> None:
    if kernel.search_proof(statement, assumptions, seconds=seconds_left()) is None:
        raise Unsupported(f"could not prove that {statement}")

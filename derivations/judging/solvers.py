"""Solvers whose answers are proved before they are returned.

Each public function reads its formulas and hands them to a twin that works on trees.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeVar, cast

from derivations.judging import kernel
from derivations.model.formulas import Formula, read, read_condition
from symbolic.algebra.presentation import tidy
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.calculus.closed_forms import NoValue, prepare, resolve
from symbolic.calculus.equation_roots import zeros
from symbolic.calculus.polynomials import at, line
from symbolic.calculus.setting import NeedsCases
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.moment import moments_in
from symbolic.propose.minimisers import Case, minimisers
from symbolic.propose.sign_conditions import by_signs
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import is_limited
from symbolic.statements.domain import conditions_of
from symbolic.statements.elaboration import elaborate, linked
from symbolic.statements.randomness import declares_chance, with_valid_laws
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import INFINITY, Expr, Optimum, Relation, Symbol
from symbolic.tree.traversal import free_symbols, walk

__all__ = ["Case", "argmax", "argmin", "closed_form", "conditions_for", "solve_for"]

SECONDS = 20.0
_Node = TypeVar("_Node", bound=Expr)
Over = str | tuple[str, Formula, Formula]
"""A name, for the whole real line, or (name, lower, upper)."""


def argmin(
    expr: Formula, over: Over, *, assume: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> tuple[Case, ...]:
    """Where `expr` is least, with one case for each range of the parameters.

    >>> [str(case) for case in argmin("p*(a - q)", over=("p", 0, 1))]
    ['0 if a > q', '1 if a < q', 'any point if a == q']
    """
    return _optimisers("argmin", expr, over, assume, integers)


def argmax(
    expr: Formula, over: Over, *, assume: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> tuple[Case, ...]:
    """Where `expr` is greatest, with one case for each range of the parameters."""
    return _optimisers("argmax", expr, over, assume, integers)


def conditions_for(
    claim: Formula, *, assume: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> Expr:
    """A condition on the signs of its factors that is equivalent to the comparison `claim`."""
    return equivalent_condition(*_with_assumptions(read_condition(claim), assume, integers))


def closed_form(
    expr: Formula, *, assume: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> Expr:
    """`expr` with its sums, products, limits, derivatives, integrals and moments worked out."""
    return closed_form_of(*_with_assumptions(read(expr), assume, integers))


def solve_for(
    equation: Formula, name: str, *, assume: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> Expr:
    """The one value of `name` that meets the equation and the assumptions."""
    claim, assumptions = _with_assumptions(read_condition(equation), assume, integers)
    return solution_of(claim, _variable(name), assumptions)


def optimisers_of(optimum: Optimum, assumptions: Assumptions) -> tuple[Case, ...]:
    """The cases of an argmin or argmax."""
    with _solving(f"find {optimum}"):
        optimum, assumptions = _posed(optimum, assumptions)
        resolver, setting = prepare(optimum, assumptions, kernel.holds)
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
    return cases


def equivalent_condition(claim: Expr, assumptions: Assumptions) -> Expr:
    if not isinstance(claim, Relation) or claim.operator == "~=":
        raise InvalidInput(f"{claim} is not a single comparison")
    with _solving(f"find the conditions for {claim}"):
        claim, assumptions = _posed(claim, assumptions)
        resolver, setting = prepare(claim, assumptions, kernel.holds)
        plain = resolver.resolve(claim, setting)
        assert isinstance(plain, Relation)
        condition = by_signs(plain, setting)
        _prove(tree.Logic("iff", (claim, condition)), setting.assumptions)
    return condition


def closed_form_of(expr: Expr, assumptions: Assumptions) -> Expr:
    if isinstance(expr, tree.Condition):
        raise InvalidInput(f"{expr} is a claim, not a quantity")
    with _solving(f"find a closed form of {expr}"):
        expr, assumptions = _posed(expr, assumptions)
        if (found := resolve(expr, assumptions, kernel.holds)) is None:
            raise Unsupported("no method applies under these assumptions")
        value = tidy(found, assumptions)
        _prove(equal(expr, value), assumptions)
    return value


def solution_of(equation: Expr, unknown: Symbol, assumptions: Assumptions) -> Expr:
    if not isinstance(equation, Relation) or equation.operator != "==":
        raise InvalidInput(f"{equation} is not an equation")
    if unknown.name not in free_symbols(equation):
        raise InvalidInput(f"{unknown} does not occur in {equation}")
    with _solving(f"solve {equation} for {unknown}"):
        equation, assumptions = _posed(equation, assumptions)
        resolver, setting = prepare(equation, assumptions, kernel.holds)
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
            for value in dict.fromkeys(tidy(zero, rest) for zero in proposed)
            if parameters.holds(*(at(c, unknown, value) for c in [*limits, equal(gap, 0)]))
        ]
        if not found:
            raise Unsupported("no solution is shown to exist wherever the assumptions hold")
        if len(found) > 1:
            raise Unsupported(f"both {found[0]} and {found[1]} solve it; add an assumption")
        # Between two solutions on an interval, the slope would vanish.
        on_interval = all(
            isinstance(c, Relation)
            and c.operator != "!="
            and line(c.left - c.right, unknown, setting)
            for c in limits
        )
        steep = unequal(tree.Derivative(gap, unknown, unknown), 0)
        if not (on_interval and setting.holds(steep)):
            _prove(equal(unknown, found[0]), setting.assumptions.given(equal(gap, 0)))
    return found[0]


def _optimisers(
    kind: Literal["argmin", "argmax"],
    expr: Formula,
    over: Over,
    assume: Iterable[Formula],
    integers: Iterable[str],
) -> tuple[Case, ...]:
    bounds = (over, -INFINITY, INFINITY) if isinstance(over, str) else over
    if not isinstance(bounds, tuple | list) or len(bounds) != 3:
        raise InvalidInput(f"over={over!r} should be a name, or (name, lower, upper)")
    body, lower, upper = map(read, (expr, *bounds[1:]))
    if any(isinstance(part, tree.Condition) for part in (body, lower, upper)):
        raise InvalidInput(f"{kind} takes quantities, not claims")
    node = Optimum(body, _variable(bounds[0]), kind, lower, upper)
    optimum, assumptions = _with_assumptions(node, assume, integers)
    assert isinstance(optimum, Optimum)
    x = optimum.variable
    if x.name not in assumptions.integers and is_limited(optimum, assumptions, kernel.holds):
        raise InvalidInput(f"give the range of {x} in over=, not as an assumption")
    return optimisers_of(optimum, assumptions)


def _variable(name: Formula) -> Symbol:
    if not isinstance(symbol := read(name), Symbol):
        raise InvalidInput(f"{name!r} is not the name of a variable")
    return symbol


def _with_assumptions(
    expr: Expr, assume: Iterable[Formula], integers: Iterable[str]
) -> tuple[Expr, Assumptions]:
    texts = [assume] if isinstance(assume, str) else assume
    names = [
        _variable(name).name for name in ([integers] if isinstance(integers, str) else integers)
    ]
    return linked(expr, Assumptions().given(*map(read_condition, texts), integers=names))


def _posed(expr: _Node, assumptions: Assumptions) -> tuple[_Node, Assumptions]:
    """With a process's moments worked out, under the facts that bear on it, where it is defined."""
    if moments_in(expr):
        from derivations.judging.moment_formulas import with_closed_forms

        expr = cast(_Node, with_closed_forms(expr, assumptions))
    statement = elaborate(expr, assumptions)
    expr, assumptions = cast(_Node, statement.claim), statement.assumptions
    facts = assumptions.facts
    if not any(isinstance(node, tree.Statistic | tree.Indexed) for node in walk(expr)):
        names = {node.name for node in walk(expr) if isinstance(node, Symbol)}
        comparisons = [f for f in with_valid_laws(assumptions).facts if not declares_chance(f)]
        for _ in facts:
            names.update(*(used for used in map(free_symbols, comparisons) if used & names))
        facts = tuple(fact for fact in comparisons if free_symbols(fact) & names)
    relevant = Assumptions(integers=assumptions.integers).given(*facts)
    return expr, relevant.given(*conditions_of(expr, assumptions.integers))


def _prove(statement: Expr, assumptions: Assumptions) -> None:
    if kernel.search_proof(statement, assumptions, seconds=seconds_left()) is None:
        raise Unsupported(f"could not prove that {statement}")


@contextmanager
def _solving(task: str) -> Iterator[None]:
    try:
        with time_limit(SECONDS):
            yield
    except (Unsupported, NoValue) as error:
        raise InvalidInput(f"cannot {task}: {error}") from None
    except NeedsCases as need:
        raise InvalidInput(f"cannot {task} without knowing whether {need.condition}") from None
    except OutOfTime:
        raise InvalidInput(f"cannot {task} in {SECONDS:g} seconds") from None

"""Claims about argmin and argmax, each of which stands for the set of all optimisers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.closed_forms import prepare
from symbolic.calculus.least_points import Problem
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import Resolver
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.errors import Unsupported
from symbolic.functions.names import RECORDS
from symbolic.statements.domain import is_infinite, negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal
from symbolic.tree.nodes import Call, Expr, Optimum, Relation
from symbolic.tree.traversal import free_symbols

_INCREASING = {name for (name, _), f in RECORDS.items() if f.trend > 0 and f.parity != 1}


def by_optimisers(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    match goal.statement:
        case Relation("==", Optimum(kind="argmin" | "argmax") as optimum, other) | Relation(
            "==", other, Optimum(kind="argmin" | "argmax") as optimum
        ):
            resolver, setting = prepare(goal.statement, goal.assumptions, oracle)
        case _:
            return
    try:
        yield from _reductions(goal, optimum, other, resolver, setting)
    except NeedsCases as need:
        names, cases = free_symbols(need.condition), (need.condition, negation(need.condition))
        is_new = not set(cases) & set(goal.assumptions.facts)
        if (
            is_new
            and names
            and names <= free_symbols(goal.statement)
            and not setting.is_random(need.condition)
            and setting.is_defined(cases[0])
        ):
            yield Reduction("cases", tuple(goal.instead(goal.statement, case) for case in cases))


def _reductions(
    goal: Goal, optimum: Optimum, other: Expr, resolver: Resolver, setting: Setting
) -> Iterator[Reduction]:
    problem = resolver.problem(optimum, setting)
    if isinstance(other, Optimum) and other.kind.startswith("arg"):
        second = resolver.problem(other, setting)
        if _ordered_alike(problem, second, setting):
            yield Reduction("an increasing map keeps the optimisers")
        elif (point := second.minimiser(setting)) and problem.is_minimiser(point, setting):
            yield Reduction("both have the same single optimiser")
    elif isinstance(other, tree.Piecewise) and not setting.is_random(other):
        cases, earlier = [], list[Expr]()
        for value, when in other.branches:
            cases.append(goal.instead(equal(optimum, value), *earlier, when))
            earlier.append(negation(when))
        yield Reduction("cases", tuple(cases))
    elif problem.is_minimiser(resolver.part(other, setting), setting):
        yield Reduction("the sign of the slope")


def _ordered_alike(first: Problem, second: Problem, setting: Setting) -> bool:
    """Whether the two are defined at the same points, and one is an increasing map of the other."""
    for a, b in [(first.lower, second.lower), (first.upper, second.upper)]:
        if a != b and (is_infinite(a) or is_infinite(b) or not setting.is_zero(a - b)):
            return False
    second = replace(second, body=at(second.body, second.x, first.x), x=first.x)
    anywhere = setting.given(*first.within(first.x))
    domains = [setting.conditions_of(problem.body) for problem in (first, second)]
    defined = anywhere.given(*domains[0])
    if not defined.holds(*domains[1]) or not anywhere.given(*domains[1]).holds(*domains[0]):
        return False
    name = first.x.name
    for f, g in product(*(list(_equivalents(p.body, name, defined)) for p in (first, second))):
        with suppress(Unsupported):
            scale = defined.simplify(differentiate(f, name) / differentiate(g, name))
            if depends_on(scale, name) or not setting.holds(scale > 0):
                continue
            if not depends_on(defined.simplify(f - scale * g), name):
                return True
    return False


def _equivalents(body: Expr, name: str, setting: Setting) -> Iterator[Expr]:
    """Functions that put any two points in the same order as `body` does."""
    yield body
    sign = 1
    while parts := _outer_map(body, name, setting):
        direction, body = parts
        sign *= direction
        yield sign * body
    if own_sign := setting.known_sign(body):
        yield sign * own_sign * call("log", own_sign * body)


def _outer_map(body: Expr, name: str, setting: Setting) -> tuple[int, Expr] | None:
    """The inner function, and whether `body` rises (1) or falls (-1) strictly with it."""
    sign = None
    match body:
        case tree.Neg(inner):
            sign = -1
        case Call(function, (inner,)) if function in _INCREASING:
            sign = 1
        case Call("Abs", (argument,)):
            inner, sign = argument**2, 1
        case tree.Div(inner, bottom) if not depends_on(bottom, name):
            sign = setting.known_sign(bottom)
        case tree.Div(top, inner) if not depends_on(top, name) and setting.known_sign(inner):
            sign = setting.known_sign(-top)
        case tree.Add(parts) | tree.Mul(parts) if sum(depends_on(p, name) for p in parts) == 1:
            (inner,) = (part for part in parts if depends_on(part, name))
            others = tree.Mul((tree.ONE, *(part for part in parts if part is not inner)))
            sign = 1 if isinstance(body, tree.Add) else setting.known_sign(others)
        case tree.Pow(inner, exponent) if not depends_on(exponent, name):
            if setting.holds(inner > 0) or setting.holds(inner >= 0, exponent > 0):
                sign = setting.known_sign(exponent)
        case tree.Pow(base, inner) if not depends_on(base, name) and setting.holds(base > 0):
            sign = setting.known_sign(base - 1)
    return (sign, inner) if sign else None

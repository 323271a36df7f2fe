"""The twins of `system_solvers`. SymPy proposes each answer, and the judge proves it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import sympy

from derivations.solving.equation_working import Solution, as_equations, solved, system_solved
from derivations.solving.optimum_working import best_point
from derivations.solving.worksheet import Worksheet
from symbolic.calculus.polynomials import at
from symbolic.errors import InvalidInput, Unsupported
from symbolic.propose.desk import Desk, tried
from symbolic.propose.short_forms import short_forms
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import hidden_dependent, subscripted_dependent
from symbolic.statements.domain import conditions_of, is_infinite, negation
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, equal, indicator, minus, plus, power, times, unequal
from symbolic.tree.nodes import ZERO, Apply, Derivative, Expr, Relation, Symbol, all_of, as_fraction
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_PRIME = "_prime"


def solutions_of(
    equations: Sequence[Relation], unknowns: Sequence[Symbol], assumptions: Assumptions
) -> list[Solution]:
    """The working shows that there are no others. That each is one is shown here."""
    with _sheet(equations, unknowns, assumptions) as (system, sheet):
        if len(system) == len(unknowns) == 1:
            points = [{unknowns[0].name: root} for root in solved(system[0], unknowns[0], sheet)]
        else:
            points = system_solved(system, unknowns, sheet)
    outside, limits = sheet.apart_from(unknowns)
    kept = []
    for point in points:
        if all(outside.proves(substitute(fact, point), "") for fact in [*limits, *system]):
            kept.append(point)
        elif not sheet.proves(negation(as_equations(point)), ""):
            raise Unsupported(
                f"{as_equations(point)} is not shown to be a solution wherever the assumptions hold"
            )
    return kept


def best_of(
    objective: Expr,
    unknowns: Sequence[Symbol],
    constraints: Sequence[Relation],
    sign: int,
    assumptions: Assumptions,
) -> tuple[Solution, Expr]:
    with _sheet([equal(objective, 0), *constraints], unknowns, assumptions) as (
        (first, *rest),
        sheet,
    ):
        return best_point(first.left, unknowns, rest, sign, sheet)


def recurrence_solved(
    rule: Relation, term: Apply, start: Sequence[Relation], assumptions: Assumptions
) -> Expr:
    """A formula that meets the rule and its first values is the only one, by induction."""
    (n,) = term.arguments
    assert isinstance(n, Symbol)
    _require_constants(rule, term, assumptions)
    desk = Worksheet(assumptions.given(integers=[n.name])).desk(rule)
    shifts = {node: as_fraction(desk.tidy(node.arguments[0] - n)) for node in _calls(rule, term)}
    firsts = {
        as_fraction(fact.left.arguments[0]): fact.right
        for fact in start
        if fact.left in _calls(fact, term) and isinstance(fact.left, Apply)
    }
    offsets, places = (
        [k for k in found if k is not None and k.denominator == 1]
        for found in (shifts.values(), firsts)
    )
    if len(offsets) < max(2, len(shifts)):
        raise InvalidInput(f"{rule} must link {term.function} at {n} plus whole numbers")
    order = int(max(offsets) - min(offsets))
    if len(places) != order or len(start) != order or max(places) - min(places) != order - 1:
        raise InvalidInput(
            f"give the first {order} value(s) in start=, as in {term.function}(0) = 1"
        )
    if any(n.name in free_symbols(value) or _calls(value, term) for value in firsts.values()):
        raise InvalidInput(f"a first value must not depend on {n} or on {term.function}")
    known, _ = Worksheet(assumptions).apart_from([n])
    sheet = Worksheet(known.assumptions.given(n >= min(places) - min(offsets), integers=[n.name]))
    desk = sheet.desk(rule)
    gap, newest = desk.out(rule.left - rule.right), max(shifts, key=lambda node: shifts[node] or 0)
    weight = desk.neat(gap.diff(desk.out(newest)))
    if _calls(weight, term) or not sheet.proves(unequal(weight, 0), ""):
        raise Unsupported(f"it is not shown to fix {newest}")
    values = {desk.out(fact.left): desk.out(fact.right) for fact in start}
    found = desk.ask(sympy.rsolve, gap, desk.out(term), values)
    if found is None:
        raise Unsupported("SymPy found no formula")
    return _first_proved(desk.back(found), rule, term, start, sheet, known)


def ode_solved(
    rule: Relation, function: Apply, start: Sequence[Relation], assumptions: Assumptions
) -> Expr:
    (x,) = function.arguments
    assert isinstance(x, Symbol)

    def as_derivative(node: Expr) -> Expr:
        if isinstance(node, Apply) and node.function.startswith(function.function + _PRIME):
            return Derivative(function, x, node.arguments[0], node.function.count(_PRIME))
        return node

    rule, *start = (equal(*children(transform(fact, as_derivative))) for fact in (rule, *start))
    _require_constants(rule, function, assumptions)
    sheet = Worksheet(assumptions)
    desk = sheet.desk(rule)

    taken = free_symbols(all_of(rule, *start, *assumptions.facts))

    def out(expr: Expr) -> Any:
        return desk.out(expr, whole=True)

    def proposals() -> Iterator[Expr]:
        values = {out(fact.left): out(fact.right) for fact in start}
        found = desk.ask(
            sympy.dsolve, out(rule.left - rule.right), out(function), ics=values or None
        )
        for solution in found if isinstance(found, list) else [found]:
            if solution.lhs == out(function):
                constants = (
                    solution.free_symbols - out(all_of(rule, *start)).free_symbols - {out(x)}
                )
                names = (f"C_{j}" for j in count(1) if f"C_{j}" not in taken)
                fresh = {c: sympy.Symbol(next(names)) for c in sorted(constants, key=str)}
                yield desk.back(solution.rhs.xreplace(fresh))

    if not has_node(rule, Derivative):
        raise InvalidInput(f"{rule} has no derivative of {function}")
    for formula in tried(proposals):
        sheet = Worksheet(assumptions)
        sheet.where_defined(formula)
        if cases := [c for c in sheet.provisos if free_symbols(c) <= taken - {x.name}]:
            raise Unsupported(f"the answer depends on whether {cases[0]}; assume that")
        return _first_proved(
            formula, rule, function, start, sheet, Worksheet(assumptions).apart_from([x])[0]
        )
    raise Unsupported("SymPy found no formula")


def series_of(f: Expr, x: Symbol, point: Expr, order: int, assumptions: Assumptions) -> Expr:
    """What is left over is proved to be smaller than the last power that is kept."""
    limit, sheet = Worksheet.about(tree.Limit(f, x, point), assumptions)
    assert isinstance(limit, tree.Limit)
    desk = sheet.desk(limit).within(limit)
    small = 1 / x if is_infinite(point) else minus(x, point)
    h = sympy.Dummy(positive=True)
    moved = (1 if point == tree.INFINITY else -1) / h if is_infinite(point) else desk.out(point) + h
    found = desk.ask(
        sympy.series, desk.out(limit.body).subs(desk.out(x), moved), h, 0, order
    ).removeO()
    weights: dict[Any, Any] = {}
    for term in sympy.Add.make_args(sympy.expand(found)):
        weight, degree = term.as_coeff_exponent(h)
        weights[degree] = weights.get(degree, 0) + weight
    base = -small if point == -tree.INFINITY else small

    def written(degree: Any) -> Expr:
        weight = weights[degree].subs(h, desk.out(base))
        if is_infinite(point) or point == ZERO:
            return desk.neat(weight * desk.out(base) ** degree)
        return times(desk.neat(weight), power(base, desk.back(degree)))

    terms = [written(degree) for degree in sorted(weights)]
    total = tree.Add(tuple(terms)) if len(terms) > 1 else plus(*terms)
    last = max(order - 1, *weights)
    rest = tree.Limit((limit.body - total) / power(base, desk.back(last)), x, point)
    if not sheet.proves(equal(rest, 0), "") or not _has_value_near(total, limit, sheet):
        raise Unsupported("SymPy's terms could not be proved right on both sides of the point")
    return total


def _has_value_near(terms: Expr, limit: tree.Limit, sheet: Worksheet) -> bool:
    """Wherever the function has one, since a limit ignores a side on which the terms have none."""
    x, point = limit.variable, limit.point
    given, needed = (all_of(*conditions_of(part)) for part in (limit.body, terms))
    if is_infinite(point) or x.name not in free_symbols(needed):
        return True
    near = [given, unequal(x, point), x > point - HALF, x < point + HALF]
    gap = replace(limit, body=indicator(all_of(given, negation(needed))))
    return sheet.proves(needed, "", given=near) or sheet.proves(equal(gap, 0), "")


@contextmanager
def _sheet(
    equations: Sequence[Relation], unknowns: Sequence[Symbol], assumptions: Assumptions
) -> Iterator[tuple[list[Relation], Worksheet]]:
    """The work on it may need the equations to be defined, and nothing more."""
    whole, sheet = Worksheet.about(tree.Logic("and", tuple(equations)), assumptions)
    if lost := [x for x in unknowns if x.name not in free_symbols(whole)]:
        raise InvalidInput(f"{lost[0]} is not a variable in {whole}; give it another name")
    system = [part for part in children(whole) if isinstance(part, Relation)]
    sheet.where_defined(all_of(*system))
    domain = len(sheet.provisos)
    yield system, sheet
    if sheet.provisos[domain:]:
        raise Unsupported(f"the answer depends on whether {sheet.provisos[domain]}; assume that")


def _require_constants(rule: Relation, unknown: Apply, assumptions: Assumptions) -> None:
    """To solve is to add up over the variable, with every other name held fixed."""
    (x,), facts = unknown.arguments, assumptions.facts
    assert isinstance(x, Symbol)
    whole = tree.Integral(rule, x, ZERO, ZERO)
    if name := hidden_dependent(whole, facts) or subscripted_dependent(whole, facts):
        raise Unsupported(f"{name} may change with {x}; write it out, or give it another name")


def _calls(expr: Expr, term: Apply) -> list[Apply]:
    return [
        node for node in walk(expr) if isinstance(node, Apply) and node.function == term.function
    ]


def _first_proved(
    formula: Expr,
    rule: Relation,
    term: Apply,
    start: Sequence[Relation],
    sheet: Worksheet,
    outside: Worksheet,
) -> Expr:
    """The shortest form that meets the rule on the sheet, and the start outside it."""
    (x,) = term.arguments
    assert isinstance(x, Symbol)
    desk: Desk = sheet.desk(formula)

    def put_in(form: Expr, node: Expr) -> Expr:
        return (
            at(form, x, node.arguments[0])
            if isinstance(node, Apply) and node.function == term.function
            else node
        )

    for form in short_forms(formula, desk):
        law, *firsts = (transform(fact, partial(put_in, form)) for fact in (rule, *start))
        if sheet.proves(law, "") and all(outside.proves(first, "") for first in firsts):
            return form
    needs = [c for c in desk.setting.conditions_of(formula) if not desk.setting.holds(c)]
    raise Unsupported(
        "SymPy's formula could not be proved" + (f"; it needs {needs[0]}" if needs else "")
    )

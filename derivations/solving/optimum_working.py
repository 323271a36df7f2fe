"""The working for an optimum: the slope, where it vanishes, and why that point is best."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy

from derivations.solving.equation_working import Solution, as_equations, solved, system_solved
from derivations.solving.quantity_working import simplified, worked_out
from derivations.solving.worksheet import Worksheet
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.errors import Unsupported
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.linear_parts import combined, linear_parts, weighted
from symbolic.propose.minimisers import minimisers
from symbolic.propose.short_forms import short_forms
from symbolic.propose.subjects import Case
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, power
from symbolic.tree.nodes import ONE, TRUE, Derivative, Expr, Optimum, Relation, Symbol
from symbolic.tree.traversal import free_symbols, has_node, substitute


def optimum_found(optimum: Optimum, sheet: Worksheet) -> Expr:
    """The optimiser, or the best value. Where every point is best, an argmin has no branch."""
    kind: tree.Optimum = replace(optimum, kind="argmin" if "min" in optimum.kind else "argmax")
    cases = _cases_shown(kind, sheet)
    if optimum == kind:
        branches = tuple((case.point, case.condition) for case in cases if case.point is not None)
        if not branches:
            raise Unsupported("every point is as good as any other")
        return branches[0][0] if branches[0][1] == TRUE else tree.Piecewise(branches)
    desk = sheet.desk(optimum)
    anywhere = desk.resolver.problem(kind, desk.setting).some_point()
    values = [
        (at(optimum.body, optimum.variable, case.point or anywhere), case.condition)
        for case in cases
    ]
    value = values[0][0] if len(values) == 1 else tree.Piecewise(tuple(values))
    if not sheet.proves(equal(optimum, value), "the value there"):
        raise Unsupported(f"could not prove that the value is {value}")
    return worked_out(value, sheet)


def _cases_shown(optimum: Optimum, sheet: Worksheet) -> tuple[Case, ...]:
    x, line = optimum.variable, optimum
    if has_node(optimum.body, tree.Statistic):
        line = replace(optimum, body=worked_out(optimum.body, sheet))
    linear = list(tried(partial(_linear_lines, line, sheet.desk(optimum))))
    for move in linear:
        following = sheet.advance(line, [move], may_divide=False)
        line = following if isinstance(following, Optimum) else line
    roots = [] if linear else _stationary_points(line, sheet)
    desk = sheet.desk(optimum)
    cases = minimisers(desk.resolver.problem(line, desk.setting), desk.setting)
    level = replace(optimum, kind="min" if optimum.kind == "argmin" else "max")
    shown = []
    for case in cases:
        when, inside = [case.condition] * (case.condition != TRUE), []
        if case.point is None:
            statement, reason = equal(optimum.body, level), f"every ${x}$ is as good"
            inside = [x >= optimum.lower] * (not is_infinite(optimum.lower)) + [
                x <= optimum.upper
            ] * (not is_infinite(optimum.upper))
        else:
            same = (r for r in roots if desk.setting.is_zero(r - case.point))
            case = replace(case, point=next(same, None) or short_forms(case.point, desk)[0])
            statement, reason = equal(optimum, case.point or x), "the sign of the slope"
        if not sheet.proves(statement, reason, when=when, given=inside):
            raise Unsupported(f"could not prove that {statement}")
        shown.append(case)
    every = tree.Logic("or", (tree.FALSE, *(case.condition for case in cases)))
    if cases[0].condition != TRUE and not desk.setting.holds(every):
        raise Unsupported("the cases are not shown to cover the assumptions")
    return tuple(shown)


def _linear_lines(optimum: Optimum, desk: Desk) -> Iterator[Move]:
    """A linear objective comes down to the variable times what decides its slope's sign."""
    x, inside = optimum.variable, desk.within(optimum)
    slope, level = sympy.Poly(inside.out(optimum.body), inside.out(x)).all_coeffs()
    if slope.has(inside.out(x)) or level.has(inside.out(x)):
        return
    slope = sympy.factor(slope)
    rise = weighted(desk.neat(slope), x)
    if level != 0:
        yield Move(
            replace(optimum, body=added([desk.neat(level), rise])), f"collect the terms in ${x}$"
        )
    yield Move(replace(optimum, body=rise), "drop a constant")
    positive = sympy.Mul(*(f for f in sympy.Mul.make_args(slope) if f.is_positive))
    yield Move(
        replace(optimum, body=weighted(desk.neat(slope / positive), x)),
        f"divide by ${desk.neat(positive)}$",
    )


def _stationary_points(optimum: Optimum, sheet: Worksheet) -> list[Expr]:
    """These lines hold inside the range. They show the way; the last line does not rest on them."""
    x = optimum.variable
    inside = Worksheet(sheet.desk(optimum).within(optimum).setting.assumptions)
    ranged = tuple(
        fact
        for fact in inside.assumptions.facts
        if isinstance(fact, Relation) and x.name in free_symbols(fact)
    )
    roots: list[Expr] = []
    with suppress(Unsupported):
        slope = Derivative(optimum.body, x, x)
        inside.where_defined(slope)
        flat = equal(worked_out(slope, inside), 0)
        count = len(inside.lines)
        try:
            roots = solved(flat, x, inside)
        except Unsupported:
            del inside.lines[count:]
    limits = (*ranged, *inside.provisos)
    shown = [optimum.lower < x] * ((x > optimum.lower) in ranged) + [
        c for c in limits if c != (x > optimum.lower)
    ]
    if len(shown) == 1:
        shown = list(limits)
    where = f", for ${tree.all_of(*shown)}$" if limits else ""
    for place, line in enumerate(inside.lines):
        reason = line.reason + where * (place == 0)
        sheet.lines.append(
            replace(line, reason=reason, assumptions=limits, conditions=tuple(sheet.provisos))
        )
    return roots


def best_point(
    objective: Expr,
    unknowns: Sequence[Symbol],
    constraints: Sequence[Relation],
    sign: int,
    sheet: Worksheet,
) -> tuple[Solution, Expr]:
    """A point at which `sign` times the objective is least, and the objective's value there.

    Lagrange's conditions propose the point. The proof is the last line: with the multipliers
    fixed, no point at all does better.
    """
    desk = sheet.desk(tree.all_of(objective, *constraints))
    names = ["lambda", "mu", "nu", *(f"lambda_{j}" for j in range(len(constraints) + 1))]
    multipliers = [Symbol(name) for name in names if name not in desk.setting.taken][
        : len(constraints)
    ]
    gaps = [desk.tidy(constraint.left - constraint.right) for constraint in constraints]

    def lagrangian(weights: Sequence[Expr]) -> Expr:
        penalties = [weighted(-w, gap) for w, gap in zip(weights, gaps, strict=True)]
        return tree.Add((objective, *penalties)) if penalties else objective

    flat = []
    for x in unknowns:
        slope, before = Derivative(lagrangian(multipliers), x, x, partial=True), len(sheet.lines)
        flat.append(equal(rate := desk.neat(desk.out(worked_out(slope, sheet))), 0))
        del sheet.lines[before:]
        sheet.proves(equal(slope, rate), "differentiate")
    points = system_solved([*flat, *constraints], [*unknowns, *multipliers], sheet)
    for point in points:
        weights = [point.pop(multiplier.name) for multiplier in multipliers]
        before = len(sheet.lines)
        with suppress(Unsupported):
            return point, _shown_best(
                objective, lagrangian(weights), point, constraints, sign, sheet
            )
        del sheet.lines[before:]
    raise Unsupported("no stationary point could be shown to be the best")


def _shown_best(
    objective: Expr,
    lagrangian: Expr,
    point: Solution,
    constraints: Sequence[Relation],
    sign: int,
    sheet: Worksheet,
) -> Expr:
    desk = sheet.desk(lagrangian)
    outside, limits = sheet.apart_from(list(map(Symbol, point)))
    there = substitute(objective, point)
    if not all(outside.proves(substitute(fact, point), "") for fact in [*limits, *constraints]):
        raise Unsupported("the stationary point is not shown to be allowed")
    value = worked_out(there, outside) if is_open(there) else simplified(there, outside, objective)
    if not sheet.proves(equal(objective, value), "", when=[as_equations(point)]):
        raise Unsupported(f"could not prove that the value is {value}")

    def bound(larger: Expr, smaller: Expr) -> Relation:
        return larger >= smaller if sign > 0 else larger <= smaller

    lemmas: list[Expr] = []
    for lemma, reason in tried(
        partial(_as_squares, lagrangian, point, value, desk),
        partial(_term_bounds, lagrangian, point, sign, desk),
    ):
        lemmas += [lemma] * sheet.proves(lemma, reason)
    reason = (
        "add these bounds"
        if len(lemmas) > 1
        else "squares are never negative"
        if lemmas
        else "no point does better"
    )
    if not sheet.proves(bound(objective, value), reason, when=constraints, given=lemmas):
        raise Unsupported("the stationary point is not shown to be the best")
    return value


def _as_squares(lagrangian: Expr, point: Solution, value: Expr, desk: Desk) -> Iterator[Move]:
    plain = desk.setting.simplify(desk.resolver.part(lagrangian, desk.setting))
    xs = [desk.out(Symbol(name)) for name in point]
    curvature = sympy.hessian(desk.out(plain), xs) / 2
    if curvature.has(*xs):
        return
    lower, diagonal = desk.ask(curvature.LDLdecomposition, hermitian=False)
    offsets = lower.T * sympy.Matrix(
        [x - desk.out(best) for x, best in zip(xs, point.values(), strict=True)]
    )
    squares = {
        power(desk.neat(offset), 2): desk.neat(diagonal[j, j]) for j, offset in enumerate(offsets)
    }
    yield Move(equal(lagrangian, combined({ONE: value, **squares})), "complete the squares")


def _term_bounds(lagrangian: Expr, point: Solution, sign: int, desk: Desk) -> Iterator[Move]:
    """If the variables separate, the terms in each have their own optimum."""
    parts = linear_parts(lagrangian, lambda part: bool(free_symbols(part) & point.keys()))
    if any(len(free_symbols(part) & point.keys()) > 1 for part in parts):
        return
    if desk.out(lagrangian).is_polynomial(*(desk.out(Symbol(name)) for name in point)):
        return
    for name in point:
        own = combined(
            {part: desk.tidy(w) for part, w in parts.items() if name in free_symbols(part)}
        )
        best = desk.tidy(substitute(own, point))
        yield Move(
            own >= best if sign > 0 else own <= best,
            f"the terms in ${name}$ are {'least' if sign > 0 else 'greatest'} there",
        )

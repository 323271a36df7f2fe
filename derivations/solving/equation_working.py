"""Solving equations, and comparisons, by lines that are each equivalent to the one before."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import sympy

from derivations.solving.quantity_working import worked_out
from derivations.solving.worksheet import Worksheet, linked
from symbolic.algebra.presentation import ink
from symbolic.calculus.resolver import is_open
from symbolic.errors import Unsupported
from symbolic.propose.desk import Desk, Move, tried
from symbolic.propose.equation_moves import any_of, comparison_lines, equation_moves, roots_in
from symbolic.propose.short_forms import short_forms
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import Expr, Relation, Symbol, all_of
from symbolic.tree.traversal import free_symbols, substitute

MAX_LINES = 12
Solution = dict[str, Expr]


def solved(equation: Relation, x: Symbol, sheet: Worksheet) -> list[Expr]:
    """The values for which the equation is proved equivalent to x being one of them."""
    line: Expr | None = _with_sides_worked_out(equation, sheet)
    for _ in range(MAX_LINES):
        if line is None:
            break
        if (roots := roots_in(line, x)) is not None:
            desk = sheet.desk(equation)
            allowed = [root for root in roots if not desk.setting.holds(unequal(x, root))]
            fewer = Move(any_of(equal(x, root) for root in allowed), f"drop what ${x}$ cannot be")
            if allowed != roots:
                line = sheet.advance(line, [fewer], may_divide=False)
                continue
            short = [short_forms(root, desk)[0] for root in roots]
            simpler = [Move(any_of(equal(x, root) for root in short), "simplify")]
            is_shorter = sum(map(ink, short)) < sum(map(ink, roots)) - 1
            return short if is_shorter and sheet.advance(line, simpler, may_divide=False) else roots
        line = sheet.advance(line, tried(partial(equation_moves, line, x, sheet.desk(equation))))
    raise Unsupported(f"no list of the solutions for {x} could be proved complete")


def conditions_when(claim: Relation, sheet: Worksheet) -> Expr:
    line: Expr = (claim := _with_sides_worked_out(claim, sheet))
    for move in (moves := list(tried(partial(comparison_lines, claim, sheet.desk(claim))))):
        if sheet.advance(line, [move], may_divide=False) is not None:
            line = move.line
    if len(moves) < 2 or str(line) != str(moves[-1].line):
        raise Unsupported("no equivalent condition was found")
    return line


def system_solved(
    equations: Sequence[Relation], unknowns: Sequence[Symbol], sheet: Worksheet
) -> list[Solution]:
    """Every solution, by elimination if that works and otherwise all at once."""
    start, provisos = len(sheet.lines), len(sheet.provisos)
    try:
        return _eliminated(list(equations), list(unknowns), sheet)
    except Unsupported:
        del sheet.lines[start:], sheet.provisos[provisos:]
    whole = all_of(*equations)
    desk = sheet.desk(whole)
    gaps = [desk.out(equation.left - equation.right) for equation in equations]
    found = desk.ask(sympy.solve, gaps, list(map(desk.out, unknowns)), dict=True)
    if any(len(point) < len(unknowns) for point in found):
        raise Unsupported("the equations do not fix every unknown")
    real = (point for point in found if not any(value.has(sympy.I) for value in point.values()))
    points = [{x.name: desk.neat(point[desk.out(x)]) for x in unknowns} for point in real]
    if not sheet.proves(linked(whole, any_of(map(as_equations, points))), "solve", may_divide=True):
        raise Unsupported("no list of the solutions could be proved complete")
    return points


def as_equations(point: Solution) -> Expr:
    return all_of(*(equal(Symbol(name), value) for name, value in point.items()))


def _eliminated(
    equations: list[Relation], unknowns: list[Symbol], sheet: Worksheet
) -> list[Solution]:
    """Each equation in turn is solved for one unknown, which is then put into the others."""
    if len(equations) != len(unknowns):
        raise Unsupported("there must be as many equations as unknowns")
    if not equations:
        return [{}]
    desk = sheet.desk(all_of(*equations))
    for equation, x, value in tried(partial(_isolated, equations, unknowns, desk)):
        if sheet.proves(
            linked(equation, equal(x, value)), f"solve for ${x}$", may_divide=len(equations) == 1
        ):
            break
    else:
        if len(equations) > 1:
            raise Unsupported("no unknown can be eliminated")
        return [{unknowns[0].name: root} for root in solved(equations[0], unknowns[0], sheet)]
    others = [
        equal(*(desk.tidy(substitute(side, {x.name: value})) for side in (other.left, other.right)))
        for other in equations
        if other is not equation
    ]
    points = _eliminated(others, [unknown for unknown in unknowns if unknown != x], sheet)
    found = [{**point, x.name: desk.tidy(substitute(value, point))} for point in points]
    return [{unknown.name: point[unknown.name] for unknown in unknowns} for point in found]


def _isolated(
    equations: list[Relation], unknowns: list[Symbol], desk: Desk
) -> Iterator[tuple[Relation, Symbol, Expr]]:
    for equation in equations:
        gap = desk.out(equation.left - equation.right)
        for x in (x for x in unknowns if x.name in free_symbols(equation)):
            with suppress(Unsupported):
                if len(roots := desk.ask(sympy.solve, gap, desk.out(x), simplify=False)) == 1:
                    yield equation, x, desk.neat(roots[0])


def _with_sides_worked_out(claim: Relation, sheet: Worksheet) -> Relation:
    left, right = (
        worked_out(side, sheet) if is_open(side) else side for side in (claim.left, claim.right)
    )
    return Relation(claim.operator, left, right)

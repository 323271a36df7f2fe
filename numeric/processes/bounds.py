"""Bounds that a function of a process's state always respects. They make a simulation a test.

A normal draw has no bound, so each bound is a constant plus a multiple of S, the largest number
of standard deviations by which any draw of the run strays.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from flint import arb

from symbolic.algebra.intervals import NONNEGATIVE, POSITIVE, REALS, UNIT, Interval, point
from symbolic.algebra.ranges import range_of
from symbolic.processes.model import STEP_NUMBER, Assign, Draw, Line, Model, map_line, state_symbol
from symbolic.processes.moment import Question
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, has_node, transform, walk

STRAY = 13
"""S passes this so rarely (10⁻³⁸ a draw) that such runs neither occur nor move a mean."""
MAX_STEPS = 10_000
_MARGIN, _SHAKE, _TINY, _LARGEST = 1e-9, 2e-15, 1e-200, 1e150
_NIL, _STRAYS = point(0), Interval(Fraction(0), Fraction(STRAY))


class Reach(NamedTuple):
    """A number in `base`, plus S times one in `slope`. The slope always holds 0."""

    base: Interval
    slope: Interval = _NIL

    @property
    def is_fixed(self) -> bool:
        return self.slope == _NIL

    def fixed(self) -> Reach:
        return Reach(self.base.plus(self.slope.times(_STRAYS)))

    def negated(self) -> Reach:
        return Reach(self.base.negated(), self.slope.negated())


def bounds(model: Model, quantity: Expr, steps: int) -> tuple[float, float] | None:
    """For a model with no parameters. None if no finite ones are found."""
    if steps > MAX_STEPS:
        return None
    names = [state_symbol(variable).name for variable in model.variables]
    reach = dict(zip(names, (_reach(value, {}) for value in model.start), strict=True))
    for step in range(1, steps + 1):
        reach[STEP_NUMBER.name] = Reach(point(step))
        for line in model.lines:
            reach[line.name] = _of_line(line, reach)
        news = [Reach(*map(_shortened, _reach(new, reach))) for new in model.updates]
        reach |= dict(zip(names, news, strict=True))
    powers = (as_fraction(node.exponent) for node in walk(quantity) if isinstance(node, tree.Pow))
    if not has_node(quantity, tree.Div | tree.Call) and all((n or 0) > 0 for n in powers):
        # A polynomial grows too slowly in S for the runs past STRAY to matter.
        reach = {name: reach[name].fixed() for name in names}
    values = _reach(quantity, reach).fixed().base
    if max(-values.low, values.high) > _LARGEST:
        return None
    low, high = float(values.low), float(values.high)
    margin = _MARGIN * (1 + abs(low) + abs(high))
    return low - margin, high + margin


def _shortened(values: Interval) -> Interval:
    """With ends of moderate length, which a long run of products would not leave."""
    ends = (end for end in values[:2] if isinstance(end, Fraction))
    is_long = any(abs(end.numerator) + end.denominator > 2**99 for end in ends)
    return values.rising(lambda end: +end, REALS, REALS) if is_long else values


def _of_line(line: Line, reach: Mapping[str, Reach]) -> Reach:
    if isinstance(line, Assign):
        return _reach(line.value, reach)
    if line.family == "Normal":
        mean, deviation = (_reach(parameter, reach) for parameter in line.parameters)
        return _sum(mean, _product(deviation, Reach(_NIL, UNIT)))
    return _hull(*(_reach(end, reach) for end in line.ends()))


def _reach(expr: Expr, reach: Mapping[str, Reach]) -> Reach:
    def of(part: Expr) -> Reach:
        return _reach(part, reach)

    if isinstance(expr, tree.Symbol):
        return reach[expr.name]
    if all(reach[name].is_fixed for name in free_symbols(expr)):
        return Reach(range_of(expr, {name: reach[name].base for name in free_symbols(expr)}))
    match expr:
        case tree.Neg(operand):
            return of(operand).negated()
        case tree.Add(terms):
            return reduce(_sum, map(of, terms))
        case tree.Mul(factors):
            return reduce(_product, map(of, factors))
        case tree.Div(top, bottom) if (by := of(bottom)).is_fixed:
            return _product(of(top), Reach(by.base.reciprocal()))
        case tree.Pow(base, exponent) if (count := as_fraction(exponent)) in range(1, 9):
            return reduce(_product, [of(base)] * int(count or 1))
        case tree.Piecewise(branches):
            return reduce(_hull, (of(value) for value, _ in branches))
        case tree.Call("Max", arguments):
            return reduce(_larger, map(of, arguments))
        case tree.Call("Min", arguments):
            return reduce(_larger, (of(argument).negated() for argument in arguments)).negated()
        case tree.Call("Abs", (argument,)):
            return _larger(Reach(_NIL), _hull(inner := of(argument), inner.negated()))
        case tree.Call("sqrt", (argument,)):  # The root of x is at most 1 + x.
            inner = _larger(Reach(_NIL), of(argument))
            root = inner.base.power(Fraction(1, 2)).plus(point(not inner.is_fixed))
            return Reach(root.join(_NIL), inner.slope.meet(NONNEGATIVE))
        case tree.Call("exp", (argument,)) if not (inner := of(argument)).slope.high:
            return Reach(inner.base.rising(arb.exp, REALS, POSITIVE).join(_NIL))
    return Reach(REALS)


def _sum(a: Reach, b: Reach) -> Reach:
    return Reach(*map(Interval.plus, a, b))


def _product(a: Reach, b: Reach) -> Reach:
    a, b = (a, b) if a.is_fixed else (b, a)
    return Reach(*map(a.base.times, b)) if a.is_fixed else Reach(REALS)


def _hull(a: Reach, b: Reach) -> Reach:
    return Reach(*map(Interval.join, a, b))


def _larger(a: Reach, b: Reach) -> Reach:
    floor = max(a, b, key=lambda side: side.fixed().base.low)
    pairs = zip(floor, _hull(a, b), strict=True)
    return Reach(*(Interval(low.low, top.high, low.low_open, top.high_open) for low, top in pairs))


def shaken(question: Question) -> Question:
    """With random errors, a little larger than rounding's, in the continuous values.

    They also keep those from underflowing. A figure that they change is one that rounding decides.
    """
    model, noise = question.model, tree.Symbol("step.shake")
    smooth = _kinds(model)[0]
    drawn = {tree.Symbol(d.name) for d in model.lines if isinstance(d, Draw) and d.name in smooth}
    sizes: dict[Expr, float] = {}  # Equal errors would cancel in a quotient or a comparison.

    def shake(node: Expr, by: Expr = noise) -> Expr:
        is_function = getattr(node, "function", "") in ("exp", "log", "sqrt")
        may_underflow = is_function or node in drawn or isinstance(node, tree.Pow)
        is_rounded = may_underflow or isinstance(node, tree.Add | tree.Mul | tree.Div)
        if not is_rounded or not _operands(node) & smooth:
            return node
        moved = node * (1 + by * sizes.setdefault(node, (len(sizes) + 1) ** 0.5))
        return moved + _TINY if may_underflow else moved

    def lifted(value: Expr) -> Expr:
        return value + _TINY * tree.Call("sign", (value,)) if _operands(value) & smooth else value

    lines = (map_line(line, lambda expr: transform(expr, shake)) for line in model.lines)
    error = Draw(noise.name, "Uniform", (tree.as_expr(-_SHAKE), tree.as_expr(_SHAKE)))
    updates = (lifted(transform(update, shake)) for update in model.updates)
    variables, start = (*model.variables, "last error"), (*model.start, tree.ZERO)
    at_the_end = partial(shake, by=state_symbol(variables[-1]))
    return replace(
        question,
        model=Model(model.name, variables, start, (error, *lines), (*updates, noise)),
        quantities=tuple(transform(quantity, at_the_end) for quantity in question.quantities),
    )


def rounding_matters(model: Model, quantities: tuple[Expr, ...]) -> bool:
    """Whether a test may compare numbers that are equal, but not in floating point."""
    smooth, rough = _kinds(model)
    for node in (node for expr in (*model.trees(), *quantities) for node in walk(expr)):
        jumps = isinstance(node, tree.Call) and node.function in ("floor", "ceiling", "Mod", "sign")
        if (jumps or isinstance(node, tree.Relation)) and not _operands(node) & smooth:
            sides = (node.left, node.right) if isinstance(node, tree.Relation) else (node,)
            if any(_is_rough(side, rough) for side in sides if as_fraction(side) is None):
                return True
    return False


def _kinds(model: Model) -> tuple[set[str], set[str]]:
    """The names that a continuous draw goes into, and those that may not be whole numbers."""
    values = model.definitions()
    values |= {
        state_symbol(v).name: new for v, new in zip(model.variables, model.updates, strict=True)
    }
    smooth = {d.name for d in model.lines if isinstance(d, Draw) and not d.is_discrete}
    starts = zip(model.variables, model.start, strict=True)
    rough = {state_symbol(variable).name for variable, value in starts if _is_rough(value, set())}
    for _ in range(len(model.variables) + 1):  # The last round reaches the lines that use them.
        for name, value in values.items():
            smooth |= {name} if _operands(value) & smooth else set()
            rough |= {name} if _is_rough(value, rough) else set()
    return smooth, rough


def _operands(expr: Expr) -> frozenset[str]:
    """The names whose values, and not just tests of them, go into `expr`."""
    if isinstance(expr, tree.Symbol):
        return free_symbols(expr)
    return frozenset().union(*map(_operands, _parts(expr)))


def _parts(expr: Expr) -> list[Expr]:
    return (
        [value for value, _ in expr.branches]
        if isinstance(expr, tree.Piecewise)
        else children(expr)
    )


def _is_rough(expr: Expr, rough: set[str]) -> bool:
    """Whether it may be other than a whole number."""
    match expr:
        case tree.Number(value):
            return value.denominator != 1
        case tree.Symbol(name):
            return name in rough
        case (
            tree.Add()
            | tree.Mul()
            | tree.Neg()
            | tree.Piecewise()
            | tree.Call("Min" | "Max" | "Abs" | "Mod")
        ):
            return any(_is_rough(part, rough) for part in _parts(expr))
    return True

"""Bounds that a function of a process's state always respects. They make a simulation a test.

A normal draw has no bound, so each bound is a constant plus a multiple of S, the largest number
of standard deviations by which any draw of the run strays.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from numeric.certified.enclosure import enclose
from symbolic.processes.model import STEP_NUMBER, Assign, Draw, Line, Model, map_line, state_symbol
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, transform, walk

STRAY = 13
"""S passes this so rarely (10⁻³⁸ a draw) that such runs neither occur nor move a mean."""
MAX_STEPS = 10_000
_MARGIN, _SHAKE, _TINY = 1e-9, 2e-15, 1e-200


class Range(NamedTuple):
    """Between low − below·S and high + above·S."""

    low: float
    high: float
    below: float = 0
    above: float = 0

    @property
    def is_fixed(self) -> bool:
        return not (self.below or self.above)

    def fixed(self) -> Range:
        return Range(self.low - STRAY * self.below, self.high + STRAY * self.above)

    def negated(self) -> Range:
        return Range(-self.high, -self.low, self.above, self.below)


ANYTHING = Range(-math.inf, math.inf)


def bounds(model: Model, quantity: Expr, steps: int) -> tuple[float, float] | None:
    """For a model with no parameters. None if no finite ones are found."""
    if steps > MAX_STEPS:
        return None
    names = [state_symbol(variable).name for variable in model.variables]
    ranges = dict(zip(names, (_range(value, {}) for value in model.start), strict=True))
    for step in range(1, steps + 1):
        ranges[STEP_NUMBER.name] = Range(step, step)
        for line in model.lines:
            ranges[line.name] = _of_line(line, ranges)
        ranges |= dict(zip(names, [_range(new, ranges) for new in model.updates], strict=True))
    if not any(isinstance(node, tree.Div | tree.Call) for node in walk(quantity)):
        # A polynomial grows too slowly in S for the runs past STRAY to matter.
        ranges = {name: ranges[name].fixed() for name in names}
    low, high, _, _ = _range(quantity, ranges).fixed()
    margin = _MARGIN * (1 + abs(low) + abs(high))
    return (low - margin, high + margin) if math.isfinite(margin) else None


def _of_line(line: Line, ranges: Mapping[str, Range]) -> Range:
    if isinstance(line, Assign):
        return _range(line.value, ranges)
    if line.family == "Normal":
        mean, deviation = (_range(parameter, ranges) for parameter in line.parameters)
        return _sum(mean, _product(deviation, Range(0, 0, 1, 1)))
    return _hull(*(_range(end, ranges) for end in line.ends()))


def _range(expr: Expr, ranges: Mapping[str, Range]) -> Range:
    def of(part: Expr) -> Range:
        return _range(part, ranges)

    match expr:
        case tree.Symbol(name):
            return ranges[name]
        case tree.Number(value):
            return Range(float(value), float(value))
        case tree.Constant():
            size = math.inf if expr == INFINITY else float(enclose(expr))
            return Range(size, size)
        case tree.Neg(operand):
            return of(operand).negated()
        case tree.Add(terms):
            return reduce(_sum, map(of, terms))
        case tree.Mul(factors):
            return reduce(_product, map(of, factors))
        case tree.Div(top, bottom) if (by := of(bottom)).is_fixed and by.low * by.high > 0:
            return _product(of(top), Range(1 / by.high, 1 / by.low))
        case tree.Pow(base, exponent) if as_fraction(exponent) in range(1, 9):
            return reduce(_product, [of(base)] * int(of(exponent).low))
        case tree.Piecewise(branches):
            return reduce(_hull, (of(value) for value, _ in branches))
        case tree.Call("Max", arguments):
            return reduce(_larger, map(of, arguments))
        case tree.Call("Min", arguments):
            return reduce(_larger, (of(argument).negated() for argument in arguments)).negated()
        case tree.Call("Abs", (argument,)):
            return _larger(Range(0, 0), _hull(inner := of(argument), inner.negated()))
        case tree.Call("sqrt", (argument,)):  # The root of x is at most 1 + x.
            inner = _larger(Range(0, 0), of(argument))
            return Range(0, math.sqrt(inner.high) + bool(inner.above), 0, inner.above)
        case tree.Call("exp", (argument,)) if not (inner := of(argument)).above and inner.high < 99:
            return Range(0, math.exp(inner.high))
    return ANYTHING


def _sum(a: Range, b: Range) -> Range:
    return Range(*(x + y for x, y in zip(a, b, strict=True)))


def _product(a: Range, b: Range) -> Range:
    a, b = (a, b) if a.is_fixed else (b, a)
    if not a.is_fixed or not math.isfinite(sum(map(abs, (*a, *b)))):
        return ANYTHING

    def scaled(by: float) -> Range:
        return Range(*(abs(by) * part for part in (b if by >= 0 else b.negated())))

    return _hull(scaled(a.low), scaled(a.high))


def _hull(a: Range, b: Range) -> Range:
    return Range(
        min(a.low, b.low), max(a.high, b.high), max(a.below, b.below), max(a.above, b.above)
    )


def _larger(a: Range, b: Range) -> Range:
    floor = max(a, b, key=lambda side: side.fixed().low)
    return _hull(a, b)._replace(low=floor.low, below=floor.below)


def shaken(model: Model) -> Model:
    """The process with random errors, a little larger than rounding's, in its continuous values.

    They also keep those from underflowing. A figure that they change is one that rounding decides.
    """
    smooth, noise = _kinds(model)[0], tree.Symbol("step.shake")

    def shake(node: Expr) -> Expr:
        is_rounded = isinstance(node, tree.Add | tree.Mul | tree.Div) and _operands(node) & smooth
        return node * noise if is_rounded else node

    def lifted(value: Expr) -> Expr:
        return value + _TINY * tree.Call("sign", (value,)) if _operands(value) & smooth else value

    lines = (map_line(line, lambda expr: transform(expr, shake)) for line in model.lines)
    error = Draw(noise.name, "Uniform", (tree.as_expr(1 - _SHAKE), tree.as_expr(1 + _SHAKE)))
    updates = tuple(lifted(transform(update, shake)) for update in model.updates)
    return replace(model, lines=(error, *lines), updates=updates)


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
    values = {line.name: line.value for line in model.lines if isinstance(line, Assign)}
    values |= {
        state_symbol(v).name: new for v, new in zip(model.variables, model.updates, strict=True)
    }
    smooth = {d.name for d in model.lines if isinstance(d, Draw) and not d.is_discrete}
    starts = zip(model.variables, model.start, strict=True)
    rough = {state_symbol(variable).name for variable, value in starts if _is_rough(value, set())}
    for _ in model.variables:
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

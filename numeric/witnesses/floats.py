"""Trees as functions of floats: quick and fallible, so good only for choosing where to look."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeAlias

from numeric.certified.balls import ball
from numeric.certified.enclosure import Undefined, Unsupported
from numeric.certified.functions import CONSTANTS, apply
from numeric.certified.interpreter import Arithmetic, Point, refuse
from numeric.certified.precision import flint_precision
from numeric.witnesses.bracketed_roots import UNKNOWN, Root, rough_root
from symbolic.algebra.differentiation import differentiate
from symbolic.functions.names import RECORDS
from symbolic.statements.domain import negation
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

Function: TypeAlias = Callable[[Mapping[str, float]], float]
Scale: TypeAlias = Literal["terms", "sides", "none"]

NOISE = 1e-11
"""Sides that differ by less than this share of their terms may differ by rounding alone."""

_FAILURES = (ArithmeticError, KeyError, ValueError, Undefined, Unsupported)
_MAX_ORDER = 4  # Written out, higher derivatives grow too large.
_QUICK: dict[str, Callable[..., float]] = {
    **{name: f for (name, _), known in RECORDS.items() if (f := known.routine(known.math, math))},
    "Min": lambda *values: min(values),
    "Max": lambda *values: max(values),
    "Mod": operator.mod,
    "floor": lambda x: float(math.floor(x)),
    "ceiling": lambda x: float(math.ceil(x)),
    "sign": lambda x: float((x > 0) - (x < 0)),
    "factorial": lambda x: math.gamma(x + 1),
}


def as_float(value: Fraction | int) -> float:
    try:
        return value.numerator / value.denominator
    except OverflowError:
        return math.inf if value > 0 else -math.inf


class Floats(Arithmetic[float]):
    """One evaluation may add up `max_terms` terms. `terms` counts all that have been added."""

    # The built-in operations themselves, to save a call at every node.
    add: Any = operator.add
    multiply: Any = operator.mul
    divide: Any = operator.truediv
    negate: Any = operator.neg
    power: Any = math.pow

    def __init__(self, max_terms: int = 150) -> None:
        super().__init__()
        self.max_terms, self.terms, self._last_term = max_terms, 0, 0
        self._slopes: dict[tree.Derivative, Function] = {}

    def function(self, expr: Expr) -> Function:
        """Gives NaN where floats cannot give a value."""
        return self._guarded(self.compiled(expr))

    def margin(self, condition: Expr, scale: Scale = "terms") -> Function:
        """By how much `condition` holds. Below zero it seems to fail, and NaN says nothing.

        A tie within rounding counts in favour of `<=` and `==`, and against `<` and `!=`.
        The gap between two sides is measured in units of `scale`.
        """
        return self._guarded(self._margin(condition, scale))

    def _guarded(self, function: Function) -> Function:
        def guarded(point: Mapping[str, float]) -> float:
            self._last_term = self.terms + self.max_terms
            try:
                return function(point)
            except _FAILURES:
                return math.nan

        return guarded

    def _margin(self, condition: Expr, scale: Scale) -> Function:
        match condition:
            case tree.Relation():
                return self._gap(condition, scale)
            case tree.Logic("not", (tree.Logic("implies" | "iff") | tree.Property() as operand,)):
                inner = self._margin(operand, scale)
                return lambda point: -inner(point)
            case tree.Logic("not", (operand,)) if (opposite := negation(operand)) != condition:
                return self._margin(opposite, scale)
            case tree.Logic("implies", (premise, result)):
                return self._margin(tree.Logic("or", (negation(premise), result)), scale)
            case tree.Logic("iff", (left, right)):
                ways = (tree.Logic("implies", pair) for pair in [(left, right), (right, left)])
                return self._margin(tree.all_of(*ways), scale)
            case tree.Logic("and" | "or" as connective, operands):
                parts = [self.margin(operand, scale) for operand in operands]
                return partial(_extreme, 1 if connective == "or" else -1, parts)
        test = self.compiled_test(condition)
        return lambda point: {True: 1.0, False: -1.0, None: math.nan}[test(point)]

    def _gap(self, relation: tree.Relation, scale: Scale) -> Function:
        lefts, rights = (
            [self.compiled(term) for term in (side.terms if type(side) is tree.Add else [side])]
            for side in (relation.left, relation.right)
        )
        comparison = relation.operator
        direction = -1 if comparison in ("<", "<=", "==") else 1
        is_equation = comparison in ("==", "!=")
        # A descent must not be drawn to noise, so there every tie counts as holding.
        slack = NOISE if comparison in ("==", "<=", ">=") or scale != "terms" else -NOISE

        def gap(point: Mapping[str, float]) -> float:
            left = right = size = 0.0
            for term in lefts:
                left, size = left + (value := term(point)), size + abs(value)
            for term in rights:
                right, size = right + (value := term(point)), size + abs(value)
            excess = direction * (abs(left - right) if is_equation else left - right)
            if scale == "terms":
                return excess / size + slack if size else slack
            unit = abs(left) + abs(right) if scale == "sides" else 1
            return (excess + slack * size) / unit if unit else 1.0

        return gap

    def compile(self, expr: Expr) -> Callable[[Point], float]:
        if type(expr) is tree.Symbol:
            return operator.itemgetter(expr.name)
        if isinstance(expr, tree.Number | tree.Constant):
            value = (
                self.lift(expr.value) if isinstance(expr, tree.Number) else self.constant(expr.name)
            )
            return lambda point: value
        if type(expr) is Root:
            gap = self.function(expr.at(tree.Symbol(UNKNOWN)))
            return lambda point: rough_root(lambda x: gap({**point, UNKNOWN: x}), expr.number)
        return super().compile(expr)

    def lift(self, value: Any) -> float:
        return as_float(value) if type(value) is Fraction else float(value)

    def constant(self, name: str) -> float:
        with flint_precision(64):
            return float(CONSTANTS[name]()) if name in CONSTANTS else math.nan

    def call(self, name: str, *arguments: float) -> float:
        if name in _QUICK:
            return _QUICK[name](*arguments)
        if name == "binomial" and all(x % 1 == 0 and 0 <= x < 1000 for x in arguments):
            return float(math.comb(*map(int, arguments)))
        self.terms += 3  # For what it costs.
        with flint_precision(64):
            return float(ball(apply(name, *map(Fraction, arguments))))

    def compare(self, operator: str, difference: float) -> bool | None:
        if difference != difference:
            return None
        if difference == 0:
            return operator in ("==", "<=", ">=")
        return operator == "!=" or operator[0] == ("<" if difference < 0 else ">")

    def whole(self, value: float) -> int | None:
        return int(value) if value % 1 == 0 else None

    def binder(self, node: tree.Binder, point: Point) -> float:
        inner, name = dict(point), node.variable.name
        if isinstance(node, tree.Derivative) and node.order <= _MAX_ORDER:
            inner[name] = self.compiled(node.point)(point)
            return self._slope(node)(inner)
        if not isinstance(node, tree.Sum | tree.Product):
            refuse("this in floats")
        first, last = (self.whole(self.compiled(end)(point)) for end in (node.lower, node.upper))
        if first is None or last is None or self.terms + last - first > self._last_term:
            refuse("so many terms in floats")
        body, values = self.compiled(node.body), []
        for k in range(first, last + 1):
            inner[name], self.terms = float(k), self.terms + 1
            values.append(body(inner))
        return sum(values) if isinstance(node, tree.Sum) else math.prod(values)

    def _slope(self, node: tree.Derivative) -> Function:
        if node not in self._slopes:
            self._slopes[node] = lambda point: math.nan
            body = node.body
            for _ in range(node.order):
                body = differentiate(body, node.variable.name)
            if body != node:
                self._slopes[node] = self.compiled(body)
        return self._slopes[node]


def _extreme(direction: int, parts: list[Function], point: Mapping[str, float]) -> float:
    """The largest or smallest margin, unless one that is not known could overturn it."""
    margins = [direction * part(point) for part in parts]
    known = [margin for margin in margins if margin == margin]
    best = max(known, default=math.nan)
    return direction * best if best > 0 or len(known) == len(margins) else math.nan

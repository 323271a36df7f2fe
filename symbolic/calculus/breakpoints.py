"""Cutting an interval where an expression changes its formula or stops being smooth."""

from collections.abc import Iterable
from contextlib import suppress
from math import ceil, floor

from symbolic.algebra.definitions import unfold
from symbolic.building import call, minus, times
from symbolic.calculus.polynomials import at, factored, line, product_of
from symbolic.calculus.roots import zeros
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import is_rational
from symbolic.differentiation import depends_on
from symbolic.domain import is_infinite, negation
from symbolic.errors import Unsupported
from symbolic.notation import tree
from symbolic.notation.traversal import children, map_children, walk
from symbolic.notation.tree import Call, Expr, Symbol, as_expr, as_fraction

MAX_STEPS = 40
_SWITCHES = {"Abs", "sign", "Heaviside", "Min", "Max", "ceiling", "frac", "Mod"}


class Cut(Exception):
    """The interval must first be cut at `point`, which lies strictly inside it."""

    def __init__(self, point: Expr) -> None:
        super().__init__(point)
        self.point = point


class Interval:
    """An open interval that is not empty. Its methods may raise `Cut`."""

    def __init__(self, x: Symbol, lower: Expr, upper: Expr, setting: Setting) -> None:
        self.x, self.lower, self.upper, self.setting = x, lower, upper, setting
        self.inside = setting.between(x, lower, upper)

    def require(self, conditions: Iterable[Expr]) -> None:
        for condition in conditions:
            if not depends_on(condition, self.x.name):
                self.setting.enforce(condition)
            elif not self.inside.holds(condition):
                self._cut_for(condition)
                raise Unsupported(f"cannot show that {condition} throughout the interval")

    def one_formula(self, expr: Expr) -> Expr:
        """The same values on the interval, without absolute values, cases or rounding."""
        if not depends_on(expr, self.x.name) or isinstance(expr, tree.Binder):
            return expr
        if isinstance(expr, tree.Piecewise):
            for value, when in expr.branches:
                if self._is_true(when):
                    return self.one_formula(value)
            raise Unsupported(f"{expr} is undefined on part of the interval")
        expr = map_children(expr, self.one_formula)
        match expr:
            case Call("floor", (argument,)):
                return self._floor(argument)
            case Call(function) if function in _SWITCHES and (plainer := unfold(expr)):
                return self.one_formula(plainer)
            case Call("sqrt", (radicand,)) | tree.Pow(radicand, tree.Div(tree.ONE, tree.Number(2))):
                constant, parts = factored(radicand, self.x, self.inside)
                if any(abs(count) > 1 for _, count in parts):
                    self.require(self.inside.conditions_of(expr))
                    odd = times(constant, *(factor for factor, count in parts if count % 2))
                    sizes = [(call("Abs", f), count // 2) for f, count in parts if count // 2]
                    self.require([odd >= 0])
                    return times(call("sqrt", odd), self.one_formula(product_of(sizes)))
        return expr

    def _is_true(self, condition: Expr) -> bool:
        match condition:
            case tree.Logic("and", operands):
                return all(map(self._is_true, operands))
            case tree.Logic("or", operands):
                return any(map(self._is_true, operands))
            case tree.Logic("not", (operand,)):
                return not self._is_true(operand)
        if not depends_on(condition, self.x.name):
            return self.setting.decide(condition)
        condition = map_children(condition, self.one_formula)
        if self.inside.holds(condition):
            return True
        if self.inside.holds(negation(condition)):
            return False
        self._cut_for(condition)
        if isinstance(condition, tree.Relation):  # A parameter may set the sign.
            constant, _ = factored(condition.left - condition.right, self.x, self.inside)
            self.setting.sign(constant)
        raise Unsupported(f"cannot tell where {condition}")

    def _floor(self, argument: Expr) -> Expr:
        straight = line(argument, self.x, self.setting)
        ends = [self.lower, self.upper]
        if straight and not any(map(is_infinite, ends)):
            values = [as_fraction(self.setting.simplify(at(argument, self.x, e))) for e in ends]
            if values[0] is not None and values[1] is not None:
                least, most = floor(min(values[0], values[1])), ceil(max(values[0], values[1]))
                if most - least == 1:
                    return as_expr(least)
                if 1 < most - least <= MAX_STEPS:
                    self._cut_for(argument > (least + most) // 2)
        raise Unsupported(f"cannot follow the steps of floor({argument})")

    def _cut_for(self, condition: Expr) -> None:
        for relation in walk(condition):
            if isinstance(relation, tree.Relation):
                for zero in zeros(minus(relation.left, relation.right), self.x, self.inside):
                    if self.setting.is_defined(zero) and self.contains(zero):
                        raise Cut(self.setting.simplify(zero))

    def contains(self, point: Expr) -> bool:
        gaps = [
            times(sign, point - end)
            for sign, end in [(1, self.lower), (-1, self.upper)]
            if not is_infinite(end)
        ]
        gaps = [self.setting.simplify(gap) for gap in gaps]
        if any(self.setting.holds(gap <= 0) for gap in gaps):
            return False
        return all(self.setting.decide(gap > 0) for gap in gaps)


class Range(Interval):
    """The whole numbers of a closed interval. A cut may fall on either end."""

    def __init__(self, k: Symbol, lower: Expr, upper: Expr, setting: Setting) -> None:
        super().__init__(k, lower, upper, setting)
        self.inside = setting.counting(k, lower, upper)

    def contains(self, point: Expr) -> bool:
        below = is_infinite(self.upper) or self.setting.decide(point <= self.upper)
        return below and self.setting.decide(point >= self.lower)

    def one_formula_if_plain(self, expr: Expr) -> Expr:
        """Like `one_formula` if every switch turns on a rational function; else `expr` itself."""
        switches = [
            node
            for node in walk(expr)
            if isinstance(node, tree.Relation)
            or (isinstance(node, Call) and node.function in _SWITCHES)
            if depends_on(node, self.x.name)
        ]
        if switches and all(is_rational(part, self.x) for s in switches for part in children(s)):
            with suppress(Unsupported):
                return self.one_formula(expr)
        return expr

"""Cutting an interval where an expression changes its formula or stops being smooth."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.signs import SIGNS_OF
from symbolic.calculus.equation_roots import zeros
from symbolic.calculus.polynomials import at, factored, formula, line, product_of
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import is_rational, waves_in, whole_number
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite, negation
from symbolic.statements.templates import unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, equal, minus, plus, power, replaced, times, unequal
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_expr
from symbolic.tree.traversal import children, free_symbols, map_children, walk

_WAVE_ROOTS = ["cos(t)", "sin(t/2)", "cos(t/2)", "sin(t/2 + pi/4)", "cos(t/2 + pi/4)"]
_SWITCHES = {"Abs", "sign", "Heaviside", "Min", "Max", "ceiling", "frac", "Mod", "acot", "sinc"}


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
            elif not (self._by_waves(condition) or self.inside.holds(condition)):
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
            case Call("sqrt", (radicand,)):
                return self._square_root(radicand) or expr
            case tree.Pow(radicand, exponent) if (halves := _odd_halves(exponent)) is not None:
                root = self._square_root(radicand)
                return expr if root is None else power(root, halves)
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
        if (truth := self._by_waves(condition)) is not None:
            return truth
        if self.inside.holds(condition):
            return True
        if self.inside.holds(negation(condition)):
            return False
        self._cut_for(condition)
        if isinstance(condition, tree.Relation):  # A parameter may set the sign.
            constant, _ = factored(condition.left - condition.right, self.x, self.inside)
            self.setting.sign(constant)
        raise Unsupported(f"cannot tell where {condition}")

    def _by_waves(self, condition: Expr) -> bool | None:
        """Decides a comparison in sines and cosines, whose zeros we can list in full."""
        if not isinstance(condition, tree.Relation) or not angles_in(condition, self.x):
            return None
        if (
            is_infinite(self.lower)
            or is_infinite(self.upper)
            or not self.inside.is_defined(condition)
        ):
            return None
        gap = minus(condition.left, condition.right)
        constant, factors = (
            (ONE, [(gap, 1)]) if self._wave_zeros(gap) else factored(gap, self.x, self.inside)
        )
        for factor, _ in factors:
            if (points := self._wave_zeros(factor)) is None:
                self._cut_for(equal(factor, 0))
                if not self.inside.holds(unequal(factor, 0)) or not is_rational(factor, self.x):
                    return None
            for point in filter(self.contains, points or ()):
                raise Cut(self.setting.simplify(point))
        middle = at(times(constant, product_of(factors)), self.x, (self.lower + self.upper) / 2)
        sign = self.setting.known_sign(self.setting.simplify(middle))
        return None if sign is None else sign in SIGNS_OF.get(condition.operator, ())

    def _wave_zeros(self, expr: Expr) -> list[Expr] | None:
        """For a sin t + b cos t + c with a zero among a, b, c: each family's first zero inside."""
        angles, setting = angles_in(expr, self.x), self.setting
        straight = line(angles[0], self.x, setting) if len(angles) == 1 else None
        if not straight or not (direction := setting.known_sign(straight[0])):
            return None
        s, t = setting.fresh("s"), setting.fresh("t")
        flat = replaced(replaced(expr, call("sin", angles[0]), s), call("cos", angles[0]), t)
        in_sine = line(flat, s, setting)
        in_cosine = line(in_sine[1], t, setting) if in_sine else None
        if not in_sine or not in_cosine or free_symbols(plus(in_sine[0], *in_cosine)):
            return None
        a, (b, c) = in_sine[0], in_cosine
        if setting.holds(c**2 > a**2 + b**2):
            return []
        if ZERO in (a, b) and setting.holds(c**2 <= a**2 + b**2, unequal(a + b, 0)):
            half_width, peak = call("acos", -c / (a + b)), PI / 2 if b == ZERO else ZERO
            phases = [peak - half_width, peak + half_width]
        elif c == ZERO and setting.known_sign(a):
            phases = [call("atan", -b / a), call("atan", -b / a) + PI]
        else:
            return None
        period = 2 * PI / (direction * straight[0])
        bases = [(phase - straight[1]) / straight[0] for phase in phases]
        return [
            x + period * (setting.simplify(call("floor", (self.lower - x) / period)) + 1)
            for x in bases
        ]

    def _square_root(self, radicand: Expr) -> Expr | None:
        """With squares taken out as absolute values: 1 - cos t is twice the square of sin(t/2)."""
        constant, factors = factored(radicand, self.x, self.inside)
        odd = times(constant, *(power(f, count - 2 * int(count / 2)) for f, count in factors))
        sizes = [(call("Abs", f), int(count / 2)) for f, count in factors if abs(count) > 1]
        for angle, text in product(angles_in(odd, self.x)[:1], _WAVE_ROOTS):
            root = formula(text, t=angle)
            if not depends_on(self.setting.simplify(odd / root**2), self.x.name):
                odd, sizes = self.setting.quotient(odd, root**2), [*sizes, (call("Abs", root), 1)]
                break
        if not sizes:
            return None
        size = self.one_formula(product_of(sizes))
        self.require([*self.inside.conditions_of(radicand), odd >= 0])
        return times(call("sqrt", odd), size)

    def _floor(self, argument: Expr) -> Expr:
        if not is_infinite(self.lower) and not is_infinite(self.upper):
            middle = call("floor", at(argument, self.x, (self.lower + self.upper) / 2))
            if (step := whole_number(self.setting.simplify(middle))) is not None:
                self.require([*self.inside.conditions_of(argument)])
                if self._is_true(argument >= step) and self._is_true(argument < step + 1):
                    return as_expr(step)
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


def _odd_halves(exponent: Expr) -> int | None:
    value = tree.as_fraction(exponent)
    return value.numerator if value and value.denominator == 2 else None


def angles_in(expr: Expr, x: Symbol) -> list[Expr]:
    return [*dict.fromkeys(w.arguments[0] for w in waves_in(expr) if depends_on(w, x.name))]


class Range(Interval):
    """The whole numbers of a closed interval. A cut may fall on either end."""

    def __init__(self, k: Symbol, lower: Expr, upper: Expr, setting: Setting) -> None:
        super().__init__(k, lower, upper, setting)
        self.inside = setting.counting(k, lower, upper)

    def contains(self, point: Expr) -> bool:
        below = is_infinite(self.upper) or self.setting.decide(point <= self.upper)
        return below and self.setting.decide(point >= self.lower)

    def _by_waves(self, condition: Expr) -> None:
        """That reasoning, like that of `_floor`, leaves out the ends."""

    def _floor(self, argument: Expr) -> Expr:
        raise Unsupported(f"cannot follow the steps of floor({argument})")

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

"""Asymptotic expansions in a variable t that tends to infinity, with rigorous error orders.

An order of growth is a product of powers of t, log t, log log t, ... and of exponentials of large
orders. Of any two, the one with the larger logarithm wins, so they can always be compared.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cmp_to_key
from math import factorial
from typing import TypeAlias

from symbolic.budget import check_time
from symbolic.calculus.polynomials import falling
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.tree.building import call, over, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Operand, as_expr, as_fraction

Scale: TypeAlias = "int | Order"
"""The number n stands for the n-fold logarithm of t, and an order for its exponential."""
Order: TypeAlias = "frozenset[tuple[Scale, Expr]]"
"""A product of scales, each to a constant power."""
Term: TypeAlias = "tuple[Order, Expr]"

UNIT: Order = frozenset()


class Imprecise(Exception):
    """The terms that decide the answer were lost in the error. More terms may help."""


class OutsideDomain(Exception):
    """The expression is undefined for all large t."""


@dataclass(frozen=True, slots=True)
class Expansion:
    """The sum of `terms`, largest first, plus O(`error`). It is exact if `error` is None."""

    terms: tuple[Term, ...] = ()
    error: Order | None = None

    @property
    def size(self) -> Order | None:
        """An order that bounds the whole. None for zero."""
        return self.terms[0][0] if self.terms else self.error


def iterated_log(level: int) -> Order:
    return frozenset([(level, ONE)])


def _log_of(scale: Scale) -> Order:
    return iterated_log(scale + 1) if isinstance(scale, int) else scale


def _scale_with_log(order: Order) -> Scale:
    match list(order):
        case [(int(level), exponent)] if level > 0 and exponent == ONE:
            return level - 1
    return order


class Arithmetic:
    """Operations on expansions, which keep at most `length` terms."""

    def __init__(self, setting: Setting, length: int) -> None:
        self.setting, self.length = setting, length
        self._growths: dict[Order, int] = {UNIT: 0}

    def order_product(self, first: Order, second: Order, exponent: Operand = 1) -> Order:
        """first * second**exponent"""
        powers = dict(first)
        for scale, own in second:
            total = plus(powers.get(scale, ZERO), times(own, exponent))
            powers[scale] = self.setting.simplify(total)
        return frozenset(pair for pair in powers.items() if pair[1] != ZERO)

    def growth(self, order: Order) -> int:
        """1 if the order tends to infinity, -1 if it tends to zero, and 0 for `UNIT`."""
        if order not in self._growths:
            _, exponent = max(order, key=cmp_to_key(self._compare_scales))
            self._growths[order] = self.setting.sign(exponent)
        return self._growths[order]

    def compare(self, first: Order, second: Order) -> int:
        return 0 if first == second else self.growth(self.order_product(first, second, -1))

    def _compare_scales(self, first: tuple[Scale, Expr], second: tuple[Scale, Expr]) -> int:
        a, b = first[0], second[0]
        if isinstance(a, int) and isinstance(b, int):
            return b - a
        if difference := self.compare(_log_of(a), _log_of(b)):
            return difference
        raise Unsupported("two rates of growth cannot be told apart")

    def collected(self, terms: Iterable[Term], errors: Iterable[Order | None] = ()) -> Expansion:
        check_time()
        by_size = cmp_to_key(self.compare)
        error = max((e for e in errors if e is not None), key=by_size, default=None)
        parts: dict[Order, list[Expr]] = {}
        for order, coefficient in terms:
            parts.setdefault(order, []).append(coefficient)
        kept: list[Term] = []
        visible = [order for order in parts if error is None or self.compare(order, error) > 0]
        for order in sorted(visible, key=by_size, reverse=True):
            if len(kept) == self.length:
                return Expansion(tuple(kept), order)
            if (total := self.setting.simplify(plus(*parts[order]))) != ZERO:
                kept.append((order, total))
        return Expansion(tuple(kept), error)

    def constant(self, value: Operand) -> Expansion:
        return self.collected([(UNIT, as_expr(value))])

    def add(self, *parts: Expansion) -> Expansion:
        return self.collected((t for p in parts for t in p.terms), (p.error for p in parts))

    def multiply(self, a: Expansion, b: Expansion) -> Expansion:
        if a.size is None or b.size is None:
            return Expansion()
        terms = [(self.order_product(m, n), times(c, d)) for m, c in a.terms for n, d in b.terms]
        pairs = [(a.size, b.error), (b.size, a.error)]
        return self.collected(terms, (self.order_product(s, e) for s, e in pairs if e is not None))

    def scaled(self, a: Expansion, factor: Operand, order: Order = UNIT) -> Expansion:
        return self.multiply(a, Expansion(((order, as_expr(factor)),)))

    def sign(self, a: Expansion) -> int:
        """The sign for all large t."""
        if a.terms:
            return self.setting.sign(a.terms[0][1])
        if a.error is None:
            return 0
        raise Imprecise

    def parts(self, a: Expansion) -> tuple[list[Term], Expr, Expansion]:
        """The terms that grow, the constant term, and the rest, which tends to zero."""
        if a.error is not None and self.growth(a.error) >= 0:
            raise Imprecise
        small = tuple(term for term in a.terms if self.growth(term[0]) < 0)
        large = [term for term in a.terms if self.growth(term[0]) > 0]
        return large, dict(a.terms).get(UNIT, ZERO), Expansion(small, a.error)

    def is_large(self, a: Expansion) -> bool:
        return bool(a.terms) and self.growth(a.terms[0][0]) > 0

    def power_series(self, coefficient: Callable[[int], Expr], small: Expansion) -> Expansion:
        """The value at `small` of a function analytic at zero, from its Taylor coefficients."""
        if small.size is None:
            return self.constant(coefficient(0))
        remainder = self.order_product(UNIT, small.size, self.length)
        parts, raised = [self.constant(coefficient(0))], small
        for degree in range(1, self.length):
            parts.append(self.scaled(raised, coefficient(degree)))
            if degree + 1 < self.length:
                raised = self.multiply(raised, small)
                raised = self.collected(raised.terms, [raised.error, remainder])
        return self.add(*parts, Expansion(error=remainder))

    def _relative(self, a: Expansion) -> tuple[Order, Expr, Expansion]:
        """a = order * coefficient * (1 + small)"""
        if not a.terms:
            raise OutsideDomain if a.error is None else Imprecise
        order, coefficient = a.terms[0]
        self.setting.exclude_zero(coefficient)
        inverse = self.order_product(UNIT, order, -1)
        rest = Expansion(a.terms[1:], a.error)
        return order, coefficient, self.scaled(rest, over(1, coefficient), inverse)

    def power(self, a: Expansion, exponent: Expr) -> Expansion:
        value = as_fraction(exponent)
        if value is not None and value.denominator == 1 and 0 <= value <= 8:
            result = self.constant(1)
            for _ in range(value.numerator):
                result = self.multiply(result, a)
            return result
        if a.size is None:
            self.setting.require(exponent > 0)
            return a
        order, coefficient, small = self._relative(a)
        if not (value is not None and value.denominator == 1) and self.sign(a) < 0:
            if value is not None:
                raise OutsideDomain
            if not self.setting.is_whole(exponent):
                raise Unsupported("a negative number is raised to a power that may not be whole")
        series = self.power_series(lambda j: over(falling(exponent, j), factorial(j)), small)
        raised = self.order_product(UNIT, order, exponent)
        return self.scaled(series, power(coefficient, exponent), raised)

    def log(self, a: Expansion) -> Expansion:
        if self.sign(a) <= 0:
            raise OutsideDomain
        order, coefficient, small = self._relative(a)
        first = ZERO if coefficient == ONE else call("log", coefficient)
        series = self.power_series(lambda j: over(-((-1) ** j), j) if j else first, small)
        return self.add(series, self.collected((_log_of(s), e) for s, e in order))

    def exp(self, a: Expansion) -> Expansion:
        def exponential(terms: Iterable[Term]) -> Order:
            return frozenset((_scale_with_log(order), c) for order, c in terms)

        if a.error == UNIT:
            return Expansion(error=exponential(a.terms))
        if a.error is not None and self.growth(a.error) > 0 and self.sign(a) < 0:
            order, coefficient = a.terms[0]
            return Expansion(error=exponential([(order, over(coefficient, 2))]))
        large, constant, small = self.parts(a)
        series = self.power_series(lambda j: over(1, factorial(j)), small)
        return self.scaled(series, call("exp", constant), exponential(large))

"""The arithmetic of mpmath's floating-point numbers."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from flint import arb
from mpmath import mp, mpf

from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.certified.failures import Unsupported
from numeric.certified.interpreter import Arithmetic, Point
from numeric.certified.precision import flint_precision
from numeric.certified.reductions import by_definition
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import has_node

_TUNED: dict[str, Callable[..., Any]] = {
    "binomial": lambda n, k: 0 if k < 0 and mp.isint(k) else mp.binomial(n, k),
    "erfcinv": lambda x: mp.erfinv(mp.fsub(1, x, exact=True)),
    "gcd": lambda a, b: math.gcd(int(a), int(b)),
}
_CONSTANTS = {
    "pi": mp.pi,
    "E": mp.e,
    "EulerGamma": mp.euler,
    "Catalan": mp.catalan,
    "GoldenRatio": mp.phi,
}
_MAX_EXPONENT_BITS = 2**16


class Failure(Unsupported):
    """A method gave no number. With floats, that shows nothing about the true value."""

    def __init__(self) -> None:
        super().__init__("mpmath found no value")


def to_float(value: Value) -> mpf:
    if isinstance(value, Fraction):
        return mpf(value.numerator) / value.denominator
    if not value.is_finite():
        raise Failure
    return mpf(tuple(map(int, value.mid().man_exp())))


def to_ball(x: mpf) -> arb:
    negative, mantissa, exponent, _ = x._mpf_
    return arb((int(-mantissa if negative else mantissa), int(exponent)))


def _real(function: Callable[..., Any], *arguments: mpf) -> mpf:
    try:
        result = mp.convert(function(*arguments))
    except (ArithmeticError, ValueError, NotImplementedError, RecursionError, mp.NoConvergence):
        raise Failure from None
    is_complex = result.imag and abs(result.imag) > abs(result.real) * mp.eps * 256
    if is_complex or not mp.isfinite(result):
        raise Failure
    return result.real


@cache
def _routine(name: str, count: int) -> Callable[..., Any] | None:
    known = record_of(name, count)
    return _TUNED.get(name) or known.routine(known.mpmath, mp)


class Floats(Arithmetic[mpf]):
    """`inner` gives the values of sums, integrals and limits."""

    def __init__(self, inner: Callable[[tree.Binder, Point], Value]) -> None:
        super().__init__()
        self.inner = inner

    def compile(self, expr: tree.Expr) -> Callable[[Point], mpf]:
        compiled = super().compile(expr)
        if has_node(expr, tree.Symbol | tree.Indexed):
            return compiled
        constant = lru_cache(4)(lambda bits: compiled({}))
        return lambda point: constant(mp.prec)

    def lift(self, value: Any) -> mpf:
        return value if isinstance(value, mpf) else to_float(value)

    def constant(self, name: str) -> mpf:
        return +_CONSTANTS[name]

    def divide(self, top: mpf, bottom: mpf) -> mpf:
        if not bottom:
            raise Failure
        return top / bottom

    def power(self, base: mpf, exponent: mpf) -> mpf:
        if mp.mag(exponent) > _MAX_EXPONENT_BITS:
            raise Failure
        return _real(mp.power, base, exponent)

    def call(self, name: str, *arguments: mpf) -> mpf:
        if name not in ("log", "sqrt", "Abs") and mp.mag(arguments[-1]) > _MAX_EXPONENT_BITS:
            if name == "exp" and arguments[0] < 0:
                return mpf(0)
            raise Failure
        if routine := _routine(name, len(arguments)):
            return _real(routine, *arguments)
        if (value := by_definition(self, name, arguments)) is None:
            raise Failure
        return value

    def compare(self, operator: str, difference: mpf) -> bool | None:
        return balls.compare(operator, Fraction(int(mp.sign(difference))))

    def whole(self, value: mpf) -> int | None:
        return int(value) if mp.isint(value) and mp.mag(value) < 64 else None

    def binder(self, node: tree.Binder, point: Point) -> mpf:
        if (
            not isinstance(node, tree.Derivative)
            and (short := self.unfolded(node, point)) is not None
        ):
            return short
        with flint_precision(mp.prec):
            values = {
                name: balls.sharpened(to_ball(x)) if isinstance(x, mpf) else x
                for name, x in point.items()
            }
            return to_float(self.inner(node, values))

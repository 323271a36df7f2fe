"""Rigorous values and truth values, straight from the syntax tree."""

from collections.abc import Mapping

from numeric.certified.balls import Value
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import Point, refuse
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS, Reals
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

__all__ = ["REALS", "Diverges", "Reals", "Undefined", "Unsupported", "Value", "decide", "enclose"]

_RISING_BITS = (64, 256, 1024)


def _long_binder(node: tree.Binder, point: Point) -> Value:
    match node:  # Most trees do without these modules.
        case tree.Sum() | tree.Product():
            from numeric.certified.summation import enclose_series

            return enclose_series(node, point)
        case tree.Integral():
            from numeric.certified.integration import enclose_integral

            return enclose_integral(node, point)
        case tree.Limit() | tree.Derivative():
            from numeric.certified.limit_values import enclose_limit

            return enclose_limit(node, point)
    return refuse(node)


Reals.long_binder = _long_binder


def enclose(expr: Expr, point: Mapping[str, Value] | None = None, bits: int = 64) -> Value:
    """The exact value, or a ball that holds the value at every point within the balls of `point`.

    A finite result also shows that `expr` is defined there. A ball that is not finite says
    nothing, and more bits may help. Raises `Undefined`, `Diverges` or `Unsupported`.
    """
    with flint_precision(bits):
        return REALS.compiled(expr)(point or {})


def decide(condition: Expr, point: Mapping[str, Value] | None = None) -> bool | None:
    """Whether `condition` holds throughout `point`. None if unknown, or if it has no meaning."""
    test = REALS.compiled_test(condition)
    for bits in _RISING_BITS:
        try:
            with flint_precision(bits):
                holds = test(point or {})
        except Unsupported:
            return None
        if holds is not None:
            return holds
    return None

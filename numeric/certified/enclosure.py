"""Rigorous values and truth values, straight from the syntax tree."""

from collections.abc import Mapping

from numeric.certified.balls import Value
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.tree.nodes import Expr

__all__ = ["Diverges", "Undefined", "Unsupported", "Value", "decide", "enclose"]

_RISING_BITS = (64, 256, 1024)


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

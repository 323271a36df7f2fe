"""A solution of an equation that no formula solves, such as cos(x) = x, as an exact value."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice, pairwise
from typing import TypeVar

from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from symbolic.functions.names import ROUNDINGS
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Symbol, node_class
from symbolic.tree.traversal import has_node, substitute, transform, walk

UNKNOWN = "?"

_T = TypeVar("_T", float, Fraction)
_HOLE = tree.Constant(UNKNOWN)  # Not a symbol, so that nothing takes it for a free variable.
_JUMPING = {*ROUNDINGS, "sign", "Heaviside", "KroneckerDelta", "acot", "atan2"}
_STEPS = [0, *(k / 7 for k in range(1, 29, 2)), *(1.5**k for k in range(4, 40, 2))]
_BRACKETS = [
    (sign * a, sign * b) for a, b in pairwise([-1e-9, 1e-9, *_STEPS[1:]]) for sign in (1, -1)
][1:]


def can_jump(expr: Expr) -> bool:
    return any(
        isinstance(node, tree.Piecewise)
        or (isinstance(node, tree.Call) and node.function in _JUMPING)
        for node in walk(expr)
    )


@node_class
class Root(Expr):
    """Where `gap` is zero: its `number`-th change of sign, going outwards from the origin."""

    gap: Expr
    number: int

    def at(self, value: Expr) -> Expr:
        return transform(self.gap, lambda node: value if node == _HOLE else node)

    def enclosure(self, bits: int) -> Value:
        return _enclosure(self, bits)

    def __str__(self) -> str:
        return f"the root near {float(self.enclosure(64)):.10g} of {self.gap}"


def roots(left: Expr, right: Expr, name: str) -> list[Expr]:
    gap = tree.Add((left, tree.Neg(right)))
    if can_jump(gap) or has_node(gap, tree.Binder | Root):
        return []
    return [Root(substitute(gap, {name: _HOLE}), number) for number in range(2)]


def rough_root(gap: Callable[[float], float], number: int) -> float:
    return _bisected(gap, float, number, 60)[0]


def _bisected(
    gap: Callable[[_T], float], kind: Callable[[float], _T], number: int, steps: int
) -> tuple[_T, _T]:
    """Two ends at which `gap` has opposite signs, or one at which it is zero. NaN is no sign."""
    gap = cache(gap)
    brackets = ((kind(a), kind(b)) for a, b in _BRACKETS)
    crossings = ((a, b) for a, b in brackets if gap(a) < 0 < gap(b) or gap(b) < 0 < gap(a))
    for start, end in islice(crossings, number, None):
        for _ in range(steps):
            side = gap(middle := (start + end) / 2)
            if side == 0:
                return middle, middle
            if math.isnan(side):
                break
            start, end = (middle, end) if (side > 0) == (gap(start) > 0) else (start, middle)
        return start, end
    raise Unsupported("no change of sign was found")


@lru_cache(256)
def _enclosure(root: Root, bits: int) -> Value:
    """By the intermediate value theorem: the gap is finite between the ends, so continuous."""
    gap = root.at(Symbol(UNKNOWN))

    def sign(x: Fraction) -> float:
        try:
            known = balls.sign(enclose(gap, {UNKNOWN: x}, bits + 32))
        except (Undefined, Diverges):
            return math.nan
        return math.nan if known is None else known

    start, end = _bisected(sign, Fraction, root.number, min(bits, 600))
    between = start if start == end else balls.between(start, end)
    return between if balls.is_finite(enclose(gap, {UNKNOWN: between}, bits)) else balls.UNKNOWN

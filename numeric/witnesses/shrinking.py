"""Turning a witness into one that a person can check by hand."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from numeric.witnesses.choices import (
    SIMPLE,
    Choice,
    Exact,
    complexity,
    exactly,
    fraction_of,
    recognised,
    roundings,
)
from numeric.witnesses.space import Point, Space
from symbolic.tree.nodes import Expr

_SIMPLE = [(Choice(value), complexity(fraction_of(value))) for value in SIMPLE]


def shrink(space: Space, start: Point, fails: Callable[[Point], bool]) -> Point:
    """Simplify one variable at a time, for as long as the claim still fails."""
    best, values = start, space.exact(start)
    for _ in range(3):
        before = best
        for name in space.variables:
            for point in space.line(best, name, _simpler(values[name], best.rough[name])):
                if fails(point) and _total(exact := space.exact(point)) < _total(values):
                    best, values = point, exact
                    break
        if best is before:
            break
    return best


def _total(values: dict[str, Exact]) -> float:
    return sum(map(complexity, values.values()))


def _simpler(value: Exact, rough: float) -> Iterator[Choice]:
    limit = complexity(value)
    yield from (choice for choice, size in _SIMPLE if size < limit)
    if limit < _SIMPLE[-1][1] or not (isinstance(value, Fraction) or math.isfinite(rough)):
        return
    if isinstance(value, Expr) and (form := recognised(rough, 1e-12)):
        yield form
    fraction = value if isinstance(value, Fraction) else fraction_of(rough)
    nearby = {*roundings(fraction), *(Fraction(k) for k in range(6, 10))}
    # A value that has to be large, or small, need not be quite so much so.
    unit = Fraction(10 if abs(fraction) > 1 else 1, 1 if abs(fraction) > 1 else 10)
    nearby.update((1 if fraction > 0 else -1) * unit**k for k in (*range(2, 16), 20, 30, 50, 100))
    ranked = sorted((complexity(other), other) for other in nearby)
    yield from (exactly(other) for size, other in ranked if size < limit)

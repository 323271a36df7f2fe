"""Moving a point to where a claim comes closest to failing."""

import math
from collections.abc import Iterator
from fractions import Fraction

from numeric.certified import balls
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.witnesses.choices import Choice, exactly, fraction_of, recognised
from numeric.witnesses.floats import Function
from numeric.witnesses.space import Point, Space
from symbolic.tree.nodes import Expr

_POLISH_BITS = 1024


def descend(space: Space, start: Point, height: Function, steps: int) -> Point:
    """A compass search, in which a step that helps grows and one that does not turns and shrinks.

    After each round it also leaps along the way that it has come, which follows a valley.
    """
    best, lowest = start, height(start.rough)
    strides = {
        name: abs(start.rough[name]) / 4 or 0.25
        for name, variable in space.variables.items()
        if not variable.is_solved
    }

    def improves(point: Point | None) -> bool:
        nonlocal best, lowest, steps
        steps -= 1
        if point and (level := height(point.rough)) < lowest:
            best, lowest = point, level
            return True
        return False

    trail = [start, start]
    while strides and steps > 0 and lowest >= 0:
        for name, stride in list(strides.items()):
            here, variable = best.rough[name], space.variables[name]
            least = 1 if variable.is_whole else 1e-9 * abs(here) + 1e-13
            stride = math.copysign(max(abs(stride), least), stride)
            if improves(space.move(best, name, Choice(here + stride))):
                strides[name] = 2 * stride
            elif improves(space.move(best, name, Choice(here - stride))):
                strides[name] = -stride
            elif abs(stride) > least:
                strides[name] = stride / 4
            else:
                del strides[name]
        while len(strides) > 1 and steps > 0 and improves(_leap(space, trail[-2], best)):
            pass
        trail.append(best)
    return best


def _leap(space: Space, origin: Point, point: Point) -> Point | None:
    ahead = {
        name: Choice(2 * value - origin.rough[name])
        for name, value in point.rough.items()
        if value != origin.rough[name] and not isinstance(point.exact[name], Expr)
    }
    return space.jump(point, ahead) if ahead else None


def snapped(space: Space, point: Point) -> Iterator[Point]:
    """Simple points nearby. A minimum that only touches zero has to be hit exactly."""
    for tolerance in (1e-2, 1e-4, 1e-6):
        changes = {
            name: choice
            for name, value in point.rough.items()
            if not isinstance(point.exact[name], Expr) and (choice := recognised(value, tolerance))
        }
        if changes and (moved := space.jump(point, changes)):
            yield moved


def polished(space: Space, point: Point, gap: Expr) -> Point | None:
    """A nearby stationary point of `gap`, to far more digits than floats have (Newton's method)."""
    values = {name: fraction_of(value) for name, value in point.rough.items()}
    names = [name for name, v in space.variables.items() if not (v.is_whole or v.is_solved)]
    nudge = Fraction(1, 2**200)

    def level(name: str, offset: Fraction) -> Fraction:
        value = enclose(gap, {**values, name: values[name] + offset}, _POLISH_BITS)
        if abs(value) < 1e-300:
            return Fraction(0)
        if not 1e-301 < abs(value) < 1e300:
            raise Unsupported("out of range")
        return value if isinstance(value, Fraction) else balls.fraction(value)

    try:
        for name in names * 6:
            below, here, above = (level(name, side * nudge) for side in (-1, 0, 1))
            if bend := below - 2 * here + above:
                better = values[name] - nudge * (above - below) / (2 * bend)
                values[name] = round(better, 100)
    except (Undefined, Diverges, Unsupported):
        return None
    return space.jump(point, {name: exactly(values[name]) for name in names})

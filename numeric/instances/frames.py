"""Points that remember the values of parts at them.

An edit leaves most of a formula as it was, and both sides of a link have equal parts and go through
the same terms, outcomes and arguments. A plain dict is a point too, and remembers nothing.
"""

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from flint import ctx

from numeric.certified.balls import ratio
from numeric.certified.interpreter import Point
from numeric.instances.instance import Instance
from symbolic.algebra.grids import Grid

Evaluation: TypeAlias = Callable[[Point], Any]

INSTANCE, OUTCOME = "@", "#"
"""Keys of a point that no symbol can have."""


class _Frame(dict[str, Any]):
    __slots__ = ("kept",)
    kept: dict[Hashable, Any]
    """By evaluation, its value; and by what they bind, the frames within."""


def _frame(point: Point) -> _Frame:
    frame = _Frame(point)
    frame.kept = {}
    return frame


def outermost(instance: Instance) -> Point:
    frame: _Frame | None = instance.kept.get(key := (INSTANCE, ctx.prec))
    if frame is None:
        frame = instance.kept[key] = _frame({INSTANCE: instance})
    return frame


def bound(point: Point, values: Mapping[str, Any]) -> Point:
    """The point with more values. The same ones give the same point again."""
    if type(point) is not _Frame:
        return {**point, **values}
    inner: _Frame | None = point.kept.get(key := (*values, *map(_mark, values.values())))
    if inner is None:
        inner = point.kept[key] = _frame({**point, **values})
    return inner


def _mark(value: Any) -> Hashable:
    """What has no exact equality goes by its identity, which lasts as long as its frame does."""
    if type(value) is Fraction:
        return ratio(value)
    if type(value) is Grid:
        return tuple([tuple(map(_mark, row)) for row in value.rows])
    return tuple(value.items()) if type(value) is dict else id(value)


def remembering(evaluate: Evaluation) -> Evaluation:
    def value(point: Point) -> Any:
        if type(point) is not _Frame:
            return evaluate(point)
        if (found := point.kept.get(evaluate)) is None:
            found = point.kept[evaluate] = evaluate(point)
        return found

    return value

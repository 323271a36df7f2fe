"""Limits, read off the leading term of an expansion."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.signs import SIGNS_OF
from symbolic.calculus.asymptotics import Approach
from symbolic.calculus.growth import Expansion, Imprecise, OutsideDomain
from symbolic.calculus.setting import NeedsCases, NoValue, Setting
from symbolic.calculus.towers import has_tower, tower_limit
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite
from symbolic.tree.building import call, replaced, unequal
from symbolic.tree.nodes import INFINITY, Call, Expr, Relation, Symbol
from symbolic.tree.traversal import walk

_LENGTHS = (2, 4, 7, 12)
_T = TypeVar("_T")


def limit(body: Expr, x: Symbol, point: Expr, side: str, setting: Setting) -> Expr:
    """A side on which the body is nowhere defined does not count, as in x log x at 0."""
    sides = [1 if mark == "+" else -1 for mark in side]
    if is_infinite(point):
        sides = [-1 if point == INFINITY else 1]
    ends = []
    for direction in sides:
        try:
            ends.append(_one_sided(body, x, point, direction, setting))
        except OutsideDomain:
            continue
    if not ends:
        raise Unsupported(f"{body} is not defined near {point}")
    first, last = ends[0], ends[-1]
    if first == last and is_infinite(first):
        raise NoValue(f"the limit is {first}", 1 if first == INFINITY else -1)
    if not is_infinite(first) and not is_infinite(last):
        if setting.is_zero(first - last):
            return first
        if not setting.decide(unequal(first, last)):
            return first
    raise NoValue(f"the limit is {first} from the right and {last} from the left")


def infinite_area(body: Expr, x: Symbol, point: Expr, side: int, setting: Setting) -> int:
    """1 or -1 if the body keeps that sign near the point, and is too large to integrate there.

    At infinity this also shows that the series of its values diverges. 0 means "not shown".
    """

    def too_large(approach: Approach, expansion: Expansion) -> int:
        sign = approach.sign(expansion)
        if expansion.size is None:
            return 0
        distance = call("Abs", x if is_infinite(point) else x - point)
        logarithm = call("Abs", call("log", distance))
        least = approach.expand(1 / (distance * logarithm * call("log", logarithm))).size
        assert least is not None
        return sign if approach.compare(expansion.size, least) >= 0 else 0

    try:
        return _examined(body, x, point, side, setting, too_large)
    except (Unsupported, OutsideDomain):
        return 0


def _one_sided(body: Expr, x: Symbol, point: Expr, side: int, setting: Setting) -> Expr:
    """Failing all else, each sine or cosine that swings without end is any number in [-1, 1].

    What holds of a continuous body for all such numbers holds for them uniformly.
    """
    if has_tower(body, x):
        with suppress(Unsupported):
            return tower_limit(body, x, point, side, setting)
    try:
        return _examined(body, x, point, side, setting, _end)
    except Unsupported:
        if (end := _by_other_means(body, x, point, side, setting)) is not None:
            return end
        swings = {
            node: setting.fresh("s")
            for node in walk(body)
            if isinstance(node, Call) and node.function in ("sin", "cos")
            if _examined(node.arguments[0], x, point, side, setting, Approach.is_large)
        }
        if not swings:
            raise
    for wave, s in swings.items():
        body, setting = replaced(body, wave, s), setting.given(s >= -1, s <= 1)
    if not all(setting.is_continuous(body, name) for name in (x, *swings.values())):
        raise Unsupported("the body may jump as a wave swings")
    with suppress(NeedsCases):
        end = _examined(body, x, point, side, setting, _end)
        if not any(depends_on(end, s.name) for s in swings.values()):
            return end
    raise Unsupported("the limit may depend on the phase of a wave")


def _by_other_means(body: Expr, x: Symbol, point: Expr, side: int, setting: Setting) -> Expr | None:
    """Terms may cancel exactly, or beyond all orders."""
    with suppress(Unsupported):
        return tower_limit(body, x, point, side, setting)
    with suppress(Unsupported):
        for condition in setting.conditions_of(body):
            if not isinstance(condition, Relation):
                return None
            gap = condition.left - condition.right
            sign = _examined(gap, x, point, side, setting, Approach.sign)
            if sign not in SIGNS_OF[condition.operator]:
                return None
        if (plain := setting.simplify(body)) != body:
            return _examined(plain, x, point, side, setting, _end)
    return None


def is_small_near(body: Expr, x: Symbol, end: Expr, side: str, setting: Setting) -> bool:
    """Whether it is shown to be small enough to integrate there, with a power to spare."""
    margin = Fraction(101 if is_infinite(end) else 99, 100)
    with suppress(Unsupported, NoValue):
        limit(
            body * call("Abs", x if is_infinite(end) else x - end) ** margin, x, end, side, setting
        )
        return True
    return False


def _end(approach: Approach, expansion: Expansion) -> Expr:
    if approach.is_large(expansion):
        return INFINITY if approach.sign(expansion) > 0 else -INFINITY
    return approach.parts(expansion)[1]


def _examined(
    body: Expr,
    x: Symbol,
    point: Expr,
    side: int,
    setting: Setting,
    read: Callable[[Approach, Expansion], _T],
) -> _T:
    for length in _LENGTHS:
        approach = Approach(x, point, side, setting, length)
        try:
            return read(approach, approach.expand(body))
        except Imprecise:
            continue
    raise Unsupported(f"cannot find the leading term of {body}")

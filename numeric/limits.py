"""Limits and derivatives, read off from expansions."""

from contextlib import suppress

from flint import acb, arb, ctx

from numeric import balls, formal
from numeric.analytic import bound_near
from numeric.asymptotics import tails
from numeric.asymptotics.expansions import Approach, exact_point
from numeric.asymptotics.scales import TooCoarse
from numeric.balls import Value
from numeric.errors import Diverges, Undefined, Unsupported
from numeric.formal import FORMALS, Number
from numeric.interpreter import Point, infinite_sign, refuse
from numeric.reals import REALS
from symbolic.notation import tree
from symbolic.notation.traversal import substitute

_ATTEMPTS = [(12, 6), (32, 10), (128, 16), (1024, 24)]
"""Where an expansion starts, as a power of two, and how many terms it has."""


def enclose_limit(node: tree.Limit | tree.Derivative, point: Point) -> Value:
    if isinstance(node, tree.Derivative):
        return _derivative(node, point)
    known = exact_point(point)
    if side := infinite_sign(node.point):
        return formal.to_value(_at_infinity(node, known, side))
    target = formal.named(FORMALS.compiled(node.point)(known))
    outcomes: list[Number | Diverges] = []
    for mark in node.side:
        try:
            outcomes.append(_limit(node, known, Approach(target, 1 if mark == "+" else -1)))
        except Diverges as error:
            outcomes.append(error)
    first, last = outcomes[0], outcomes[-1]
    if isinstance(first, Diverges) or isinstance(last, Diverges):
        signs = {outcome.sign if isinstance(outcome, Diverges) else 0 for outcome in outcomes}
        raise Diverges(signs.pop() if len(signs) == 1 else 0)
    if first is last or formal.is_zero(first - last):
        return formal.to_value(first)
    if formal.sign(first - last):
        raise Diverges
    if _is_analytic(node, point):
        return formal.to_value(first)
    return balls.UNKNOWN


def _limit(node: tree.Binder, point: Point, approach: Approach) -> Number:
    for exponent, length in _ATTEMPTS:
        with suppress(TooCoarse):
            start = arb(2) ** exponent
            return tails.limit(approach.expand(node.body, node.variable.name, point, start, length))
    refuse(node)


def _at_infinity(node: tree.Limit, point: Point, side: int) -> Number:
    """The author may mean a sequence or a function, so say only what holds for either."""
    try:
        return _limit(node, point, Approach(None, side))
    except Diverges as error:
        if not error.sign:
            _limit(node, point, Approach(None, side, whole=True))
            refuse(f"{node}, which exists along the whole numbers only")
        raise
    except Unsupported:
        probe = {name: formal.to_value(value) for name, value in point.items()}
        try:
            REALS.compiled(node.body)(
                {**probe, node.variable.name: side * (1000 + balls.HALF / 51)}
            )
        except Undefined:  # As with (-1)^n, it can only be a sequence.
            return _limit(node, point, Approach(None, side, whole=True))
        raise


def _is_analytic(node: tree.Limit | tree.Derivative, point: Point) -> bool:
    tiny = arb(0, arb(2) ** -ctx.prec)
    around = acb(balls.ball(REALS.compiled(node.point)(point)) + tiny, tiny)
    return bool(bound_near(node.body, {**point, node.variable.name: around}).is_finite())


def _derivative(node: tree.Derivative, point: Point) -> Value:
    name, place = node.variable.name, REALS.compiled(node.point)(point)
    REALS.compiled(node.body)({**point, name: place})  # Raises if it is not even defined.
    if _is_analytic(node, point):
        with suppress(Undefined):  # The formula may have a gap that the derivative has not.
            if (value := REALS.unfolded(node, point)) is not None:
                return value
    if node.order > 1 or isinstance(place, arb):
        return balls.UNKNOWN
    at = tree.Symbol("#at")
    quotient = (node.body - substitute(node.body, {name: at})) / (node.variable - at)
    try:
        return enclose_limit(tree.Limit(quotient, node.variable, at), {**point, at.name: place})
    except Diverges:
        raise Undefined(f"{node.body} has no derivative there") from None

"""Limits and derivatives, read off from expansions."""

from contextlib import suppress
from math import comb

from flint import acb, arb, ctx

from numeric.certified import balls, formal
from numeric.certified.analytic import bound_near
from numeric.certified.asymptotics import tails
from numeric.certified.asymptotics.expansions import Approach, Expansions, exact_point
from numeric.certified.asymptotics.scales import Region, TooCoarse
from numeric.certified.balls import Value
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.formal import FORMALS, Number
from numeric.certified.interpreter import Point, infinite_sign, new_symbol, refuse
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.statements.domain import conditions_of
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import (
    children,
    free_symbols,
    has_node,
    once_per_node,
    substitute,
    transform,
)

_MAX_BITS = 2**19
_ATTEMPTS = [(12, 6), (32, 10), (128, 16), (1024, 24)]
"""Where an expansion starts, as a power of two, and how many terms it has."""


def enclose_limit(node: tree.Limit | tree.Derivative, point: Point) -> Value:
    if isinstance(node, tree.Derivative):
        return _derivative(node, point)
    if side := infinite_sign(node.point):
        return formal.to_value(_at_infinity(node, point, side))
    known = exact_point(point)
    target = formal.named(FORMALS.compiled(node.point)(known))
    outcomes: list[Number | Diverges] = []
    for mark in node.side:
        approach = Approach(target, 1 if mark == "+" else -1)
        try:
            outcomes.append(_limit(node, known, approach))
        except Diverges as error:
            outcomes.append(error)
        except Unsupported:
            # What lives on one side only, such as x log x at 0, has its limit from there.
            if (
                _holds_near(tree.all_of(*conditions_of(node.body)), node, known, approach)
                is not False
            ):
                raise
    if not outcomes:
        refuse(node)
    first, last = outcomes[0], outcomes[-1]
    if isinstance(first, Diverges) or isinstance(last, Diverges):
        signs = {outcome.sign if isinstance(outcome, Diverges) else 0 for outcome in outcomes}
        raise Diverges(signs.pop() if len(signs) == 1 else 0)
    if first is last or formal.is_zero(first - last):
        return formal.to_value(first)
    if formal.sign(first - last):
        raise Diverges
    if _near(node, point, arb(2) ** -ctx.prec).is_finite():
        return formal.to_value(first)
    return balls.UNKNOWN


def _holds_near(
    condition: tree.Expr, node: tree.Limit, point: Point, approach: Approach
) -> bool | None:
    """Whether `condition` holds everywhere, or nowhere, on the last part of the approach."""
    for exponent, length in _ATTEMPTS:
        region = Region(arb(2) ** exponent, length)
        moving = {**point, node.variable.name: approach.variable(region)}
        with suppress(Unsupported):
            holds = Expansions(region).compiled_test(condition)(moving)
            if holds is not None:
                return holds
    return None


def _limit(node: tree.Binder, point: Point, approach: Approach) -> Number:
    for exponent, length in _ATTEMPTS:
        with suppress(TooCoarse):
            start = arb(2) ** exponent
            return tails.limit(approach.expand(node.body, node.variable.name, point, start, length))
    return refuse(node)


def _at_infinity(node: tree.Limit, point: Point, side: int) -> Number:
    """The author may mean a sequence or a function, so say only what holds for either."""
    known, along_reals = exact_point(point), Approach(None, side)
    along_wholes = Approach(None, side, whole=True)
    try:
        return _limit(node, known, along_reals)
    except Diverges as error:
        if error.sign:
            raise
        try:
            _limit(node, known, along_wholes)
        except Diverges as of_sequence:
            if not of_sequence.sign:
                raise
        return refuse(f"{node}, which exists along the whole numbers only")
    except Unsupported:
        if has_node(node.body, tree.Binder) or not _is_sequence(node, known, along_reals):
            raise
        return _limit(node, known, along_wholes)


def _is_sequence(node: tree.Limit, point: Point, approach: Approach) -> bool:
    """Whether the body is shown to need whole numbers, as (-1)^n does and frac(x)^x does not."""

    def between(part: tree.Expr) -> tree.Expr:
        moves = isinstance(part, tree.Property) and node.variable.name in free_symbols(part)
        return tree.FALSE if moves else part

    return any(
        _holds_near(elsewhere, node, point, approach) is False
        and not _holds_near(need, node, point, approach)
        for need in conditions_of(node.body)
        if (elsewhere := transform(need, between)) != need
    )


def _near(node: tree.Limit | tree.Derivative, point: Point, radius: arb) -> acb:
    """The body's values so far around the point. Not finite unless it is analytic there."""
    spread = arb(0, radius)
    around = acb(balls.ball(REALS.compiled(node.point)(point)) + spread, spread)
    return bound_near(node.body, {**point, node.variable.name: around})


def _by_differences(node: tree.Derivative, point: Point, radius: arb, size: arb) -> arb:
    """The nth difference over h^n is the nth derivative somewhere among its samples. Cauchy's
    estimate of the next derivative, from the body's `size` within `radius`, bounds the error."""
    n, body = node.order, REALS.compiled(node.body)
    steepness = size * arb.fac_ui(n + 1) * (2 / radius) ** (n + 1)
    lost = ctx.prec + int(((2 * n / radius) ** (n + 2)).log_base(2).upper().ceil().unique_fmpz())
    if (n + 1) * lost > _MAX_BITS:
        refuse(node)
    with flint_precision((n + 1) * lost):
        place, h = balls.ball(REALS.compiled(node.point)(point)), arb(2) ** -lost
        samples = (body({**point, node.variable.name: place + k * h}) for k in range(n + 1))
        terms = ((-1) ** (n - k) * comb(n, k) * balls.ball(y) for k, y in enumerate(samples))
        return sum(terms) / h**n + arb(0, 1) * n * h * steepness


@once_per_node
def _beyond_rational(expr: tree.Expr) -> frozenset[str]:
    """The symbols of which it may not be a ratio of polynomials."""
    is_power = isinstance(expr, tree.Pow) and balls.whole(tree.as_fraction(expr.exponent))
    if is_power or isinstance(expr, tree.Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div):
        return frozenset().union(*map(_beyond_rational, children(expr)))
    return free_symbols(expr)


def _derivative(node: tree.Derivative, point: Point) -> Value:
    if node.variable.name not in _beyond_rational(node.body):  # So it is analytic where defined.
        with suppress(Undefined, Unsupported):
            if (value := REALS.unfolded(node, point)) is not None and balls.is_finite(value):
                return value
    name, place = node.variable.name, REALS.compiled(node.point)(point)
    REALS.compiled(node.body)({**point, name: place})  # Raises if it is not even defined.
    for radius in (arb(2) ** -k for k in (4, 16, ctx.prec)):
        if (values := _near(node, point, radius)).is_finite():
            # The formula may be too long, or have a gap that the derivative has not.
            with suppress(Undefined, Unsupported):
                if (value := REALS.unfolded(node, point)) is not None:
                    return value
            return _by_differences(node, point, radius, values.abs_upper())
    if node.order > 1 or isinstance(place, arb):
        return balls.UNKNOWN
    at = new_symbol()
    quotient = (node.body - substitute(node.body, {name: at})) / (node.variable - at)
    try:
        return enclose_limit(tree.Limit(quotient, node.variable, at), {**point, at.name: place})
    except Diverges:
        raise Undefined(f"{node.body} has no derivative there") from None

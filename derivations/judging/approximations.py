"""Ever better values of a closed expression, by every route, the cheapest first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from numeric.certified import balls
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.enclosure import Unsupported, decide, enclose
from numeric.certified.precision import flint_precision
from numeric.digits.rounding import rising_bits, rounded
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import bounds_on
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, has_node, map_children

_PROOF_SECONDS = 5
_MAX_LOST_BITS = 2**16


class Approximation(NamedTuple):
    value: Value
    bits: int
    certified: bool = True


def quick_approximations(expr: Expr, digits: int) -> Iterator[Approximation]:
    """By enclosures alone."""
    with suppress(Unsupported):
        yield from _enclosures(expr, digits, lost=256 if _is_costly(expr) else 4096)


def all_approximations(expr: Expr, digits: int) -> Iterator[Approximation]:
    """By a proved closed form, enclosures, a proof of a tie or a zero, and lastly mpmath."""
    last = Approximation(UNKNOWN, 64)
    for form in dict.fromkeys([_closed_form(expr), expr]):
        if form is not None and not _is_narrow(last):
            expr = form
            with suppress(OutOfTime), time_limit(seconds_left() / 2):
                for last in quick_approximations(expr, digits):
                    yield last
    if _is_narrow(last) and (exact := _proved_value(expr, last, digits)) is not None:
        yield Approximation(exact, last.bits)
    if not _is_costly(expr):
        yield from _enclosures(expr, digits, _MAX_LOST_BITS, after=last.bits)
    elif _is_narrow(last):
        yield from _enclosures(expr, digits, lost=1024, after=last.bits)
    else:
        from numeric.estimates.agreement import estimate

        for bits in rising_bits(digits, lost=64):
            yield Approximation(estimate(expr, bits), bits, certified=False)


def mpmath_approximations(expr: Expr, digits: int) -> Iterator[Approximation]:
    from numeric.estimates.agreement import by_mpmath

    failures = 0
    for bits in rising_bits(digits, lost=1024 if _is_costly(expr) else _MAX_LOST_BITS):
        value, certified = by_mpmath(expr, bits)
        yield (last := Approximation(value, bits, certified))
        failures += not (certified or balls.is_finite(value))
        if failures == 3:
            break
        if not _is_costly(expr):
            yield Approximation(_exactly(expr, bits), bits)
    if (exact := _proved_value(expr, last, digits)) is not None:
        yield Approximation(exact, last.bits)


def _enclosures(expr: Expr, digits: int, lost: int, after: int = 0) -> Iterator[Approximation]:
    before = None
    for bits in (bits for bits in rising_bits(digits, lost) if bits > after):
        value = enclose(expr, {}, bits)
        yield Approximation(value, bits)
        if not _is_costly(expr):
            yield Approximation(_exactly(expr, bits), bits)
        elif before is not None and not balls.ball(value).rad() * 2**16 < before.rad():
            return  # It is not precision that is lacking.
        before = balls.ball(value)


def _exactly(expr: Expr, bits: int) -> Value:
    from numeric.certified.formal import FORMALS, to_value

    with flint_precision(bits):
        return to_value(FORMALS.compiled(expr)({}))


def _is_costly(expr: Expr) -> bool:
    return has_node(expr, tree.Binder)


def _is_narrow(approximation: Approximation) -> bool:
    return bool(balls.ball(approximation.value).rel_one_accuracy_bits() > approximation.bits // 2)


def _closed_form(expr: Expr) -> Expr | None:
    if not has_node(expr, tree.Binder | tree.Statistic):
        return None
    from derivations.judging.kernel import holds
    from symbolic.calculus.closed_forms import NoValue, resolve

    with suppress(OutOfTime), time_limit(_PROOF_SECONDS):
        try:
            return resolve(expr, Assumptions(), holds) or _closed_parts(expr, Assumptions())
        except NoValue as error:
            raise NoFiniteValue(str(error)) from None
    return None


def _closed_parts(expr: Expr, assumptions: Assumptions) -> Expr:
    """With closed forms for the sums and integrals inside it that have them."""
    from derivations.judging.kernel import holds
    from symbolic.calculus.closed_forms import NoValue, resolve

    def closed(part: Expr, given: Assumptions = assumptions) -> Expr:
        if not _is_costly(part):
            return part
        with suppress(NoValue):
            if (form := resolve(part, given, holds)) is not None:
                return form
        return _closed_parts(part, given)

    if not isinstance(expr, tree.Binder):
        return map_children(expr, closed)
    if not isinstance(expr, tree.Sum | tree.Product | tree.Integral) or free_symbols(expr):
        return expr
    if not decide(expr.lower < expr.upper):  # Anything would follow from an empty range.
        return expr
    x, is_integral = expr.variable, isinstance(expr, tree.Integral)
    inside = bounds_on(x, expr.lower, expr.upper, strictly=is_integral)
    within = Assumptions().given(*inside, integers=[] if is_integral else [x.name])
    return replace(expr, body=closed(expr.body, within))


class NoFiniteValue(Exception):
    """Some part of the expression is proved to diverge."""


def _proved_value(expr: Expr, last: Approximation, digits: int) -> Fraction | None:
    """The short decimal that the enclosures close in on, if it can be proved to be the value."""
    from derivations.judging.kernel import holds
    from symbolic.statements.goal import Goal

    with flint_precision(last.bits):
        near = rounded(last.value, digits + 1)
    if near and len(near.text.partition("e")[2]) > 6:
        return None
    guess = Fraction(Decimal(near.text)) if near else balls.ZERO
    claim = tree.Relation("==", expr, tree.as_expr(guess))
    return guess if holds(Goal(claim, Assumptions()), seconds=_PROOF_SECONDS) else None

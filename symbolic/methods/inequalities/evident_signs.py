"""The sign of a polynomial as its coefficients show it, for variables that are not negative."""

from collections.abc import Callable, Iterable
from math import isqrt, prod
from operator import mul
from typing import TypeAlias

from symbolic.algebra.ring import Poly

Multipliers: TypeAlias = Callable[[Poly], Iterable[Poly]]

MAX_OUTWEIGHED = 24


def evident_sign(poly: Poly, multipliers: Multipliers | None = None) -> int | None:
    """1 if it is never negative, and -1 if never positive. Given `multipliers`, it tries harder."""
    numbers = poly.coeffs()
    sign = 1 if numbers[0] > 0 else -1  # Far enough out, the leading term prevails.
    wrong = sum((number < 0) == (sign > 0) for number in numbers)
    if not wrong:
        return sign
    if sign * numbers[-1] < 0:
        return None
    if wrong <= MAX_OUTWEIGHED and _is_outweighed(sign * poly):
        return sign
    if multipliers is None:
        return None
    for multiplier in multipliers(sign * poly):
        # It is zero only on the boundary, where the sign follows by continuity.
        if min(multiplier.coeffs()) > 0 and evident_sign(poly * multiplier) == sign:
            return sign
    return sign if _has_square_on_a_face(sign * poly) else None


def _has_square_on_a_face(poly: Poly) -> bool:
    """Whether it is plainly not negative, but for squares among the terms that lack a variable."""
    for place in range(poly.context().nvars()):
        face = poly.subs({place: 0})
        if not face.is_zero() and min((poly - face).coeffs(), default=0) >= 0:
            number, factors = face.factor_squarefree()
            odd = (factor for factor, count in factors if count % 2)
            if evident_sign(prod(odd, start=poly.context().constant(number))) == 1:
                return True
    return False


def _is_outweighed(poly: Poly) -> bool:
    """Whether each negative term is at most parts of two positive ones, as in 2xy ≤ x² + y²."""
    # In this base, adding the numbers of two monomials carries no digit.
    base = 2 * int(poly.total_degree()) + 1
    places = [base**place for place in range(poly.context().nvars())]
    terms = {int(sum(map(mul, powers, places))): int(c) << 32 for powers, c in poly.terms()}
    spare = {key: c for key, c in terms.items() if c > 0}
    for key, c in terms.items():
        if c < 0:
            pairs = ((a * spare.get(2 * key - k, 0), k) for k, a in spare.items())
            most, first = max(pairs)
            if 4 * most < c * c:
                return False
            second = 2 * key - first
            part = min(isqrt(c * c * spare[first] // (4 * spare[second])) + 1, spare[first])
            spare[first] -= part
            spare[second] += c * c // (-4 * part)
            if spare[second] < 0:
                return False
    return True

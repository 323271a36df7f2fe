"""Two ways to estimate an integral, once the places where its mass lies have been found."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import TypeAlias

from flint import acb, arb, fmpq
from mpmath import mp, mpf

from numeric.certified.precision import flint_precision, mpmath_precision
from numeric.estimates.multiprecision import Failure, to_float

Function: TypeAlias = Callable[[mpf], mpf]
Method: TypeAlias = Callable[[], mpf]
Rule: TypeAlias = Callable[[int, int], list[tuple[mpf, mpf]]]
"""About so many nodes between -1 and 1, with their weights, to so many bits."""

END_PRECISION = 16
"""How many times the working precision a singular end must be known to."""
_MAX_HALVINGS = 9
_MAX_DOUBLINGS = 20


@lru_cache(maxsize=64)
def gauss(count: int, bits: int) -> list[tuple[mpf, mpf]]:
    with flint_precision(bits):  # mpmath would take minutes over these at 1,000 digits.
        roots = [arb.legendre_p_root(count, k, weight=True) for k in range(count // 2)]
        return [(to_float(x), to_float(w)) for root, w in roots for x in (root, -root)]


@lru_cache(maxsize=64)
def fejer(count: int, bits: int) -> list[tuple[mpf, mpf]]:
    """Fejér's second rule. Twice the count gives all these nodes again."""
    with flint_precision(bits):
        sums = acb.dft([acb(m % 2 and m < count) / (m or 1) for m in range(2 * count)])
        waves = [arb.sin_cos_pi_fmpq(fmpq(k, count)) for k in range(1, count)]
        weights = [
            -4 * sine * z.imag / count for (sine, _), z in zip(waves, sums[1:], strict=False)
        ]
    return [(to_float(x), to_float(w)) for (_, x), w in zip(waves, weights, strict=True)]


def integrate(
    f: Function, a: mpf, b: mpf, rule: Rule, tolerance: mpf, halvings: int = _MAX_HALVINGS
) -> mpf:
    """Of a smooth function, to an absolute tolerance."""
    half, count, before, change = (b - a) / 2, 6, None, mp.zero
    height = cache(lambda x: f(a + half * (1 + x)))
    while count <= 2 * mp.prec:
        nodes = rule(count, -(-mp.prec // 256) * 256)
        value = half * mp.fdot((weight, height(x)) for x, weight in nodes)
        if before is not None:
            # Each doubling gains twice the digits that the last did. Count on a little less.
            error = step = abs(value - before)
            if step * 2**16 < change:
                error *= (step / change) ** 1.5
            if error <= 256 * (tolerance + abs(value) * mp.eps):
                return value
            change = step
        before, count = value, count * 2
    if not halvings:
        raise Failure
    halves = pairwise([a, a + half, b])
    return sum(integrate(f, *ends, rule, tolerance, halvings - 1) for ends in halves)


def enough_bits(mass: mpf, tolerance: mpf) -> AbstractContextManager[None]:
    """A scope for a part of an integral that is small, and so needs few digits."""
    is_small = 0 < mass < tolerance / mp.eps
    bits = max(0, mp.mag(mass / tolerance)) + 64 if is_small else mp.prec
    return mpmath_precision(min(bits, mp.prec))


def outwards(f: Function, rule: Rule, size: mpf) -> mpf:
    """The integral from 0 on of a function that dies away, on panels of doubling width."""
    total, a = mpf(0), mpf(0)
    for b in (mpf(2) ** k for k in range(_MAX_DOUBLINGS)):
        height = max(abs(f(a + (b - a) * t)) for t in (0, 0.3, 0.7)) * (b - a)
        size = max(size, height)
        if size and height < size * mp.eps:
            return total
        total += integrate(f, a, b, rule, size * mp.eps) if height else 0
        if size and max(abs(f(b * t)) for t in (1, 1.1, 1.3)) * b < size * mp.eps:
            return total
        a = b
    if size:
        raise Failure
    return total


def towards_infinity(f: Function, edge: mpf, rule: Rule, size: mpf = mp.zero) -> mpf:
    """From `edge` away from zero. With x = edge exp(u), a power of x dies away quickly."""

    def stretched(u: mpf) -> mpf:
        with mp.extraprec(min(int(3 * u), 4 * mp.prec)):
            x = edge * mp.exp(u)
            return f(x) * abs(x)

    return outwards(stretched, rule, size)


def towards_point(f: Function, end: mpf, width: mpf, rule: Rule, size: mpf) -> mpf:
    """Between `end` and `end + width`, where the integrand may be singular at `end`."""
    with suppress(Failure):  # Next to a mere kink or jump, the plain rules converge.
        a, b = sorted([end, end + width])
        return integrate(f, a, b, rule, size * mp.eps, halvings=0)
    most = mp.prec * (END_PRECISION if end else 4)

    def stretched(u: mpf) -> mpf:
        with mp.extraprec(min(int(4 * u), most)):
            step = width * mp.exp(-u)
            return f(end + step) * abs(step)

    return outwards(stretched, rule, size)


def fading(start: float) -> tuple[Function, mpf]:
    """A weight that falls smoothly from 1 at `start` to 0, and where it ends.

    What is lost by fading out a wave of frequency 1 or more is below the working precision.
    """
    spread = mp.sqrt(mp.prec * mp.ln2)
    width = 2.2 * spread
    middle = start + spread * width
    return (lambda x: mp.erfc((x - middle) / width) / 2), middle + spread * width


def swinging_tail(f: Function, edge: mpf, rule: Rule, size: mpf) -> mpf:
    """From `edge` away from zero, for an integrand that swings to and fro as it decays."""
    side = mp.sign(edge)
    peaks = [max(abs(f(edge * far + side * k / 3)) for k in range(40)) for far in (2**8, 2**16)]
    if not peaks[1] < peaks[0] / 2:
        raise Failure
    weight, end = fading(0)
    panels = pairwise(mp.linspace(0, end, int(end / mp.prec * 8) + 2))
    faded = partial(_weighted, f, weight, edge)
    return mp.fsum(integrate(faded, a, b, rule, max(size, peaks[0]) * mp.eps) for a, b in panels)


def _weighted(f: Function, weight: Function, edge: mpf, t: mpf) -> mpf:
    return f(edge + mp.sign(edge) * t) * weight(t)

"""Two ways to estimate an integral, once the places where its mass lies have been found."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import TypeAlias

from flint import arb
from mpmath import mp, mpf

from numeric.estimates.floats import Failure, to_float
from numeric.precision import flint_precision

Function: TypeAlias = Callable[[mpf], mpf]
Method: TypeAlias = Callable[[], mpf]
Rule: TypeAlias = Callable[[Function, mpf, mpf, mpf], mpf]
"""The integral of a smooth function between two points, to an absolute tolerance."""

END_PRECISION = 16
"""How many times the working precision a singular end must be known to."""
_MAX_HALVINGS = 9
_MAX_DOUBLINGS = 20


def tanh_sinh(f: Function, a: mpf, b: mpf, tolerance: mpf, halvings: int = _MAX_HALVINGS) -> mpf:
    # mpmath aims at an absolute error of its own epsilon, so scale the integrand to suit.
    size = tolerance / mp.eps or 1
    value, error = mp.quad(lambda t: f(a + (b - a) * t) * (b - a) / size, [0, 1], error=True)
    if error <= 256 * mp.eps * max(1, abs(value)):
        return value * size
    return _halved(tanh_sinh, f, a, b, tolerance, halvings)


def gauss(f: Function, a: mpf, b: mpf, tolerance: mpf, halvings: int = _MAX_HALVINGS) -> mpf:
    half, count, before = (b - a) / 2, 6, None
    while count <= mp.prec:
        nodes = _legendre(count, mp.prec)
        value = half * mp.fsum(weight * f(a + half * (1 + x)) for x, weight in nodes)
        if before is not None and abs(value - before) <= 256 * (tolerance + abs(value) * mp.eps):
            return value
        before, count = value, count * 2
    return _halved(gauss, f, a, b, tolerance, halvings)


def _halved(
    rule: Callable[..., mpf], f: Function, a: mpf, b: mpf, tolerance: mpf, left: int
) -> mpf:
    if not left:
        raise Failure
    return sum(rule(f, *half, tolerance, left - 1) for half in pairwise([a, (a + b) / 2, b]))


@lru_cache(maxsize=64)
def _legendre(count: int, bits: int) -> list[tuple[mpf, mpf]]:
    with flint_precision(bits):  # mpmath would take minutes over these at 1,000 digits.
        roots = [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
    return [(to_float(x), to_float(weight)) for x, weight in roots]


def outwards(f: Function, rule: Rule, size: mpf) -> mpf:
    """The integral from 0 on of a function that dies away, on panels of doubling width."""
    total, a = mpf(0), mpf(0)
    for b in (mpf(2) ** k for k in range(_MAX_DOUBLINGS)):
        height = max(abs(f(a + (b - a) * t)) for t in (0, 0.3, 0.7)) * (b - a)
        size = max(size, height)
        if size and height < size * mp.eps:
            return total
        total += rule(f, a, b, size * mp.eps) if height else 0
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
        plain = gauss(f, a, b, size * mp.eps, halvings=0)
        return plain if rule is gauss else rule(f, a, b, size * mp.eps)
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
    return mp.fsum(rule(faded, a, b, max(size, peaks[0]) * mp.eps) for a, b in panels)


def _weighted(f: Function, weight: Function, edge: mpf, t: mpf) -> mpf:
    return f(edge + mp.sign(edge) * t) * weight(t)

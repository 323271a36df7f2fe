"""Integrals and sums of convergent expansions, to full accuracy in one step."""

import math
from collections.abc import Sequence

from flint import acb, arb, arb_poly, fmpq

from numeric.certified.asymptotics.convergent import SPREAD_BITS, Part, Parts, expansion
from numeric.certified.asymptotics.expansions import Approach
from numeric.certified.asymptotics.tails import euler_maclaurin
from numeric.certified.interpreter import Point
from symbolic.budget import check_time
from symbolic.tree.nodes import Expr

UPWARDS = Approach(None, 1, whole=True)
_SPARE_TERMS = 4
"""Each term that cancels at the start of a series costs one at its end."""


def integral_near(
    approach: Approach, body: Expr, name: str, point: Point, least: arb, goal: int, far: arb | None
) -> tuple[arb, arb] | None:
    """A place x on the approach, beyond `least`, and the integral over what lies beyond x.
    It is `far` itself, where the range ends, if the expansion holds all the way."""
    # More bits from each term make the series short, but leave more to the quadrature.
    length = int((goal + SPREAD_BITS) / max(2.5, math.sqrt(goal) / 12)) + _SPARE_TERMS
    found = expansion(approach, body, name, point, length, 8 / least)
    shift = -1 if approach.target is None else 1
    if found is None or not all(part.power + shift > 0 for part in found[0]):
        return None
    parts, radius = found
    total, x = arb(0), _reach(parts, radius, goal).max(least).upper()
    if far is not None and not radius.is_finite():
        x = far
    for part in parts:
        power = part.power + shift
        total += _integral(part.series.coeffs(), power, part.logs, x)
        total += _cut_off(part, radius) * _integral(
            [arb(1)], power + part.series.prec, part.logs, x
        )
    return x, total


def sum_beyond(
    body: Expr, name: str, point: Point, least: int, goal: int
) -> tuple[int, arb] | None:
    """An index from `least` on, and the sum of the terms from that index on."""
    least = max(least, goal, 32)
    for bits in (least.bit_length() - 1, 2):  # That each term gains: fewer if the radius is small.
        length = (goal + SPREAD_BITS) // bits + _SPARE_TERMS
        found = expansion(UPWARDS, body, name, point, length, arb(1))
        if found is None or not all(part.power > int(not part.alternates) for part in found[0]):
            return None
        parts, radius = found
        start = max(least, int(_reach(parts, radius, goal).upper().ceil().unique_fmpz()))
        if start < 8 * least:
            break
    # Terms that fall steeply have large derivatives; and what is cut off must not rise.
    start = max([start, *(2 * int(part.power.ceil()) for part in parts)])
    if any(part.logs > part.series.prec * (start.bit_length() // 2) for part in parts):
        return None
    return start, sum((_sum(part, radius, arb(start), goal) for part in parts), arb(0))


def _reach(parts: Parts, radius: arb, goal: int) -> arb:
    """From which x on the terms that were cut off do not matter."""
    varying = [part.series.prec for part in parts if not part.is_whole]
    bits = arb(goal + SPREAD_BITS) / min(varying) if varying else 0
    return arb(2) ** bits / radius.min(0.875)


def _cut_off(part: Part, radius: arb) -> arb:
    """The series is its known terms, plus this times the next power of t."""
    return arb(0) if part.is_whole else arb(0, 1) * part.spread / radius**part.series.prec


def _integral(terms: Sequence[arb], power: fmpq, logs: int, x: arb) -> arb:
    """Of t^(power - 1) log(1/t)^logs times the polynomial in t, from 0 to 1/x. By parts."""
    total, t, log = arb(0), 1 / x, x.log()
    exponents = [arb(power + k) for k in range(len(terms))]
    for step in range(logs + 1):
        terms = [c / exponent for c, exponent in zip(terms, exponents, strict=True)]
        # Not a power, which has no value on a ball around 0.
        total += math.prod([log] * (logs - step), start=arb_poly(terms)(t)) * math.perm(logs, step)
    return total * t ** arb(power)


def _sum(part: Part, radius: arb, x: arb, goal: int) -> arb:
    t, log, power = 1 / x, x.log(), part.power
    terms, beyond = part.series.coeffs(), power + part.series.prec
    first = t ** arb(beyond) * log**part.logs
    total = _cut_off(part, radius) * (first + _integral([arb(1)], beyond - 1, part.logs, x))
    if not part.alternates:
        total += _integral(terms, power - 1, part.logs, x)
    # A derivative in x is t^power times a polynomial in t for each power of the logarithm.
    by_logs, slopes = [*[arb_poly()] * part.logs, arb_poly(terms)], list[arb]()
    scale, lost = t ** arb(power), 0.0
    while lost < goal + SPREAD_BITS and len(slopes) < goal:
        check_time()
        slopes.append(scale * sum(p(t) * log**b for b, p in enumerate(by_logs)))
        lost += math.log2(3 if part.alternates else 6) + float((x / (power + 2)).log_base(2))
        higher = [p * b for b, p in enumerate(by_logs[1:], 1)]
        by_logs = [
            carried - p * arb(power) - p.derivative().left_shift(1)
            for p, carried in zip(by_logs, [*higher, arb_poly()], strict=True)
        ]
        scale, power = scale * t, power + 1
    sizes = ([abs(c) for c in p.coeffs()] for p in by_logs)
    rest = sum((_integral(size, power - 1, b, x) for b, size in enumerate(sizes)), arb(0))
    rate = acb(0, arb.pi() if part.alternates else 0)
    return total + euler_maclaurin(rate, x, slopes, rest).real

"""Integrates a panel of few arms by the recurrence that their Taylor coefficients obey.

For a set S of arms, let u_S be the product of their densities and of the others' distribution
functions. In t = (x - centre) / radius, and with a factor of the radius for each density,

    u_S' = -(a_S + b_S t) u_S + sum(u_(S+j), j not in S).

With rational arms, a term costs only multiplications and divisions by short integers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import lcm, prod
from operator import add

from flint import arb, fmpq

from numeric.certified.gaussians.panels import Budget, Panel, bits_in
from numeric.certified.precision import flint_precision

MAX_PRECISION = 3  # As a multiple of the bits asked for.
BLOCK = 12  # Terms between looks at the remainder. Even, so each block starts on an even power.


def few_enough(arms: int, bits: int) -> bool:
    """Whether 2**arms series cost less than an error function for each arm at each node."""
    return 1 << arms <= min(bits // 8, 512)


def is_narrow(panel: Panel, bits: int) -> bool:
    """Whether the panel is near the width that needs the fewest terms for its length."""
    return bool(sum(panel.radius**2 / arm.variance for arm in panel.arms.values()) < bits // 3)


def is_gentle(panel: Panel, bits: int) -> bool:
    """Far from every mean the recurrence cancels heavily, though the integrand is tame."""
    return bool(panel.radius * sum(map(abs, panel.centre.fall.values())) < 2 * bits)


@dataclass(slots=True)
class _Series:
    """q (n + 1) u[n + 1] = -a u[n] - b u[n - 1] + the sum of the sources' u[n]."""

    a: arb
    b: arb
    sources: list["_Series"]
    previous: arb
    current: arb
    block: list[arb]
    remainder: arb

    def advance(self, divisors: list[arb]) -> None:
        a, b, previous, current = self.a, self.b, self.previous, self.current
        self.block = block = []
        feeds = [source.block for source in self.sources] or [[0] * BLOCK]
        for feed, divisor in zip(reduce(_added, feeds), divisors, strict=True):
            block.append(current)
            previous, current = current, (feed - a * current - b * previous) / divisor
        self.previous, self.current = previous, current


def _bound_remainders(system: Iterable[_Series], divisor: arb) -> None:
    """Bounds the sum of |u[n]| from `current` on, by summing the recurrence over those n."""
    for series in system:
        a, b = abs(series.a), abs(series.b)
        fed = sum(source.remainder for source in series.sources)
        known = divisor * abs(series.current) + b * abs(series.previous) + fed
        series.remainder = known / (divisor - a - b) if divisor > a + b else arb.pos_inf()


def _added(first: list[arb], second: list[arb]) -> list[arb]:
    return list(map(add, first, second))


def _system(panel: Panel) -> tuple[int, dict[frozenset[int], _Series]]:
    """The common denominator q, and each series times q**len(S), sources first."""
    centre, radius, arms = panel.middle, panel.radius, panel.arms
    a = {i: radius * (centre - arm.mean) / arm.variance for i, arm in arms.items()}
    b = {i: radius * radius / arm.variance for i, arm in arms.items()}
    q = lcm(*(int(x.q) for x in (*a.values(), *b.values()) if isinstance(x, fmpq)))
    values = {i: arm.values(centre - arm.mean) for i, arm in arms.items()}
    system: dict[frozenset[int], _Series] = {}
    for size in range(len(arms), 0, -1):
        for chosen in map(frozenset, combinations(arms, size)):
            if not chosen.isdisjoint(panel.wanted):
                first = prod(f * radius * q if i in chosen else F for i, (f, F) in values.items())
                sources = [system[chosen | {j}] for j in arms if j not in chosen]
                rate, bend = (arb(q * sum(part[i] for i in chosen)) for part in (a, b))
                system[chosen] = _Series(rate, bend, sources, arb(0), first, [], arb(0))
    return q, system


def _precision_for(panel: Panel, budget: Budget) -> int:
    """Enough that rounding errors, which grow as the largest terms do, stay within tolerance."""
    centre, radius = panel.centre, arb(panel.radius)
    growth = {i: centre.disc_growth(i, arm, radius) for i, arm in panel.arms.items()}
    largest = centre.product * prod(1 + part for part in growth.values())
    ratios = (largest * growth[i] / (1 + growth[i]) / budget.tolerances[i] for i in panel.wanted)
    return min(max(0, *map(bits_in, ratios)), MAX_PRECISION * budget.bits)


def integrate(panel: Panel, budget: Budget, guard: int) -> dict[int, arb]:
    with flint_precision(_precision_for(panel, budget) + guard):
        q, system = _system(panel)
        own = {i: system[frozenset([i])] for i in panel.wanted}
        masses, moments = dict.fromkeys(own, arb(0)), dict.fromkeys(own, arb(0))
        limits = {i: q * budget.tolerances[i] for i in own}
        for n in range(0, 20 * budget.bits, BLOCK):
            divisors = [arb(q * k) for k in range(n + 1, n + BLOCK + 1)]
            for series in system.values():
                series.advance(divisors)
            for i, series in own.items():
                masses[i] += sum(series.block[k] / divisors[k] for k in range(0, BLOCK, 2))
                if budget.origin is not None:
                    moments[i] += sum(series.block[k] / (n + k + 2) for k in range(1, BLOCK, 2))
            if all(abs(own[i].current) < limits[i] for i in own):
                _bound_remainders(system.values(), divisors[-1])
                if all(own[i].remainder < limits[i] for i in own):
                    break
        else:
            _bound_remainders(system.values(), divisors[-1])
        errors = {i: arb(0, 1) * series.remainder / q for i, series in own.items()}
        if budget.origin is None:
            return {i: 2 * (masses[i] + errors[i]) for i in own}
        shift, radius = panel.middle - budget.origin, panel.radius
        return {
            i: 2 * (shift * (masses[i] + errors[i]) + radius * (moments[i] / q + errors[i]))
            for i in own
        }

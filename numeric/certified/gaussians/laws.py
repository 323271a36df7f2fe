"""Gaussian arms, and what one look at a point tells about their integrands."""

from collections.abc import Mapping
from math import prod
from typing import TypeAlias

from flint import arb, fmpq

from numeric.certified.functions import erfc

Real: TypeAlias = "fmpq | arb"


class Gaussian:
    """A normal law, perhaps given that it exceeds `cut`. Its constants keep today's precision."""

    def __init__(self, mean: Real, variance: Real, cut: "Real | None" = None) -> None:
        self.mean, self.variance = mean, variance
        self.deviation = arb(variance).sqrt()
        self._unit = arb(2 * variance).rsqrt()
        self._side, self._offset, mass = -1, arb(0), arb(2)
        if cut is not None:
            edge = (cut - mean) * self._unit
            self._side = 1 if edge > 0 else -1  # Subtract the smaller tails, which cancel less.
            self._offset, mass = erfc(self._side * edge), erfc(edge)
        self._scale = -self._side / mass
        self.cut_off = self._offset / mass
        """For a cut below the mean, the mass that it removes over the mass that it keeps."""
        self._height = 2 * self._unit / (arb.pi().sqrt() * mass)

    def values(self, distance: Real) -> tuple[arb, arb]:
        """The density and the distribution function at `mean + distance`."""
        w = self._unit * distance
        return self._height * (-w * w).exp(), (erfc(self._side * w) - self._offset) * self._scale


Arms: TypeAlias = Mapping[int, Gaussian]


class Survey:
    """The integrands at `point`. Each is log-concave, so it lies below its tangent exponential."""

    def __init__(self, arms: Arms, point: Real) -> None:
        self.point = point
        values = {i: arm.values(point - arm.mean) for i, arm in arms.items()}
        self.product = prod(below for _, below in values.values())
        self.density = {i: density for i, (density, _) in values.items()}
        self.rise = {i: density / below for i, (density, below) in values.items()}
        """The slope of log F."""
        self.fall = {i: arb((point - arm.mean) / arm.variance) for i, arm in arms.items()}
        """The slope of -log f."""
        self._total_rise = sum(self.rise.values())

    def height(self, i: int) -> arb:
        return self.product * self.rise[i]

    def tail(self, i: int, side: int, origin: "Real | None" = None) -> arb:
        """A bound on the integral of g_i, or of |x - origin| g_i, to the right (1) or left (-1)."""
        decay = side * (self.fall[i] + self.rise[i] - self._total_rise)
        if not decay > 0:
            return arb.pos_inf()
        weight = 1 if origin is None else abs(self.point - origin) + 1 / decay
        return self.height(i) * weight / decay

    def is_saturated(self, i: int, tolerance: arb) -> bool:
        """Whether F_i is within `tolerance` of 1 from here on."""
        return bool(self.density[i] < tolerance * self.fall[i])

    def disc_growth(self, i: int, arm: Gaussian, radius: arb) -> arb:
        """A bound on |F_i(z) / F_i(point) - 1| for complex z within `radius` of the point."""
        exponent = radius * (abs(self.fall[i]) + radius / (2 * arm.variance))
        return radius * self.rise[i] * exponent.exp()

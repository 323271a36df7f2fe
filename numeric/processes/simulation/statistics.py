"""Moments of simulated quantities, kept in constant memory, with their confidence intervals."""

from __future__ import annotations

from dataclasses import dataclass
from math import log, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from symbolic.errors import InvalidInput


@dataclass(frozen=True)
class Estimate:
    """A simulated figure and its standard error."""

    value: float
    error: float
    runs: int

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """By the normal approximation, which heavy tails and very rare events can mislead."""
        if not 0 < confidence < 1:
            raise InvalidInput(f"the confidence must lie between 0 and 1, not {confidence}")
        reach = -NormalDist().inv_cdf((1 - confidence) / 2) * self.error
        return self.value - reach, self.value + reach

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.6g} ± {self.error:.2g} (standard error, {self.runs:,} runs)"


@dataclass(frozen=True, eq=False)
class Sample:
    """With d each quantity less its `centre`, `sums` adds up all products of two of 1, d, d**2."""

    runs: int
    centre: Any
    sums: Any
    least: Any
    greatest: Any

    @classmethod
    def of(cls, values: Any) -> Sample:
        """`values` has a row for each quantity and a column for each run."""
        least, greatest = values.min(axis=1), values.max(axis=1)
        centre = np.clip(values.mean(axis=1), least, greatest)  # Exact for a constant.
        offsets = values - centre[:, None]
        terms = np.vstack([np.ones(values.shape[1]), offsets, offsets * offsets])
        return cls(values.shape[1], centre, np.einsum("in,jn->ij", terms, terms), least, greatest)

    def __add__(self, other: Sample) -> Sample:
        runs = self.runs + other.runs
        centre = self.centre + (other.centre - self.centre) * (other.runs / runs)
        sums = self._sums_about(centre) + other._sums_about(centre)
        least = np.minimum(self.least, other.least)
        return Sample(runs, centre, sums, least, np.maximum(self.greatest, other.greatest))

    def _sums_about(self, centre: Any) -> Any:
        shift, count = self.centre - centre, len(centre)
        change = np.eye(1 + 2 * count)
        change[1:, 0] = *shift, *(shift * shift)
        change[1 + count :, 1 : 1 + count] = np.diag(2 * shift)
        return change @ self.sums @ change.T

    def _product(self, i: int, j: int, power: int) -> float:
        """The mean of (d_i d_j)**power, for a power of 1 or 2."""
        first = 1 + (power - 1) * len(self.centre)
        return float(self.sums[first + i, first + j]) / self.runs

    def mean(self, i: int = 0) -> Estimate:
        error = sqrt(self.variance(i).value / self.runs)
        return Estimate(float(self.centre[i]), error, self.runs)

    def variance(self, i: int = 0) -> Estimate:
        return self.covariance(i, i)

    def covariance(self, i: int = 0, j: int = 1) -> Estimate:
        n, product = self.runs, self._product(i, j, 1)
        spread = max(0.0, self._product(i, j, 2) - product**2)
        # The second term is all that is left for a quantity such as a fair coin.
        small = (self._product(i, i, 1) * self._product(j, j, 1) + product**2) / (n - 1)
        return Estimate(product * n / (n - 1), sqrt((spread + small) / n), n)

    def extremes(self, i: int = 0) -> tuple[float, float]:
        return float(self.least[i]), float(self.greatest[i])

    def bounded_interval(
        self, i: int, low: float, high: float, risk: float = 1e-9
    ) -> tuple[float, float]:
        """Misses the mean of a quantity in [low, high] with probability `risk` at most.

        The empirical Bernstein bound of Maurer and Pontil (2009), on both sides.
        """
        mean, level = self.mean(i), log(4 / risk)
        reach = mean.error * sqrt(2 * level) + 7 * (high - low) * level / (3 * (self.runs - 1))
        return mean.value - reach, mean.value + reach

"""How each family of draws is made. A new family needs an entry in `RECIPES` or in `SAMPLERS`."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from numeric.simulation.tape import Range
from symbolic.notation.tree import ZERO, Add, Expr, Symbol
from symbolic.processes.model import indicator

NOISE = Symbol("step.noise")


def _category(*chances: Expr) -> Expr:
    passed = (indicator(Add(chances[:count]) <= NOISE) for count in range(1, len(chances)))
    return Add((ZERO, *passed))


RECIPES: dict[str, tuple[str, Callable[..., Expr]]] = {
    "Bernoulli": ("unit", lambda chance: indicator(chance > NOISE)),
    "Categorical": ("unit", _category),
    "Uniform": ("unit", lambda lower, upper: lower + (upper - lower) * NOISE),
    "Normal": ("gauss", lambda mean, deviation: mean + deviation * NOISE),
}
"""The families that are a formula in their parameters and in one sampler's `NOISE`."""


@dataclass(frozen=True)
class Sampler:
    """`draw(generator, size, *parameters)` gives an array, or under Numba, if size is None, one."""

    draw: Callable[..., Any]
    range: Range
    harmless: tuple[float, ...] = ()
    """Parameters for the runs in which the draw is not made."""
    largest: int | None = None
    """The largest first parameter that NumPy copes with."""
    rejects: bool = False
    """Whether it gives NaN for a proposal that must be made again."""


def _truncated_normal(
    generator: Any, size: Any, mean: Any, deviation: Any, lower: Any, upper: Any
) -> Any:
    """Rejection from a Cauchy law about the mode, which accepts 2 in 5 or more even far out.

    With w = m**2 / (1 + m**2), log(1 + t**2) <= w |t| + (1 - w) t**2 shows that `ratio` <= 1.
    """
    low, high = (lower - mean) / deviation, (upper - mean) / deviation
    mode = np.minimum(np.maximum(0.0, low), high)
    scale = np.sqrt(2.0) / np.hypot(1.0, mode)
    first, last = np.arctan((low - mode) / scale), np.arctan((high - mode) / scale)
    t = np.tan(first + (last - first) * generator.random(size))
    ratio = (1 + t * t) * np.exp(-scale * t * (mode + scale * t / 2))
    accepted = 1.0 - (generator.random(size) > ratio)
    value = np.fmin(np.fmax(mean + deviation * (mode + scale * t), lower), upper)
    return value * (accepted / accepted)


def _binomial(generator: Any, size: Any, trials: Any, chance: Any) -> Any:
    chance = np.minimum(np.maximum(chance, 0.0), 1.0)  # It may be out by a rounding error.
    return generator.binomial(np.int64(np.rint(trials)), chance, size)


_COUNT = Range(0, inf, whole=True)
SAMPLERS = {
    "unit": Sampler(lambda g, size: g.random(size), Range(0, 1 - 2**-53)),
    "gauss": Sampler(lambda g, size: g.standard_normal(size), Range()),
    "Binomial": Sampler(_binomial, _COUNT, (0, 0), 2**53),
    "Poisson": Sampler(lambda g, size, rate: g.poisson(np.abs(rate), size), _COUNT, (0,), 2**53),
    "Beta": Sampler(lambda g, size, a, b: g.beta(a, b, size), Range(0, 1), (1, 1)),
    "TruncatedNormal": Sampler(_truncated_normal, Range(), (0, 1, -1, 1), rejects=True),
}

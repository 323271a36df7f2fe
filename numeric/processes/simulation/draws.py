"""How each family of draws is made: by a formula in one plain draw, or by a sampler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

import numpy as np

from numeric.processes.simulation.tape import Range
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.templates import instance
from symbolic.tree.building import indicator
from symbolic.tree.nodes import ZERO, Add, Expr, Symbol

NOISE = Symbol("step.noise")


def _quantile(text: str, first: Expr, second: Expr = ZERO) -> Expr:
    return instance(text, first, second, NOISE)


def _category(*chances: Expr) -> Expr:
    passed = (indicator(Add(chances[:count]) <= NOISE) for count in range(1, len(chances)))
    return Add((ZERO, *passed))


RECIPES: dict[str, tuple[str, Callable[..., Expr]]] = {
    **{
        name: ("unit", partial(_quantile, f.quantile)) for name, f in FAMILIES.items() if f.quantile
    },
    "Categorical": ("unit", _category),
    "Normal": ("gauss", lambda mean, deviation: mean + deviation * NOISE),
}
"""The families that are a formula in their parameters and in one sampler's `NOISE`."""
COINS = ("Bernoulli", "Categorical")
"""Those that only compare it with sums of their parameters."""
MOST_FACES = 2**24


def normals(generator: Any, out: Any) -> None:
    """Box and Muller's pairs, in about half the time of the generator's own method. Only the angle
    is in single precision, so the tails are exact and no two values tie."""
    half = (len(out) + 1) // 2
    radius, rest = out[:half], out[half:]
    generator.standard_exponential(out=radius)
    np.sqrt(np.add(radius, radius, out=radius), out=radius)
    turns = generator.bit_generator.random_raw((half + 1) // 2).view(np.int32)[:half]
    turns |= 1  # Never 0, and as often negative as positive.
    angle = np.multiply(turns, np.pi / 2**31, dtype=np.float32, casting="unsafe")
    np.multiply(radius[: len(rest)], np.sin(angle[: len(rest)]), out=rest)
    radius *= np.cos(angle, out=angle)


def throws(generator: Any, faces: int, out: Any) -> None:
    """Fair throws of a die that counts from 0. One random word makes up to four of them."""
    word = np.dtype(np.uint16 if faces <= 2**9 else np.uint32)
    words = generator.bit_generator.random_raw(-(-len(out) * word.itemsize // 8))
    words, each = words.view(word)[: len(out)], 256**word.itemsize // faces
    np.floor_divide(words, each, out=words)
    np.copyto(out, words, "unsafe")
    left_over = np.flatnonzero(words >= faces)
    out[left_over] = generator.integers(faces, size=len(left_over))


@dataclass(frozen=True)
class Sampler:
    """`draw(generator, size, *parameters)` gives an array, or under Numba, if size is None, one."""

    draw: Callable[..., Any] | None
    """None for the generator's own method of this name, which forgives no rounding error."""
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
    **{
        name: Sampler(None, Range(whole=family.discrete), (1,) * len(family.parameters))
        for name, family in FAMILIES.items()
        if name not in RECIPES and family.is_drawn
    },
    "unit": Sampler(lambda g, size: g.random(size), Range(0, 1 - 2**-53)),
    "gauss": Sampler(lambda g, size: g.standard_normal(size), Range()),
    "Binomial": Sampler(_binomial, _COUNT, (0, 0), 2**53),
    "Poisson": Sampler(lambda g, size, rate: g.poisson(np.abs(rate), size), _COUNT, (0,), 2**53),
    "TruncatedNormal": Sampler(_truncated_normal, Range(), (0, 1, -1, 1), rejects=True),
}

"""Ordinary values for all the unknowns of a link: numbers, sequences, matrices, random outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias
from zlib import crc32

from flint import arb_mat

from symbolic.errors import Unsupported

Bounds: TypeAlias = tuple[Fraction | None, Fraction | None]

MAX_STEPS = 4_000
"""How many terms and outcomes one evaluation may go through."""

SMALL, LARGE, MIXED, POWERS, NEGATIVE, HUGE = (
    "small",
    "large",
    "mixed",
    "powers",
    "negative",
    "huge",
)

_SMALL = tuple(sorted({Fraction(a, b) for b in (3, 4, 5, 7, 8, 10) for a in range(1, b)} - {0.5}))
_LARGE = tuple(Fraction(a, b) for b in (1, 2, 3) for a in range(b + 1, 7 * b) if b == 1 or a % b)
_REALS = {
    SMALL: _SMALL,
    LARGE: _LARGE,
    POWERS: tuple(Fraction(2**n) for n in range(1, 5)),
    NEGATIVE: tuple(-x for x in _SMALL + _LARGE),
    HUGE: tuple(x * 40 ** (k % 3) / 8 for k, x in enumerate(_LARGE)),
}
_COUNTERS = frozenset(["i", "j", "k", "l", "r", "s", "x", "ell"])


def checksum(*parts: object) -> int:
    return crc32(" ".join(map(str, parts)).encode()[::-1]) * 2654435761 >> 9


@dataclass(frozen=True)
class Setting:
    """One fair way to take the unknowns of a link."""

    integers: frozenset[str] = frozenset()
    bounds: tuple[tuple[str, Bounds], ...] = ()
    randoms: frozenset[str] = frozenset()
    independent: bool = False
    order: int = 0
    """How many rows a matrix has. At 1 they are numbers; at 0 the link has none."""
    matrices: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    dimensions: frozenset[str] = frozenset()
    symmetric: bool = False
    formal: bool = False
    """Whether to take integrals, series and limits as arbitrary linear maps, which is quick.
    Sides that agree so are equal. Sides that differ so may still be."""
    recurrence: Any = None
    """The `Rule` that gives each term of a sequence from those before."""


@dataclass
class World:
    """Values are made up on first use, and are the same in every run."""

    setting: Setting
    trial: int
    scale: str
    values: dict[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)
    results: dict[int, tuple[object, Any]] = field(default_factory=dict)
    parts: dict[int, tuple[object, Any]] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)
    steps: int = 0

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > MAX_STEPS:
            raise Unsupported("too many terms")

    def value(self, name: str, atom: str) -> Any:
        """`name` is one term or outcome of `atom`, or `atom` itself."""
        if (known := self.values.get(name)) is None:
            known = self.values[name] = (
                self.given[name] if name in self.given else self.made_up(name, atom)
            )
        return known

    def made_up(self, name: str, atom: str) -> Any:
        setting = self.setting
        if setting.order and is_identity(atom):
            return self.matrix(setting.order, lambda i, j: int(i == j))
        if setting.order > 1 and atom in setting.vectors:
            return self.matrix(1, lambda i, j: 1 + (checksum(name, self.trial) >> 3 * i) % 5)
        if setting.order > 1 and atom in setting.matrices:
            return self.matrix(setting.order, lambda i, j: self.entry(name, i, j))
        if atom in setting.dimensions:
            return Fraction(setting.order)
        scale = (
            (SMALL, LARGE)[checksum(self.trial, name) % 2] if self.scale == MIXED else self.scale
        )
        if atom in setting.integers:
            few = bool(setting.randoms) or not self.trial
            pool = _whole_numbers(scale, atom in _COUNTERS, few)
        else:
            pool = _REALS[scale]
        if bounds := dict(setting.bounds).get(atom):
            pool = _within(pool, *bounds, whole=atom in setting.integers)
        # Distinct values, as far as they go, so that no two unknowns agree by chance.
        start = checksum(name, self.trial)
        choices = [pool[(start + shift) % len(pool)] for shift in range(4)]
        self.taken.add(
            id(chosen := next((x for x in choices if id(x) not in self.taken), choices[0]))
        )
        return chosen

    def entry(self, name: str, row: int, column: int) -> int:
        """A heavy diagonal makes it invertible, and positive definite if it is symmetric."""
        place = sorted((row, column)) if self.setting.symmetric else (row, column)
        return checksum(name, self.trial, *place) % 4 - 1 + 6 * (row == column)

    def matrix(self, columns: int, entry: Callable[[int, int], int]) -> Any:
        rows = [[entry(i, j) for j in range(columns)] for i in range(self.setting.order)]
        return arb_mat(rows) if len(rows) > 1 else Fraction(rows[0][0])


@cache
def _whole_numbers(scale: str, is_counter: bool, few: bool) -> tuple[Fraction, ...]:
    """Counters stay below the numbers that they count up to."""
    if scale in (POWERS, HUGE):
        powers = (2, 4) if is_counter else (4, 8, 16)
        return tuple(map(Fraction, powers if scale == POWERS else (24, 32, 40)))
    if is_counter:
        return tuple(map(Fraction, range(1, 3 if few else 5)))
    return tuple(map(Fraction, range(3, 5 if few else 8)))


def _within(
    pool: tuple[Fraction, ...], low: Fraction | None, high: Fraction | None, *, whole: bool
) -> tuple[Fraction, ...]:
    inside = tuple(x for x in pool if (low is None or x > low) and (high is None or x < high))
    start = low if low is not None else (high or 0) - (5 if whole else Fraction(2))
    if inside or whole:
        return inside or tuple(Fraction(start // 1 + n) for n in range(1, 5))
    return tuple(start + (2 if high is None else high - start) * x for x in _SMALL)


def is_identity(atom: str) -> bool:
    return atom.rstrip("[]").removeprefix("I") in ("", "_bf", "_n", "_p", "_d", "_k", "_m", "_N")

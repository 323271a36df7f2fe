"""Ordinary values for all the unknowns of a link: numbers, sequences, matrices, random outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias
from zlib import crc32

from flint import arb_mat

from symbolic.errors import Unsupported

Bounds: TypeAlias = tuple[Fraction | None, Fraction | None]

MAX_STEPS = 4_000
"""How many terms and outcomes one evaluation may go through."""

_SMALL = sorted(
    {Fraction(a, b) for b in (3, 4, 5, 7, 8, 10) for a in range(1, b)} - {Fraction(1, 2)}
)
_LARGE = [Fraction(a, b) for b in (1, 2, 3) for a in range(b + 1, 7 * b) if b == 1 or a % b]
_COUNTERS = frozenset(["i", "j", "k", "l", "r", "s", "x", "ell"])
SMALL, LARGE, MIXED, POWERS, NEGATIVE, HUGE = (
    "small",
    "large",
    "mixed",
    "powers",
    "negative",
    "huge",
)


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
    recurrences: tuple[Any, ...] = ()


@dataclass
class World:
    """Values are made up on first use, and are the same in every run."""

    setting: Setting
    trial: int
    scale: str
    values: dict[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)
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
        pool = self.pool(name, atom, dict(setting.bounds))
        start, taken = checksum(name, self.trial), list(self.values.values())[:40]
        choices = (pool[(start + shift) % len(pool)] for shift in range(len(pool)))
        return next((x for x in choices if x not in taken), pool[start % len(pool)])

    def pool(self, name: str, atom: str, bounds: Mapping[str, Bounds]) -> list[Fraction]:
        low, high = bounds.get(atom, (None, None))
        scale = self.scale
        if scale == MIXED:
            scale = (SMALL, LARGE)[checksum(self.trial, name) % 2]
        if atom in self.setting.integers:
            usual = range(1, 5) if atom in _COUNTERS else range(3, 5 if self.setting.randoms else 8)
            whole = {POWERS: (2, 4) if atom in _COUNTERS else (4, 8, 16), HUGE: (24, 32, 40)}
            pool = [Fraction(n) for n in whole.get(scale, usual)]
            spare = [Fraction(int(low or 0) + n) for n in range(1, 5)]
        else:
            pool = {
                SMALL: _SMALL,
                LARGE: _LARGE,
                POWERS: [Fraction(2**n) for n in range(1, 5)],
                NEGATIVE: [-x for x in (_SMALL, _LARGE)[self.trial % 2]],
                HUGE: [x * 40 ** (checksum(name, self.trial, 1) % 3) / 8 for x in _LARGE],
            }[scale]
            start = low if low is not None else (high or 0) - 2
            spare = [start + (2 if high is None else high - start) * x for x in _SMALL]
        within = [x for x in pool if (low is None or x > low) and (high is None or x < high)]
        return within or spare

    def entry(self, name: str, row: int, column: int) -> int:
        """A heavy diagonal makes it invertible, and positive definite if it is symmetric."""
        place = sorted((row, column)) if self.setting.symmetric else (row, column)
        return checksum(name, self.trial, *place) % 4 - 1 + 6 * (row == column)

    def matrix(self, columns: int, entry: Callable[[int, int], int]) -> Any:
        rows = [[entry(i, j) for j in range(columns)] for i in range(self.setting.order)]
        return arb_mat(rows) if len(rows) > 1 else Fraction(rows[0][0])


def is_identity(atom: str) -> bool:
    return atom.rstrip("[]").removeprefix("I") in ("", "_bf", "_n", "_p", "_d", "_k", "_m", "_N")

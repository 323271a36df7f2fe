"""Ordinary values for unknowns of every sort. They are the same in every run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise, product
from math import prod
from typing import Any, TypeAlias
from zlib import crc32

from numeric.instances.complex_balls import joined
from numeric.instances.instance import Formula, Instance, Joint, Shape, Slot, Source
from numeric.instances.scalars import PRINCIPAL_VALUES
from symbolic.algebra import grids
from symbolic.statements.sorts import Unknown, Values
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.sort_nodes import Entry, Matrix
from symbolic.tree.traversal import free_symbols

Bounds: TypeAlias = tuple[Fraction | None, Fraction | None]

SMALL, LARGE, MIXED, POWERS, NEGATIVE, HUGE = [
    "small",
    "large",
    "mixed",
    "powers",
    "negative",
    "huge",
]
SIMPLE, SIGNED, EDGE = ["simple", "signed", "edge"]
"""These three reach zero, both signs, the axes of the complex plane, and singular matrices."""
CELLS = (Fraction(1), Fraction(2))
"""The values that each variable of a made-up density takes."""

_SMALL = tuple(sorted({Fraction(a, b) for b in (3, 4, 5, 7, 8, 10) for a in range(1, b)} - {0.5}))
_LARGE = tuple(Fraction(a, b) for b in (1, 2, 3) for a in range(b + 1, 7 * b) if b == 1 or a % b)
_REALS = {
    SMALL: _SMALL,
    LARGE: _LARGE,
    POWERS: tuple(Fraction(2**n) for n in range(1, 5)),
    NEGATIVE: tuple(-x for x in _SMALL + _LARGE),
    HUGE: tuple(x * 40 ** (k % 3) / 8 for k, x in enumerate(_LARGE)),
    SIMPLE: tuple(map(Fraction, (1, 2, 3, -1, 0.5, -2))),
    SIGNED: tuple(x * (-1) ** k for k, x in enumerate(_SMALL + _LARGE)),
    EDGE: tuple(map(Fraction, (0, 1, -1, 0, 2, -2, 0.5, -0.5, -4))),
}
_UNRULY = (SIMPLE, SIGNED, EDGE)
_LINEAR = grids.Linear(PRINCIPAL_VALUES)


def checksum(*parts: object) -> int:
    return crc32(" ".join(map(str, parts)).encode()[::-1]) * 2654435761 >> 9


@dataclass
class Sampler:
    trial: int = 0
    scale: str = MIXED
    bounds: Mapping[Unknown, Bounds] = field(default_factory=dict)
    properties: Mapping[Unknown, frozenset[str]] = field(default_factory=dict)
    """Of matrices: "symmetric", "positive_definite" and the like."""
    counters: frozenset[Unknown] = frozenset()
    """Whole numbers that stay below the other whole numbers, up to which they count."""
    outcomes: int = 3
    """How many outcomes the joint table has. An independent variable has two."""
    taken: set[tuple[int, int]] = field(default_factory=set, repr=False)

    def value(self, slot: Slot, shape: Shape, instance: Instance) -> Any:
        values = instance.sort(slot.unknown).values
        if values == Values.EVENT:
            return self.happens(slot, instance)
        properties = self.properties.get(slot.unknown, frozenset())
        if shape != (1, 1) or properties:
            is_complex = values == Values.COMPLEX
            return _matrix(self.trial, self.scale, slot, shape, properties, is_complex)
        name = str(slot)
        if any(slot.unknown.name in joint.variables for joint in instance.joints.values()):
            return CELLS[checksum(name, self.trial) % len(CELLS)]
        if values == Values.COMPLEX:
            real, imag = (self.pick(f"{part} {slot}", self.reals(part)) for part in ("re", "im"))
            return joined(real, imag)
        pool = self.wholes(slot, instance) if values == Values.WHOLE else self.reals(name)
        if bounds := self.bounds.get(slot.unknown):
            pool = _within(pool, *bounds, whole=values == Values.WHOLE)
        return self.pick(name, pool)

    def reals(self, name: object) -> tuple[Fraction, ...]:
        is_mixed = self.scale == MIXED
        return _REALS[(SMALL, LARGE)[checksum(self.trial, name) % 2] if is_mixed else self.scale]

    def wholes(self, slot: Slot, instance: Instance) -> tuple[Fraction, ...]:
        sizes = (size for sort in instance.sorts.values() for size in sort.shape or ())
        if any(slot.unknown.name in free_symbols(size) for size in sizes):
            if self.scale == SIMPLE and not self.trial:
                return _fractions(3 if (2, 1) in self.taken else 2)
            return _fractions(*{SIMPLE: (2, 1), EDGE: (1, 2, 3)}.get(self.scale, (2, 3)))
        few = not self.trial or any(sort.is_random for sort in instance.sorts.values())
        return _whole_numbers(self.scale, slot.unknown in self.counters, few)

    def pick(self, name: object, pool: Sequence[Fraction]) -> Fraction:
        """Distinct values, as far as they go, so that no two unknowns agree by chance."""
        start = checksum(name, self.trial)
        for shift in range(4 if self.scale != EDGE else 0):
            if (ratio := pool[(start + shift) % len(pool)].as_integer_ratio()) not in self.taken:
                self.taken.add(ratio)
                return pool[(start + shift) % len(pool)]
        return pool[start % len(pool)]

    def happens(self, slot: Slot, instance: Instance) -> bool:
        """As far as the outcomes go, each way for the events to fall has one."""
        if slot.outcome is None or slot.unknown in instance.independent:
            return not slot.outcome
        events = sorted(
            unknown
            for unknown, sort in instance.sorts.items()
            if sort.values == Values.EVENT and unknown not in instance.independent
        )
        if self.scale != EDGE and not slot.indices and 2 ** len(events) <= self.outcomes:
            return not slot.outcome >> events.index(slot.unknown) & 1
        return checksum(slot, self.trial) % 2 == 0

    def chances(self, source: Source) -> tuple[Fraction, ...]:
        return self.shares(source, 2 if source else self.outcomes)

    def shares(self, name: object, count: int) -> tuple[Fraction, ...]:
        steepness = 3 if self.scale in (SIGNED, EDGE, HUGE) else 1
        weights = [(1 + checksum(k, name, self.trial) % 5) ** steepness for k in range(count)]
        weights[0] += len(set(weights)) == 1
        return tuple(Fraction(weight, sum(weights)) for weight in weights)

    def joint(self, name: str, variables: Sequence[str], *, are_apart: bool = False) -> Joint:
        """If they `are_apart`, the others are independent given one of the variables."""
        cells = list(product(CELLS, repeat=len(variables)))
        if are_apart and variables:
            hub = checksum(name, self.trial) % (len(variables) + 1)

            def share(k: int, cell: tuple[Fraction, ...]) -> Fraction:
                known = cell[hub : hub + 1] if k != hub else ()
                return self.shares((name, k, known), len(CELLS))[CELLS.index(cell[k])]

            chances = (prod(share(k, cell) for k in range(len(cell))) for cell in cells)
            return Joint(tuple(variables), dict(zip(cells, map(Fraction, chances), strict=True)))
        return Joint(tuple(variables), dict(zip(cells, self.shares(name, len(cells)), strict=True)))

    def matrix(
        self, slot: Slot, shape: Shape, properties: frozenset[str], *, is_complex: bool
    ) -> Any:
        (rows, columns), is_unruly, name = shape, self.scale in _UNRULY, str(slot)

        def digit(*place: object) -> int:
            drawn = checksum(*place, name, self.trial)
            if is_unruly:
                return drawn % 7 - 3 if self.scale == SIGNED else drawn % 4 - 1
            return 1 + drawn % 5 if 1 in shape else drawn % 4 - 1

        def entry(i: int, j: int) -> Any:
            if "diagonal" in properties and i != j:
                return Fraction(0)
            # A heavy diagonal makes an ordinary matrix invertible.
            heavy = 6 * (i == j and 1 not in shape and not is_unruly)
            real = Fraction(digit(i, j) + heavy)
            return joined(real, Fraction(digit(j, i, "im"))) if is_complex else real

        if properties & {"orthogonal", "unitary"} and shape == (1, 1) and is_complex:
            z = entry(0, 0)
            return Fraction(1) if z == 0 else _LINEAR.divide(z, _adjoint(z))
        if properties & {"orthogonal", "unitary", "projection"}:
            count = 1 if properties & {"symmetric", "hermitian", "projection"} else None
            square = self.reflections(max(shape), entry, count)
            if "projection" in properties:
                square = _LINEAR.divide(
                    _LINEAR.subtract(grids.identity(max(shape)), square), Fraction(2)
                )
            return grids.grid(rows, columns, lambda i, j: grids.rows_of(square)[i][j])
        made = grids.grid(rows, columns, entry)
        if properties & {"positive_definite", "positive_semidefinite"}:
            is_definite = "positive_definite" in properties
            lift = grids.identity(rows, Fraction(is_definite, 1 + 3 * (self.trial % 2)))
            made = _LINEAR.add(_LINEAR.multiply(made, _adjoint(made)), lift)
        elif properties & {"symmetric", "hermitian"}:
            mirrored = grids.transposed(made) if "symmetric" in properties else _adjoint(made)
            lower, upper = grids.rows_of(made), grids.rows_of(mirrored)
            made = grids.grid(rows, columns, lambda i, j: (lower if i > j else upper)[i][j])
            if "hermitian" in properties:
                made = _LINEAR.add(made, _adjoint(made))
        if self.scale in (SIGNED, HUGE):
            stretch = Fraction(4) ** (checksum(self.trial, slot) % 4 - 2)
            return _LINEAR.multiply(stretch, made)
        return made

    def reflections(self, size: int, entry: Callable[[int, int], Any], count: int | None) -> Any:
        """An exactly orthogonal matrix, with a determinant of either sign."""
        made = grids.identity(size)
        for k in range(count or 2 + self.trial % 2):
            normal = grids.grid(size, 1, lambda i, _, k=k: entry(i, k))  # type: ignore[misc]
            if length := _LINEAR.squared_norm(normal):
                mirror = _LINEAR.product([-2 / length, normal, _adjoint(normal)])
                made = _LINEAR.multiply(made, _LINEAR.add(grids.identity(size), mirror))
        return made

    def formula(self, function: Unknown, arguments: tuple[Shape, ...], shape: Shape) -> Formula:
        names = tuple(f"t{k + 1}" if len(arguments) > 1 else "t" for k in range(len(arguments)))
        inputs: list[Expr] = []
        for symbol, (rows, columns) in zip(map(tree.Symbol, names), arguments, strict=True):
            places = product(range(1, rows + 1), range(1, columns + 1))
            indices = (tuple(map(as_expr, place[: 1 + (columns > 1)])) for place in places)
            inputs += [Entry(symbol, at) for at in indices] if rows * columns > 1 else [symbol]

        def component(*place: int) -> Expr:
            if self.scale in _UNRULY:
                return _polynomial(checksum(*place, function.name, self.trial), inputs)
            seed = checksum(function.name, *place * (shape != (1, 1)))
            return smooth_stand_in(seed, tuple(inputs))

        cells = tuple(tuple(component(i, j) for j in range(shape[1])) for i in range(shape[0]))
        return Formula(names, cells[0][0] if shape == (1, 1) else Matrix(cells))


@lru_cache(maxsize=4096)
def _matrix(
    trial: int, scale: str, slot: Slot, shape: Shape, properties: frozenset[str], is_complex: bool
) -> Any:
    return Sampler(trial, scale).matrix(slot, shape, properties, is_complex=is_complex)


@lru_cache(maxsize=256)
def smooth_stand_in(seed: int, inputs: tuple[Expr, ...]) -> Expr:
    """A positive, smooth and lopsided function. With several inputs, it varies in all ways."""

    def bump(weights: Sequence[Fraction], seed: int) -> Expr:
        mixed = (
            x if weight == 1 else x * weight for x, weight in zip(inputs, weights, strict=True)
        )
        shifted = tree.Add((*mixed, as_expr(1 + seed % 3)), brackets="(")
        return (1 + seed // 12 % 5) / (shifted**2 + (1 + seed // 60 % 4))

    count = len(inputs)
    total = Fraction(1, 2 + seed // 3 % 4) + bump(
        [Fraction(k + 1, k or 1) for k in range(count)], seed
    )
    if count > 1:
        total += bump(
            [Fraction(checksum(k, seed) % 7 - 3 or 4, 2) for k in range(count)], seed // 7
        )
    return total


def _polynomial(seed: int, inputs: Sequence[Expr]) -> Expr:
    terms: list[Expr] = [x ** (2 + checksum(k, seed) % 3) for k, x in enumerate(inputs)]
    terms = [-term if checksum(seed, k) % 3 == 0 else term for k, term in enumerate(terms)]
    terms += [a * b for a, b in pairwise(inputs)]
    return tree.Add((*terms, *inputs[seed % len(inputs) :][:1], as_expr(1 + seed % 2)))


def _adjoint(value: Any) -> Any:
    return grids.mapped(lambda z: PRINCIPAL_VALUES.call("conjugate", z), grids.transposed(value))


def _fractions(*numbers: int) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, numbers))


@cache
def _whole_numbers(scale: str, is_counter: bool, few: bool) -> tuple[Fraction, ...]:
    if scale in _UNRULY:
        return _fractions(*{SIMPLE: (1, 2, 3), EDGE: (0, 1, -1, 2)}.get(scale, range(-3, 7)))
    if scale in (POWERS, HUGE):
        powers = (2, 4) if is_counter else (4, 8, 16)
        return _fractions(*(powers if scale == POWERS else (24, 32, 40)))
    return _fractions(*(range(1, 3 if few else 5) if is_counter else range(3, 5 if few else 8)))


def _within(
    pool: tuple[Fraction, ...], low: Fraction | None, high: Fraction | None, *, whole: bool
) -> tuple[Fraction, ...]:
    inside = tuple(x for x in pool if (low is None or x > low) and (high is None or x < high))
    start = low if low is not None else (high or 0) - (5 if whole else Fraction(2))
    if inside or whole:
        return inside or tuple(Fraction(start // 1 + n) for n in range(1, 5))
    return tuple(start + (2 if high is None else high - start) * x for x in _SMALL)

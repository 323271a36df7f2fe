"""Explicit matrices, over any kind of scalar: numbers, balls or trees.

A 1 × 1 matrix is always its one scalar, so every operation here takes scalars as well.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import repeat
from typing import Any, Protocol

from symbolic.budget import check_time
from symbolic.errors import Unsupported

MAX_SIDE = 64
MAX_DETERMINANT = 8
_MAX_POWER = 64
_ZERO, _ONE, _MINUS = Fraction(0), Fraction(1), Fraction(-1)


class Scalars(Protocol):
    """Each operation also takes fractions."""

    def add(self, left: Any, right: Any, /) -> Any: ...
    def multiply(self, left: Any, right: Any, /) -> Any: ...
    def divide(self, top: Any, bottom: Any, /) -> Any: ...
    def power(self, base: Any, exponent: Any, /) -> Any: ...
    def call(self, name: str, /, *arguments: Any) -> Any: ...
    def squared_modulus(self, value: Any, /) -> Any: ...


class UnlikeShapes(Unsupported):
    """The shapes do not fit the operation."""


class NoSuchEntry(Unsupported):
    """An index is out of range, or is not known."""


@dataclass(frozen=True, slots=True)
class Grid:
    rows: tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, slots=True)
class Stretch:
    """A multiple of the identity, whose size is that of whatever it meets."""

    factor: Any


SHAPED = frozenset([Grid, Stretch])


def grid(rows: int, columns: int, entry: Callable[[int, int], Any]) -> Any:
    """From its entries, counting from 0."""
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        raise Unsupported(f"a matrix may have from 1 to {MAX_SIDE} rows and columns")
    if rows == columns == 1:
        return entry(0, 0)
    return Grid(tuple([tuple([entry(i, j) for j in range(columns)]) for i in range(rows)]))


def rows_of(value: Any) -> tuple[tuple[Any, ...], ...]:
    if type(value) is Stretch:
        raise UnlikeShapes("the identity has no size here")
    return value.rows if type(value) is Grid else ((value,),)


def shape(value: Any) -> tuple[int, int]:
    rows = rows_of(value)
    return len(rows), len(rows[0])


def entries(value: Any) -> list[Any]:
    return [entry for row in rows_of(value) for entry in row]


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if type(value) is Grid:
        return Grid(tuple([tuple(map(change, row)) for row in value.rows]))
    return Stretch(change(value.factor)) if type(value) is Stretch else change(value)


def transposed(value: Any) -> Any:
    return Grid(tuple(zip(*value.rows, strict=True))) if type(value) is Grid else value


def identity(size: int, factor: Any = _ONE) -> Any:
    return grid(size, size, lambda i, j: factor if i == j else _ZERO)


def is_scalar(value: Any) -> bool:
    return type(value) not in SHAPED


def scalar(value: Any) -> Any:
    if not is_scalar(value):
        raise UnlikeShapes("a matrix stands where a number should")
    return value


def vector(value: Any) -> list[Any]:
    """The entries of a row or a column."""
    if 1 not in shape(value):
        raise UnlikeShapes("a matrix stands where a vector should")
    return entries(value)


def blocks(rows: Sequence[Sequence[Any]]) -> Any:
    """A matrix whose entries may be matrices themselves."""
    lines: list[tuple[Any, ...]] = []
    for row in rows:
        widths = [shape(part)[1] for part in row]
        if len({shape(part)[0] for part in row}) > 1 or widths != [shape(p)[1] for p in rows[0]]:
            raise UnlikeShapes("the blocks do not fit together")
        lines += [sum(parts, ()) for parts in zip(*map(rows_of, row), strict=True)]
    return grid(len(lines), len(lines[0]), lambda i, j: lines[i][j])


def entry_at(value: Any, indices: Sequence[int | None]) -> Any:
    """Counting from 1."""
    lines = [[part] for part in vector(value)] if len(indices) == 1 else rows_of(value)
    row, column, *more = (*indices, 1) if len(indices) == 1 else indices
    if more or not (row and column and 0 < row <= len(lines) and 0 < column <= len(lines[0])):
        raise NoSuchEntry("there is no such entry")
    return lines[row - 1][column - 1]


def _side(value: Any) -> int:
    rows, columns = shape(value)
    if rows != columns:
        raise UnlikeShapes("the matrix is not square")
    return rows


class Linear:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars = scalars

    def dot(self, lefts: Sequence[Any], rights: Sequence[Any]) -> Any:
        return self.total(map(self.scalars.multiply, lefts, rights))

    def total(self, parts: Iterable[Any]) -> Any:
        return reduce(self.scalars.add, parts)

    def add(self, left: Any, right: Any) -> Any:
        if type(left) not in SHAPED and type(right) not in SHAPED:
            return self.scalars.add(left, right)
        if type(left) is Stretch and type(right) is Stretch:
            return Stretch(self.scalars.add(left.factor, right.factor))
        if type(left) is Stretch:
            left, right = right, left
        if type(right) is Stretch:
            right = identity(_side(left), right.factor)
        # The number 0 also stands for a matrix of zeros.
        for one, other in [(left, right), (right, left)]:
            if type(one) is Fraction and not one:
                return other
        if shape(left) != shape(right):
            raise UnlikeShapes("the terms have different shapes")
        if type(left) is not Grid:
            return self.scalars.add(left, right)
        pairs = zip(left.rows, right.rows, strict=True)
        return Grid(tuple([tuple(map(self.scalars.add, a, b)) for a, b in pairs]))

    def subtract(self, left: Any, right: Any) -> Any:
        return self.add(left, self.multiply(_MINUS, right))

    def multiply(self, left: Any, right: Any) -> Any:
        times = self.scalars.multiply
        if type(left) not in SHAPED and type(right) not in SHAPED:
            return times(left, right)
        if type(left) is Grid and type(right) is Grid:
            if len(left.rows[0]) != len(right.rows):
                raise UnlikeShapes("the factors' shapes do not fit")
            check_time(1 / 8)
            dot, columns = self.dot, [*zip(*right.rows, strict=True)]
            rows = tuple([tuple(map(dot, repeat(row), columns)) for row in left.rows])
            return Grid(rows) if len(rows) + len(columns) > 2 else rows[0][0]
        if type(left) is Grid or is_scalar(right):
            left, right = right, left
        factor = left.factor if type(left) is Stretch else left
        return mapped(lambda entry: times(factor, entry), right)

    def product(self, factors: Iterable[Any]) -> Any:
        """In A uᵀv the last two make a number first, since A uᵀ has no meaning."""
        pending: list[Any] = []
        for factor in factors:
            while pending and not (
                type(pending[-1]) is Grid is type(factor)
                and shape(pending[-1])[1] != len(factor.rows)
            ):
                factor = self.multiply(pending.pop(), factor)
            pending.append(factor)
        return reduce(self.multiply, pending)

    def divide(self, top: Any, bottom: Any) -> Any:
        if type(top) not in SHAPED:
            return self.scalars.divide(top, scalar(bottom))
        scalar(bottom)
        return mapped(lambda entry: self.scalars.divide(entry, bottom), top)

    def power(self, base: Any, exponent: Any) -> Any:
        if type(base) is Stretch:
            return Stretch(self.power(base.factor, exponent))
        if type(base) is not Grid:
            return self.scalars.power(base, scalar(exponent))
        if type(exponent) is not Fraction or exponent % 1 or abs(exponent) > _MAX_POWER:
            raise Unsupported(f"a matrix is raised to whole powers up to {_MAX_POWER} only")
        size, factor = _side(base), self.inverse(base) if exponent < 0 else base
        return reduce(self.multiply, [factor] * abs(int(exponent)) or [identity(size)])

    def minors(self, value: Any) -> Callable[[tuple[int, ...], tuple[int, ...]], Any]:
        """By cofactors, which need no division and so no choice of pivots."""
        if _side(value) > MAX_DETERMINANT:
            raise Unsupported(f"a determinant may have {MAX_DETERMINANT} rows at most")
        lines, times = rows_of(value), self.scalars.multiply

        @cache
        def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Any:
            if len(rows) < 2:
                return lines[rows[0]][columns[0]] if rows else _ONE
            parts = (
                times(lines[rows[0]][column], minor(rows[1:], columns[:k] + columns[k + 1 :]))
                for k, column in enumerate(columns)
            )
            return self.total(
                times(_MINUS, part) if k % 2 else part for k, part in enumerate(parts)
            )

        return minor

    def det(self, value: Any) -> Any:
        every = tuple(range(_side(value)))
        return self.minors(value)(every, every)

    def inverse(self, value: Any) -> Any:
        every, minor = tuple(range(_side(value))), self.minors(value)

        def entry(i: int, j: int) -> Any:
            cofactor = minor(every[:j] + every[j + 1 :], every[:i] + every[i + 1 :])
            signed = self.scalars.multiply(_MINUS, cofactor) if (i + j) % 2 else cofactor
            return self.scalars.divide(signed, minor(every, every))

        return grid(len(every), len(every), entry)

    def squared_norm(self, value: Any) -> Any:
        return self.total(map(self.scalars.squared_modulus, entries(value)))

    def cross(self, left: Any, right: Any) -> Any:
        u, v, times = vector(left), vector(right), self.scalars.multiply
        if (len(u), len(v)) != (3, 3):
            raise UnlikeShapes("a cross product takes two vectors of length 3")
        parts = [
            self.subtract(times(u[k - 2], v[k - 1]), times(u[k - 1], v[k - 2])) for k in range(3)
        ]
        return grid(*shape(left), lambda i, j: parts[i + j])

    def function(self, name: str, value: Any) -> Any:
        """One of `MATRIX_FUNCTIONS`."""
        call = self.scalars.call
        match name:
            case "det":
                return self.det(value)
            case "trace":
                return self.total(rows_of(value)[k][k] for k in range(_side(value)))
            case "norm" | "norm_1" | "norm_oo" if is_scalar(value):
                return call("Abs", value)
            case "norm":
                return call("sqrt", self.squared_norm(value))
            case "norm_1":
                return self.total(call("Abs", entry) for entry in vector(value))
            case "norm_oo":
                return call("Max", *(call("Abs", entry) for entry in vector(value)))
            case "diag":
                parts = vector(value)
                return grid(len(parts), len(parts), lambda i, j: parts[i] if i == j else _ZERO)
        raise Unsupported(f"cannot evaluate {name}")

    def gaussian(self, point: Any, mean: Any, variance: Any, pi: Any) -> Any:
        gap, call, times = self.subtract(point, mean), self.scalars.call, self.scalars.multiply
        size = len(vector(gap))
        variance = identity(size, variance.factor) if type(variance) is Stretch else variance
        if _side(variance) != size:
            raise UnlikeShapes("the variance does not fit the point")
        distance = scalar(self.product([transposed(gap), self.inverse(variance), gap]))
        volume = times(self.scalars.power(times(_ONE * 2, pi), _ONE * size), self.det(variance))
        return self.scalars.divide(call("exp", times(-_ONE / 2, distance)), call("sqrt", volume))

    def vector_derivative(
        self, kind: str, value: Any, point: Any, slope: Callable[[Any, Sequence[int]], Any]
    ) -> Any:
        """`slope` takes a scalar, and the places among the point's entries to differentiate in."""
        rows, columns = shape(point)
        if kind == "gradient" and is_scalar(value):
            return grid(rows, columns, lambda i, j: slope(value, [i * columns + j]))
        size = len(vector(point))
        if kind == "hessian":
            return grid(size, size, lambda i, j: slope(scalar(value), sorted([i, j])))
        if kind == "laplacian":
            return mapped(lambda f: self.total(slope(f, [k, k]) for k in range(size)), value)
        field = vector(value)
        if kind == "jacobian":
            return grid(len(field), size, lambda i, j: slope(field[i], [j]))
        if kind == "divergence" and len(field) == size:
            return self.total(slope(field[k], [k]) for k in range(size))
        if kind == "curl" and len(field) == size == 3:
            turns = [((k + 1) % 3, (k + 2) % 3) for k in range(3)]
            parts = [self.subtract(slope(field[b], [a]), slope(field[a], [b])) for a, b in turns]
            return grid(3, 1, lambda i, _: parts[i])
        raise UnlikeShapes(f"the shapes do not fit a {kind}")

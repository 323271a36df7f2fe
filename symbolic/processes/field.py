"""Exact arithmetic on ratios of polynomials in named atoms, some of which are square roots.

A ratio that is constant becomes a plain `fmpq`, so a process whose state is known runs on those.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from symbolic.errors import Unsupported
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

MAX_ATOMS = 64
MAX_TERMS = 20_000

Value: TypeAlias = Any
"""An `fmpq` or a `Ratio`."""
Polynomial: TypeAlias = Any
Powers: TypeAlias = tuple[tuple[int, int], ...]
"""A monomial, as (atom, exponent) in the order of the atoms."""

_RING = fmpq_mpoly_ctx.get(("x", MAX_ATOMS), "lex")
_GENERATORS = _RING.gens()
_UNIT = _RING.constant(1)
NIL, UNIT = fmpq(0), fmpq(1)


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


class Field:
    """The atoms met so far. They are known by their places in `trees`."""

    def __init__(self) -> None:
        self.trees: list[Expr] = []
        self.names: list[frozenset[str]] = []
        self.squares: dict[int, Value] = {}
        self.positive: set[int] = set()
        self.written: dict[Ratio, Expr] = {}
        self._places: dict[Expr, int] = {}

    def place(self, tree: Expr) -> int:
        if (place := self._places.get(tree)) is None:
            if len(self.trees) == MAX_ATOMS:
                raise Unsupported(f"it involves more than {MAX_ATOMS} different quantities")
            place = self._places[tree] = len(self.trees)
            self.trees.append(tree)
            self.names.append(free_symbols(tree))
        return place

    def generator(self, place: int) -> Ratio:
        generator = Ratio(self, _GENERATORS[place], _UNIT)
        generator.places = [place]
        return generator

    def atom(self, tree: Expr) -> Ratio:
        return self.generator(self.place(tree))

    def root(self, tree: Expr, square: Value) -> Ratio:
        self.squares[self.place(tree)] = square
        return self.atom(tree)

    def ratio(self, top: Polynomial, bottom: Polynomial = _UNIT) -> Value:
        """In lowest terms, with no root squared and none below the line."""
        if len(top) > MAX_TERMS:
            raise Unsupported("its formulas grow too large")
        for place, square in reversed(self.squares.items()):
            root = _GENERATORS[place]
            if top.degrees()[place] > 1 or bottom.degrees()[place] > 0:
                (a, b), (c, d) = (self._halves(part, place) for part in (top, bottom))
                norm = c * c - d * d * square
                (e, f), (g, h) = (
                    parts((a * c - b * d * square) / norm),
                    parts((b * c - a * d) / norm),
                )
                top, bottom = e * h + g * f * root, f * h
                break
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        if bottom.is_one() and top.is_constant():
            return top.leading_coefficient()
        return Ratio(self, top, bottom)

    def _halves(self, polynomial: Polynomial, place: int) -> list[Value]:
        """The a and b of a + b·root."""
        halves = [NIL, NIL]
        for degree, part in _by_degree(polynomial, place).items():
            halves[degree % 2] += self.ratio(part) * self.squares[place] ** (degree // 2)
        return halves


class Ratio:
    __slots__ = ("bottom", "field", "places", "top")

    def __init__(self, field: Field, top: Polynomial, bottom: Polynomial) -> None:
        self.field, self.top, self.bottom = field, top, bottom
        self.places: list[int] | None = None

    def __add__(self, other: Value) -> Value:
        if not isinstance(other, Ratio):
            return Ratio(self.field, self.top + self.bottom * other, self.bottom)
        if self.bottom == other.bottom:
            return self.field.ratio(self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        return self.field.ratio(self.top * theirs + other.top * mine, self.bottom * theirs)

    def __mul__(self, other: Value) -> Value:
        if not isinstance(other, Ratio):
            return Ratio(self.field, self.top * other, self.bottom) if other else NIL
        return self.field.ratio(self.top * other.top, self.bottom * other.bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(self.field, -self.top, self.bottom)

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __truediv__(self, other: Value) -> Value:
        return self * (UNIT / other)

    def __rtruediv__(self, other: Value) -> Value:
        return self.field.ratio(self.bottom * other, self.top)

    def __pow__(self, exponent: int) -> Value:
        if exponent < 0:
            return (1 / self) ** -exponent
        if exponent < 2:
            return self if exponent else UNIT
        half = self ** (exponent // 2)  # By squaring, so that the limit on size stops it in time.
        return half * half * self if exponent % 2 else half * half

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash((self.top.str(), self.bottom.str()))


def parts(value: Value) -> tuple[Polynomial, Polynomial]:
    return (value.top, value.bottom) if isinstance(value, Ratio) else (_UNIT * value, _UNIT)


def numerator(value: Value) -> Value:
    return value.field.ratio(value.top) if isinstance(value, Ratio) else value


def denominator(value: Value) -> Value:
    return value.field.ratio(value.bottom) if isinstance(value, Ratio) else UNIT


def atoms(value: Value) -> list[int]:
    if not isinstance(value, Ratio):
        return []
    if value.places is None:
        degrees = [part.degrees() for part in (value.top, value.bottom) if not part.is_constant()]
        value.places = sorted({p for d in degrees for p in range(len(value.field.trees)) if d[p]})
    return value.places


def names(*values: Value) -> set[str]:
    """The symbols that the values depend on."""
    return {name for v in values for place in atoms(v) for name in v.field.names[place]}


def _by_degree(polynomial: Polynomial, place: int) -> dict[int, Polynomial]:
    found, degree = {}, 0
    while not polynomial.is_zero():
        polynomial, lowest = divmod(polynomial, _GENERATORS[place])
        if not lowest.is_zero():
            found[degree] = lowest
        degree += 1
    return found


def coefficients(value: Value, place: int) -> dict[int, Value]:
    """By powers of one atom, which may be negative. Raises ValueError if that cannot be done."""
    if not isinstance(value, Ratio):
        return {0: value} if value else {}
    ((lowest, bottom),) = _by_degree(value.bottom, place).items()
    found = _by_degree(value.top, place).items()
    return {degree - lowest: value.field.ratio(part, bottom) for degree, part in found}


def degree(polynomial: Value, place: int) -> int:
    return max(0, int(parts(polynomial)[0].degrees()[place]))


def monomials(value: Value, places: Iterable[int]) -> dict[Powers, Value]:
    """The coefficients in several atoms."""
    found: dict[Powers, Value] = {(): value} if value != 0 else {}
    for place in sorted(places):
        found = {
            (*powers, (place, exponent)) if exponent else powers: coefficient
            for powers, rest in found.items()
            for exponent, coefficient in coefficients(rest, place).items()
        }
    return found


def replaced(value: Value, values: Mapping[int, Value]) -> Value:
    """`value` with other values for some atoms, all at once."""
    places = [place for place in atoms(value) if place in values]
    if not places:
        return value

    def polynomial_at(polynomial: Value) -> Value:
        found = monomials(polynomial, places).items()
        return sum((part * monomial_at(powers, values) for powers, part in found), NIL)

    return polynomial_at(numerator(value)) / polynomial_at(denominator(value))


def monomial_at(powers: Powers, values: Mapping[int, Value]) -> Value:
    product = UNIT
    for place, exponent in powers:
        product *= values[place] ** exponent
    return product


def factors(value: Value) -> tuple[fmpq, list[tuple[Ratio, int]]]:
    """A number and irreducible polynomials with their exponents, whose product is `value`."""
    if not isinstance(value, Ratio):
        return value, []
    number, found = _factored(value)
    return number, [(Ratio(value.field, f, _UNIT), int(exponent)) for f, exponent in found]


@lru_cache(maxsize=1024)
def _factored(value: Ratio) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    (above, top), (below, bottom) = value.top.factor(), value.bottom.factor()
    return above / below, [*top, *((factor, -exponent) for factor, exponent in bottom)]

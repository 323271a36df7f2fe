"""The ring that a process is worked out in. Its atoms are named, and some are square roots.

A ratio that is constant becomes a plain `fmpq`, so a process whose state is known runs on those.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq

from symbolic.algebra.ring import Atom, Poly, Ratio, Ring, rational
from symbolic.errors import Unsupported
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

MAX_ATOMS = 64
MAX_TERMS = 20_000

Value: TypeAlias = Any
"""An `fmpq` or a `Ratio`."""
Powers: TypeAlias = tuple[tuple[int, int], ...]
"""A monomial, as (atom, exponent) in the order of the atoms."""

_UNIT = Ring(MAX_ATOMS).one
NIL, UNIT = fmpq(0), fmpq(1)


class Field(Ring):
    """The atoms met so far. They are known by their places in `trees`."""

    def __init__(self) -> None:
        super().__init__(MAX_ATOMS)
        self.trees: list[Expr] = []
        self.names: list[frozenset[str]] = []
        self.squares: dict[int, Value] = {}
        self.positive: set[int] = set()
        self.written: dict[Ratio, Expr] = {}
        self._generators: dict[Expr, Ratio] = {}

    def atom(self, tree: Expr) -> Value:
        if (generator := self._generators.get(tree)) is None:
            if (place := len(self.trees)) == MAX_ATOMS:
                raise Unsupported(f"it involves more than {MAX_ATOMS} different quantities")
            self.atoms[place] = Atom(tree, position=place)
            generator = self._generators[tree] = self.value(self.atoms[place])
            self.trees.append(tree)
            self.names.append(free_symbols(tree))
        return generator

    def place(self, tree: Expr) -> int:
        return atoms(self.atom(tree))[0]

    def generator(self, place: int) -> Value:
        return self._generators[self.trees[place]]

    def root(self, tree: Expr, square: Value) -> Value:
        self.squares[self.place(tree)] = square
        return self.atom(tree)

    def ratio(self, poly: Poly) -> Value:
        return self.quotient(poly, self.one)

    def quotient(self, top: Poly, bottom: Poly) -> Value:
        """In lowest terms, with no root squared and none below the line."""
        if len(top) > MAX_TERMS:
            raise Unsupported("its formulas grow too large")
        if bottom.is_zero():
            raise ZeroDivisionError
        for place, square in reversed(self.squares.items()):
            if top.degrees()[place] > 1 or bottom.degrees()[place] > 0:
                (a, b), (c, d) = (self._halves(part, place) for part in (top, bottom))
                norm = c * c - d * d * square
                (e, f), (g, h) = (
                    parts((a * c - b * d * square) / norm),
                    parts((b * c - a * d) / norm),
                )
                top, bottom = e * h + g * f * self.context.gen(place), f * h
                break
        found = Ratio(self, top, bottom) if bottom.is_one() else super().quotient(top, bottom)
        is_number = found.top.is_constant() and found.bottom.is_one()
        return found.top.leading_coefficient() if is_number else found

    def _halves(self, polynomial: Poly, place: int) -> list[Value]:
        """The a and b of a + b·root."""
        halves = [NIL, NIL]
        for degree, part in _by_degree(self, polynomial, place).items():
            halves[degree % 2] += self.ratio(part) * self.squares[place] ** (degree // 2)
        return halves


def parts(value: Value) -> tuple[Poly, Poly]:
    return (value.top, value.bottom) if isinstance(value, Ratio) else (_UNIT * value, _UNIT)


def numerator(value: Value) -> Value:
    return value.ring.ratio(value.top) if isinstance(value, Ratio) else value


def denominator(value: Value) -> Value:
    return value.ring.ratio(value.bottom) if isinstance(value, Ratio) else UNIT


def atoms(value: Value) -> list[int]:
    return value.positions() if isinstance(value, Ratio) else []


def names(*values: Value) -> set[str]:
    """The symbols that the values depend on."""
    return {name for v in values for place in atoms(v) for name in v.ring.names[place]}


def _by_degree(ring: Ring, polynomial: Poly, place: int) -> dict[int, Poly]:
    found = enumerate(ring.coefficients(polynomial, ring.atoms[place]))
    return {degree: part for degree, part in found if not part.is_zero()}


def coefficients(value: Value, place: int) -> dict[int, Value]:
    """By powers of one atom, which may be negative. Raises ValueError if that cannot be done."""
    if not isinstance(value, Ratio):
        return {0: value} if value else {}
    ((lowest, bottom),) = _by_degree(value.ring, value.bottom, place).items()
    found = _by_degree(value.ring, value.top, place).items()
    return {degree - lowest: value.ring.quotient(part, bottom) for degree, part in found}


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


def factors(value: Value) -> tuple[fmpq, list[tuple[Value, int]]]:
    """A number and irreducible polynomials with their exponents, whose product is `value`."""
    if not isinstance(value, Ratio):
        return value, []
    number, found = _factored(value)
    return number, list(found)


@lru_cache(maxsize=1024)
def _factored(value: Ratio) -> tuple[fmpq, list[tuple[Value, int]]]:
    number, found = value.factors()
    return rational(number), [(Ratio(value.ring, f, _UNIT), exponent) for f, exponent in found]

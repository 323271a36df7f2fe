"""Quotients of polynomials in atoms, which are real quantities tied by polynomial relations.

Every step keeps the value at each point where the atoms are defined, and keeps denominators away
from zero there. So a zero numerator proves an identity; any other proves nothing.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import comb, prod
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symbolic.algebra.intervals import REALS, Interval
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.tree.building import over, plus, power, times
from symbolic.tree.nodes import Expr

Poly: TypeAlias = Any
Monomial: TypeAlias = "tuple[tuple[Atom, int], ...]"
Scalar: TypeAlias = "Ratio | Fraction | int | fmpq"

MAX_TERMS = 30_000
MAX_DEGREE = 5_000
MAX_BITS = 1_000_000
_MAX_TERMS_FACTORED = 1_000
_MAX_TERMS_REMEMBERED = 24
"""FLINT prints a short polynomial sooner than it lists the exponents of a whole ring."""

OWN_KINDS = frozenset({"exp", "log", "Abs", "sin", "cos", "root", "power", "parity", "pi"})
"""The normal form makes these atoms itself, and relies on their shape."""


@dataclass(eq=False)
class Atom:
    """A generator of the ring. `kind` names the function, of `argument` alone, that it stands for.

    Any other call has a kind such as "root/2", which no rule can take for one of those.
    """

    expr: Expr
    kind: str = ""
    argument: Ratio | None = None
    values: Interval = REALS
    is_whole: bool = False
    position: int = 0


class Ring:
    def __init__(self, size: int) -> None:
        self.context = _context(size)
        self.one = self.context.constant(1)
        self.atoms: dict[int, Atom] = {}
        self.known: dict[Hashable, Ratio] = {}
        self.retired: dict[int, Poly] = {}
        self._relations: list[tuple[int, int, Poly]] = []
        self._radicals: dict[int, int] = {}

    def constant(self, value: Fraction | int | fmpq) -> Ratio:
        return Ratio(self, self.context.constant(rational(value)), self.one)

    @property
    def is_free(self) -> bool:
        """Whether no polynomial can be reduced."""
        return not (self._relations or self.retired)

    def ratio(self, poly: Poly) -> Ratio:
        return Ratio(self, self.reduce(poly), self.one)

    def add(self, atom: Atom) -> Ratio:
        # Newer atoms come first in the order, so that each leads the relation that defines it.
        atom.position = self.context.nvars() - 1 - len(self.atoms)
        if atom.position < 0:
            raise Unsupported("too many distinct quantities")
        self.atoms[atom.position] = atom
        return self.value(atom)

    def value(self, atom: Atom) -> Ratio:
        return Ratio(self, self.context.gen(atom.position), self.one)

    def relate(self, atom: Atom, degree: int, lower: Poly, *, radical: bool = False) -> None:
        """Record that atom^degree = lower. A radical is kept out of denominators."""
        relation = self.context.gen(atom.position) ** degree - lower
        self._relations.insert(0, (atom.position, degree, relation))
        if radical:
            self._radicals[atom.position] = degree

    def relation(self, atom: Atom) -> Poly | None:
        """The monic polynomial in `atom` that is known to be zero."""
        return next((r for position, _, r in self._relations if position == atom.position), None)

    def retire(self, atom: Atom, replacement: Poly) -> None:
        """From now on write `atom` in finer ones, as exp(x) is written in exp(x/2)."""
        self.retired[atom.position] = replacement

    def reduce(self, poly: Poly) -> Poly:
        while (self._relations or self.retired) and not poly.is_constant():
            degrees = poly.degrees()
            if any(degrees[position] for position in self.retired):
                gens = enumerate(self.context.gens())
                poly = poly.compose(*(self.retired.get(i, gen) for i, gen in gens))
            elif due := [
                r for position, degree, r in self._relations if degrees[position] >= degree
            ]:
                poly %= due[0]
            else:
                break
            check_time()
        return poly

    def quotient(self, top: Poly, bottom: Poly) -> Ratio:
        """In lowest terms, with a monic denominator."""
        top, bottom = self.reduce(top), self.reduce(bottom)
        if bottom.is_one():
            return Ratio(self, top, bottom)
        if bottom.is_zero():
            raise Unsupported("a division by zero")
        if not bottom.is_constant():
            if self._radicals:
                shared = bottom.term_content().degrees()
                for position, degree in self._radicals.items():
                    if shared[position]:
                        lift = self.context.gen(position) ** (degree - shared[position])
                        top, bottom = self.reduce(top * lift), self.reduce(bottom * lift)
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(self, top / lead, bottom / lead)

    def terms(self, poly: Poly) -> list[tuple[Fraction, Monomial]]:
        if len(poly) > _MAX_TERMS_REMEMBERED:
            terms = _terms_of(poly)
        else:
            terms = _remembered_terms(str(poly), self.context.nvars())
        order = self.atoms.items()
        return [(c, tuple([(a, ns[p]) for p, a in order if p in ns])) for c, ns in terms]

    def atoms_in(self, poly: Poly) -> list[Atom]:
        if len(poly) > _MAX_TERMS_REMEMBERED:
            used = frozenset(position for position, n in enumerate(poly.degrees()) if n)
        else:
            used = _positions_in(str(poly))
        return [atom for position, atom in self.atoms.items() if position in used]

    def monomial(self, monomial: Monomial) -> Ratio:
        gens = (self.context.gen(atom.position) ** degree for atom, degree in monomial)
        return Ratio(self, prod(gens, start=self.one), self.one)

    def as_atom(self, poly: Poly) -> Atom | None:
        if len(poly) == 1 and poly.total_degree() == 1 and poly.leading_coefficient() == 1:
            return self.atoms_in(poly)[0]
        return None

    def coefficients(self, poly: Poly, atom: Atom) -> list[Poly]:
        """Of each power of the atom, lowest first."""
        gen, found = self.context.gen(atom.position), []
        while not poly.is_zero():
            poly, remainder = divmod(poly, gen)
            found.append(remainder)
        return found

    def factor(self, poly: Poly) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """A constant, and primitive factors with their multiplicities. A giant stays whole."""
        if len(poly) > _MAX_TERMS_FACTORED:
            return Fraction(1), [(poly, 1)]
        return _factored(str(poly), self.context.nvars())

    def tree(self, poly: Poly) -> Expr:
        terms = sorted(self.terms(poly), key=lambda term: term[0] < 0)
        return plus(*(times(c, *(power(a.expr, n) for a, n in monomial)) for c, monomial in terms))


class Ratio:
    """Never changed once it is made."""

    __slots__ = ("_positions", "bottom", "ring", "top")

    def __init__(self, ring: Ring, top: Poly, bottom: Poly) -> None:
        self.ring, self.top, self.bottom = ring, top, bottom
        self._positions: list[int] | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ratio) or self.ring is not other.ring:
            return False
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __hash__(self) -> int:
        return hash(self.key())

    def __add__(self, other: Scalar) -> Ratio:
        if not isinstance(other, Ratio) and self.ring.is_free:
            return Ratio(self.ring, self.top + self.bottom * rational(other), self.bottom)
        other = self._lifted(other)
        if self.bottom == other.bottom:
            return self.ring.quotient(self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        top = _product(self.top, theirs) + _product(other.top, mine)
        return self.ring.quotient(top, _product(mine, other.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.top, self.bottom)

    def __sub__(self, other: Scalar) -> Ratio:
        return self + -other

    def __rsub__(self, other: Scalar) -> Ratio:
        return -self + other

    def __mul__(self, other: Scalar) -> Ratio:
        if not isinstance(other, Ratio) and other and self.ring.is_free:
            return Ratio(self.ring, self.top * rational(other), self.bottom)
        other = self._lifted(other)
        return self.ring.quotient(
            _product(self.top, other.top), _product(self.bottom, other.bottom)
        )

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Scalar) -> Ratio:
        return self._lifted(other) / self

    def __truediv__(self, other: Scalar) -> Ratio:
        other = self._lifted(other)
        return self * Ratio(self.ring, other.bottom, other.top)

    def __pow__(self, exponent: int) -> Ratio:
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return self.ring.quotient(_power(top, abs(exponent)), _power(bottom, abs(exponent)))

    def is_zero(self) -> bool:
        return bool(self.top.is_zero())

    def fraction(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return Fraction(0) if self.is_zero() else fraction(self.top.leading_coefficient())

    def key(self) -> tuple[str, str]:
        return str(self.top), str(self.bottom)

    def atoms(self) -> list[Atom]:
        return list(dict.fromkeys(self.ring.atoms_in(self.top) + self.ring.atoms_in(self.bottom)))

    def positions(self) -> list[int]:
        """Those of its atoms, in order."""
        if self._positions is None:
            self._positions = sorted(atom.position for atom in self.atoms())
        return self._positions

    def factors(self) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """Those of the denominator have negative multiplicities."""
        (above, upper), (below, lower) = map(self.ring.factor, (self.top, self.bottom))
        return above / below, [*upper, *((factor, -n) for factor, n in lower)]

    def summands(self) -> list[tuple[Fraction, Ratio]]:
        """Coefficients, and the parts that they multiply, each with one term above the line."""
        ring = self.ring
        whole, remainder = divmod(self.top, self.bottom)
        below = ring.ratio(self.bottom)
        return [(c, ring.monomial(monomial)) for c, monomial in ring.terms(whole)] + [
            (c, ring.monomial(monomial) / below) for c, monomial in ring.terms(remainder)
        ]

    def split_constant(self) -> tuple[Ratio, Fraction]:
        """The rest, and the constant term."""
        terms = self.ring.terms(self.top // self.bottom)
        constant = next((c for c, monomial in terms if not monomial), Fraction(0))
        return self - constant, constant

    def tree(self) -> Expr:
        ring = self.ring
        if self.bottom.is_one():
            return ring.tree(self.top)
        constant, factors = ring.factor(self.bottom)
        below = times(*(power(ring.tree(factor), n) for factor, n in factors))
        return over((ring.ratio(self.top) / constant).tree(), below)

    def _lifted(self, other: Scalar) -> Ratio:
        return other if isinstance(other, Ratio) else self.ring.constant(other)


def rational(value: Fraction | int | fmpq) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


@lru_cache(maxsize=64)
def _context(size: int) -> Any:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


@lru_cache(maxsize=4096)
def _positions_in(text: str) -> frozenset[int]:
    return frozenset(map(int, re.findall(r"g(\d+)", text)))


def _terms_of(poly: Poly) -> list[tuple[Fraction, dict[int, int]]]:
    """Each coefficient, with the exponents by position."""
    used = [position for position, degree in enumerate(poly.degrees()) if degree > 0]
    return [(fraction(c), {p: int(ns[p]) for p in used if ns[p]}) for ns, c in poly.terms()]


@lru_cache(maxsize=4096)
def _remembered_terms(text: str, size: int) -> list[tuple[Fraction, dict[int, int]]]:
    return _terms_of(fmpq_mpoly(text, _context(size)))


@lru_cache(maxsize=2048)
def _factored(text: str, size: int) -> tuple[Fraction, list[tuple[Poly, int]]]:
    whole = _context(size)
    # FLINT's time grows with the variables of the ring, also those that do not occur.
    used = [f"g{position}" for position in sorted(_positions_in(text)) or [0]]
    poly = fmpq_mpoly(text, fmpq_mpoly_ctx.get(used, "lex"))
    degrees = (poly // poly.term_content()).degrees() if len(poly) else ()
    # FLINT cannot be interrupted, and is slow on a high degree in several variables.
    if sum(degree > 0 for degree in degrees) * max(degrees, default=0) > 80:
        return Fraction(1), [(fmpq_mpoly(text, whole), 1)]
    constant, factors = poly.factor()
    return fraction(constant), [(fmpq_mpoly(str(f), whole), int(n)) for f, n in factors]


def _product(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > 100 * MAX_TERMS or max(len(a), len(b)) > MAX_TERMS:
        raise Unsupported("a product is too large to expand")
    return a * b


def _power(poly: Poly, exponent: int) -> Poly:
    if exponent > 1 and not poly.is_zero():
        bits = max(c.height_bits() for c in poly.coeffs()) + len(poly).bit_length() - 2
        if (
            poly.total_degree() * exponent > MAX_DEGREE
            or bits * exponent > MAX_BITS
            or min(
                comb(len(poly) + exponent - 1, len(poly) - 1),
                prod(int(degree) * exponent + 1 for degree in poly.degrees()),
            )
            > MAX_TERMS
        ):
            raise Unsupported("a power is too large to expand")
    return poly**exponent


def bernoulli(n: int) -> Fraction:
    return fraction(fmpq.bernoulli(n))

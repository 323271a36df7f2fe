"""Fractions of polynomials in variables and radicals, each of which is a root of one polynomial."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import floor, prod
from typing import NamedTuple

from flint import fmpz

from symbolic.algebra.ring import Atom, Poly, Ratio, Ring, fraction
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, power
from symbolic.tree.nodes import Expr, as_fraction

SIZE = 24
_MAX_ORDER, _MAX_EXPONENT, _MAX_FACTORED = 12, 60, 400


class Radical(NamedTuple):
    """The root that is not negative. `order` is a prime."""

    position: int
    order: int
    radicand: Poly


class RadicalRing(Ring):
    """A value is right at each point where its tree is defined, and its radicals are real there."""

    def __init__(self) -> None:
        super().__init__(SIZE)
        self.radicals: list[Radical] = []
        """Each radicand has only earlier radicals in it."""
        self.nonnegative: set[int] = set()
        self.positive: set[int] = set()

    def variable(self, expr: Expr, signs: frozenset[int] | set[int]) -> Ratio:
        value = self.add(atom := Atom(expr))
        self.nonnegative |= {atom.position} if signs <= {0, 1} else set()
        self.positive |= {atom.position} if signs == {1} else set()
        return value

    def is_nonnegative(self, poly: Poly) -> bool:
        """Whether each term plainly is."""
        if any(coefficient < 0 for coefficient in poly.coeffs()):
            return False
        signed = [a.position for a in self.atoms_in(poly) if a.position not in self.nonnegative]
        return not signed or not any(term[p] % 2 for term in poly.monoms() for p in signed)

    def is_positive(self, poly: Poly) -> bool:
        others = {a.position: 0 for a in self.atoms_in(poly) if a.position not in self.positive}
        return self.is_nonnegative(poly) and not poly.subs(others).is_zero()

    def factor(self, poly: Poly) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """A long polynomial loses only its repeated factors."""
        check_time()
        number, found = poly.factor() if len(poly) < _MAX_FACTORED else poly.factor_squarefree()
        return fraction(number), [(f, int(count)) for f, count in found]

    def convert(self, expr: Expr, known: dict[Expr, Ratio]) -> Ratio:
        """`known` starts as the values of the variables."""
        if expr not in known:
            check_time()
            known[expr] = self._converted(expr, known)
        return known[expr]

    def _converted(self, expr: Expr, known: dict[Expr, Ratio]) -> Ratio:
        def of(part: Expr) -> Ratio:
            return self.convert(part, known)

        match expr:
            case tree.Number(value):
                return self.constant(value)
            case tree.Add(terms):
                return reduce(Ratio.__add__, map(of, terms))
            case tree.Mul(factors):
                return reduce(Ratio.__mul__, map(of, factors))
            case tree.Neg(operand):
                return -of(operand)
            case tree.Div(top, bottom):
                return of(top) / of(bottom)
            case tree.Pow(base, exponent) if (degree := as_fraction(exponent)) is not None:
                return self.power(of(base), degree)
            case tree.Call("sqrt", (argument,)):
                return self.power(of(argument), HALF)
            case tree.Call("Abs", (argument,)):
                return self.power(of(argument) ** 2, HALF)
            case tree.Call("Max" | "Min" as kind, arguments):
                best, *others = map(of, arguments)
                for other in others:
                    gap = self.power((best - other) ** 2, HALF)
                    best = (best + other + (gap if kind == "Max" else -gap)) / 2
                return best
        raise Unsupported(f"{expr} is not algebraic")

    def power(self, base: Ratio, exponent: Fraction) -> Ratio:
        """Each factor that is plainly not negative gets a radical of its own."""
        if exponent.denominator > _MAX_ORDER or abs(exponent) > _MAX_EXPONENT:
            raise Unsupported("the exponent is too long")
        if exponent.denominator == 1 or base.is_zero():
            return base**exponent.numerator
        number, factors = base.factors()
        plain, rest = [], self.one * (1 if number > 0 else -1)
        for factor, count in factors:
            if self.is_nonnegative(factor):
                plain.append((factor, count))
            elif count % 2 == 0:
                plain.append((factor**2, count // 2))
            else:
                squares = min(count // 2, 0)
                plain.append((factor**2, squares))
                rest *= factor ** (count - 2 * squares)
        if not rest.is_one():
            # Where another factor is zero, the rest may be negative.
            doubtful = [(f, n) for f, n in plain if n > 0 and not self.is_positive(f)]
            plain = [pair for pair in plain if pair not in doubtful]
            plain.append((prod((f**n for f, n in doubtful), start=rest), 1))
        for whole, sign in (number.numerator, 1), (number.denominator, -1):
            primes = fmpz(abs(whole)).factor() if abs(whole) < 10**12 else [(abs(whole), 1)]
            plain += [(self.one * prime, sign * int(count)) for prime, count in primes]
        powers = (self._power_of(factor, count * exponent) for factor, count in plain)
        return prod(powers, start=self.constant(1))

    def _power_of(self, radicand: Poly, exponent: Fraction) -> Ratio:
        whole, order, root = floor(exponent), exponent.denominator, radicand
        for prime, count in fmpz(order).factor():
            for _ in range(count):
                root = self._radical(root, int(prime))
        rest = int((exponent - whole) * order)
        return self.ratio(radicand) ** whole * self.ratio(root) ** rest

    def _radical(self, radicand: Poly, order: int) -> Poly:
        radicand = self.reduce(radicand)
        if (key := (str(radicand), order)) not in self.known:
            signs = {1} if self.is_positive(radicand) else {0, 1}
            self.known[key] = self.variable(power(self.tree(radicand), Fraction(1, order)), signs)
            (atom,) = self.known[key].atoms()
            self.relate(atom, order, radicand)
            self.radicals.append(Radical(atom.position, order, radicand))
        return self.known[key].top

    def used(self, polys: list[Poly]) -> tuple[list[int], list[Radical]]:
        """The variables and the radicals in these, and under those radicals."""
        found = {atom.position for poly in polys for atom in self.atoms_in(poly)}
        radicals: list[Radical] = []
        for radical in reversed(self.radicals):
            if radical.position in found:
                radicals.insert(0, radical)
                found |= {atom.position for atom in self.atoms_in(radical.radicand)}
        return sorted(found - {radical.position for radical in radicals}, reverse=True), radicals

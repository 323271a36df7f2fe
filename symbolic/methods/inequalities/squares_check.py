"""Checks exactly that a polynomial is a sum of squares, each times a product of constraints."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

from symbolic.algebra.ring import Poly


class Squares(NamedTuple):
    """The product of some constraints, times the quadratic form `gram` in `basis`."""

    constraints: tuple[int, ...]
    basis: list[Poly]
    gram: Any


class Certificate(NamedTuple):
    power: int
    """Of `Positivity.size`, by which the target is multiplied."""
    squares: list[Squares]
    multipliers: list[Poly]
    """One for each equation."""


@dataclass(frozen=True)
class Positivity:
    """`target` is not negative where no constraint is, and the equations are zero."""

    target: Poly
    constraints: tuple[Poly, ...]
    equations: tuple[Poly, ...]

    @property
    def size(self) -> Poly:
        """Positive but at the origin."""
        variables = self.target.context().gens()
        is_orthant = all(variable in self.constraints for variable in variables)
        return sum(variable if is_orthant else variable**2 for variable in variables)

    def is_shown_by(self, certificate: Certificate) -> bool:
        origin = [0] * self.target.context().nvars()
        if certificate.power and self.target(*origin) < 0:
            return False
        rest = self.target * self.size**certificate.power
        for multiplier, equation in zip(certificate.multipliers, self.equations, strict=True):
            rest -= multiplier * equation
        for chosen, basis, gram in certificate.squares:
            if not _is_semidefinite(gram):
                return False
            rows = zip(basis, gram.tolist(), strict=True)
            form = sum(p * sum(c * q for c, q in zip(row, basis, strict=True)) for p, row in rows)
            rest -= prod((self.constraints[place] for place in chosen), start=form)
        return bool(rest.is_zero())


def _is_semidefinite(matrix: Any) -> bool:
    """The eigenvalues are real, so det(x + matrix) has no positive root if no coefficient is
    negative."""
    return bool(matrix == matrix.transpose() and min((-matrix).charpoly().coeffs()) >= 0)

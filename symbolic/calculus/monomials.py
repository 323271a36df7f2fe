"""An expression as a sum of products of powers, with nothing left in a rational part."""

from dataclasses import dataclass

from symbolic.calculus.polynomials import as_quotient, polynomial_weights
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import joined, split
from symbolic.tree.building import plus, power, times
from symbolic.tree.nodes import ZERO, Expr, Symbol, as_expr


@dataclass(frozen=True, slots=True)
class Monomial:
    coefficient: Expr
    powers: dict[Expr, Expr]
    """The exponent of each base. One or the other depends on the variable."""

    def as_expr(self) -> Expr:
        return joined(tuple(self.powers.items()), self.coefficient)


def monomials(expr: Expr, x: Symbol, setting: Setting) -> list[Monomial]:
    """They add up to `expr` wherever it is defined. Denominators are made positive if possible."""
    found = []
    for core, rational in split(expr, x, setting).items():
        top, poles = as_quotient(rational, x, setting)
        powers = list(core)
        for factor, order in poles:
            sign = setting.known_sign(factor) or 1
            powers.append((setting.simplify(times(sign, factor)), as_expr(-order)))
            top = times(power(sign, order), top)
        for degree, weight in enumerate(polynomial_weights(top, x, setting)):
            exponents: dict[Expr, Expr] = {}
            for base, exponent in [*powers, (x, as_expr(degree))]:
                exponents[base] = setting.simplify(plus(exponents.get(base, ZERO), exponent))
            if weight != ZERO:
                found.append(Monomial(weight, {b: e for b, e in exponents.items() if e != ZERO}))
    return found

"""Constructors for derived expressions. They fold numbers and drop zeros and ones, no more.

The result equals the plain node wherever that is defined, and may be defined in more places.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from symbolic.tree.nodes import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Binder,
    Call,
    Comparison,
    Constant,
    Div,
    Expr,
    Mul,
    Neg,
    Operand,
    Piecewise,
    Pow,
    Relation,
    as_expr,
    as_fraction,
)
from symbolic.tree.traversal import map_children

E, PI = Constant("E"), Constant("pi")
HALF = Fraction(1, 2)
_MAX_FOLDED_BITS = 10_000
_NOUGHT, _UNIT = Fraction(0), Fraction(1)  # Arithmetic on fractions is slow enough to skip.


def call(function: str, *arguments: Operand) -> Expr:
    return Call(function, tuple(map(as_expr, arguments)))


def equal(left: Operand, right: Operand) -> Relation:
    return Relation("==", as_expr(left), as_expr(right))


def unequal(left: Operand, right: Operand) -> Relation:
    return Relation("!=", as_expr(left), as_expr(right))


def mirrored(operator: Comparison) -> Comparison:
    """What holds once the sides have changed places, or signs."""
    return cast(Comparison, operator.translate(str.maketrans("<>", "><")))


def plus(*operands: Operand) -> Expr:
    constant, terms = _NOUGHT, []
    for operand in map(as_expr, operands):
        for term in operand.terms if isinstance(operand, Add) else [operand]:
            if (value := as_fraction(term)) is None:
                terms.append(term)
            else:
                constant = value if constant is _NOUGHT else constant + value
    if constant or not terms:
        terms.append(as_expr(constant))
    return terms[0] if len(terms) == 1 else Add(tuple(terms))


def minus(left: Operand, right: Operand) -> Expr:
    return plus(left, times(-1, right))


def times(*operands: Operand) -> Expr:
    constant, factors = _UNIT, list[Expr]()
    pending = [as_expr(operand) for operand in reversed(operands)]
    while pending:
        factor = pending.pop()
        if (value := as_fraction(factor)) is not None:
            constant = value if constant is _UNIT else constant * value
        elif isinstance(factor, Neg):
            constant = -constant
            pending.append(factor.operand)
        elif isinstance(factor, Mul):
            pending += reversed(factor.factors)
        else:
            factors.append(factor)
    if not constant or not factors:
        return as_expr(constant)
    if abs(constant.numerator) != 1:
        factors.insert(0, as_expr(abs(constant.numerator)))
    size = factors[0] if len(factors) == 1 else Mul(tuple(factors))
    if constant.denominator != 1:
        size = Div(size, as_expr(constant.denominator))
    return size if constant.numerator > 0 else Neg(size)


def over(numerator: Operand, denominator: Operand) -> Expr:
    top, bottom = as_expr(numerator), as_expr(denominator)
    if value := as_fraction(bottom):
        return times(1 / value, top)
    if isinstance(top, Neg):
        return times(-1, over(top.operand, bottom))
    return ZERO if top == ZERO else Div(top, bottom)


def power(base: Operand, exponent: Operand) -> Expr:
    base, exponent = as_expr(base), as_expr(exponent)
    value, degree = as_fraction(base), as_fraction(exponent)
    if degree == 0 or value == 1:
        return ONE
    if degree == 1:
        return base
    if value is not None and degree is not None and degree.denominator == 1:
        bits = height(value) * abs(degree)
        if (value or degree > 0) and bits <= _MAX_FOLDED_BITS:
            return as_expr(value**degree.numerator)
    return Pow(base, exponent)


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """Except under a binder, where the same tree may mean something else."""
    if isinstance(expr, Binder) and expr != old:
        return expr
    return new if expr == old else map_children(expr, lambda child: replaced(child, old, new))


def indicator(condition: Expr) -> Expr:
    return Piecewise(((ONE, condition), (ZERO, TRUE)))


def plain_sum(terms: Sequence[Expr]) -> Expr:
    """With nothing folded or dropped."""
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def plain_product(factors: Sequence[Expr]) -> Expr:
    """With nothing folded or dropped."""
    return Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE


def terms_of(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, Add) else (expr,)


def factors_of(expr: Expr) -> tuple[Expr, ...]:
    return expr.factors if isinstance(expr, Mul) else (expr,)


def height(value: Fraction) -> int:
    """The bits in the longer of its numerator and denominator."""
    return max(value.numerator.bit_length(), value.denominator.bit_length())

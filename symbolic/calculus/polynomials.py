"""Polynomials and rational functions of one variable, whose coefficients are any expressions."""

from collections.abc import Sequence
from itertools import zip_longest

from flint import fmpz

from symbolic.algebra import forms
from symbolic.algebra.differentiation import depends_on
from symbolic.budget import check_time
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.statements.templates import template
from symbolic.tree import nodes as tree
from symbolic.tree.building import minus, over, plus, power, times
from symbolic.tree.nodes import ZERO, Expr, Operand, Symbol, as_expr
from symbolic.tree.traversal import substitute

MAX_SUMMED_DEGREE = 60


def at(expr: Expr, variable: Symbol, value: Operand) -> Expr:
    return substitute(expr, {variable.name: as_expr(value)})


def formula(text: str, **values: Operand) -> Expr:
    """A formula from one of our own tables, with its symbols filled in."""
    return substitute(template(text), {name: as_expr(value) for name, value in values.items()})


def coefficients(expr: Expr, x: Symbol, setting: Setting) -> list[Expr] | None:
    """From the constant term upwards, or None if `expr` is not a polynomial in x."""
    found = forms.coefficients(expr, x.name, setting.assumptions)
    return None if found is None else found or [ZERO]


def polynomial_weights(expr: Expr, x: Symbol, setting: Setting) -> list[Expr]:
    """The `coefficients` of what is known to be a polynomial, though perhaps too large a one."""
    if (found := coefficients(expr, x, setting)) is None:
        raise Unsupported(f"cannot expand {expr} as a polynomial")
    return found


def line(expr: Expr, x: Symbol, setting: Setting) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if `expr` is linear in x."""
    found = coefficients(expr, x, setting)
    return ([*found, ZERO][1], found[0]) if found and len(found) <= 2 else None


def factored(expr: Expr, x: Symbol, setting: Setting) -> tuple[Expr, list[tuple[Expr, int]]]:
    """The part free of x, and the irreducible factors in x with their multiplicities."""
    number, parts = forms.factors(expr, setting.assumptions)
    constant = times(number, *(power(f, m) for f, m in parts if not depends_on(f, x.name)))
    return constant, [(f, m) for f, m in parts if depends_on(f, x.name)]


def as_quotient(expr: Expr, x: Symbol, setting: Setting) -> tuple[Expr, list[tuple[Expr, int]]]:
    """The numerator in lowest terms, and the factors of the denominator that depend on x."""
    constant, parts = factored(expr, x, setting)
    top = times(constant, *(power(f, m) for f, m in parts if m > 0))
    return top, [(f, -m) for f, m in parts if m < 0]


def product_of(parts: Sequence[tuple[Expr, Operand]]) -> Expr:
    return times(*(power(base, exponent) for base, exponent in parts))


def falling(x: Expr, count: int) -> Expr:
    return times(*(minus(x, step) for step in range(count)))


def in_falling_powers(ordinary: Sequence[Expr]) -> list[Expr]:
    """The coefficients of the same polynomial in 1, x, x (x - 1), and so on."""
    if len(ordinary) > MAX_SUMMED_DEGREE + 1:
        raise Unsupported(f"a summed polynomial may have degree {MAX_SUMMED_DEGREE} at most")
    degrees = range(len(ordinary))
    return [
        plus(*(times(int(fmpz.stirling_s2(n, j)), ordinary[n]) for n in degrees[j:]))
        for j in degrees
    ]


def combination(
    target: Expr, polynomials: Sequence[Expr], x: Symbol, setting: Setting
) -> list[Expr] | None:
    """Weights free of x that make `target` from the polynomials, wherever they are defined."""
    columns = [coefficients(p, x, setting) for p in [*polynomials, target]]
    if any(column is None for column in columns):
        return None
    rows = [list(row) for row in zip_longest(*filter(None, columns), fillvalue=ZERO)][::-1]
    pivots: dict[int, list[Expr]] = {}
    for column in range(len(polynomials)):
        check_time()
        chosen = next((i for i, row in enumerate(rows) if row[column] != ZERO), None)
        if chosen is None:
            continue
        pivots[column] = pivot = rows.pop(chosen)
        for row in (row for row in rows if row[column] != ZERO):
            ratio = over(row[column], pivot[column])
            row[:] = [
                a if b == ZERO else setting.simplify(minus(a, times(ratio, b)))
                for a, b in zip(row, pivot, strict=True)
            ]
    if any(row[-1] != ZERO for row in rows):
        return None
    weights: list[Expr] = [ZERO] * len(polynomials)
    for column, row in reversed(pivots.items()):
        rest = minus(row[-1], plus(*map(times, row, weights)))
        weights[column] = setting.simplify(over(rest, row[column]))
    return weights


def partial_fractions(
    expr: Expr, x: Symbol, setting: Setting
) -> tuple[Expr, list[tuple[Expr, Expr, int]]]:
    """The polynomial part, and each (numerator, irreducible factor, its power below the line)."""
    top, poles = as_quotient(expr, x, setting)
    if not poles:
        return top, []

    def degree(polynomial: Expr) -> int:
        return len(polynomial_weights(polynomial, x, setting)) - 1

    bottom = product_of(poles)
    shapes = [(power(x, j), poles[0][0], 0) for j in range(degree(top) - degree(bottom) + 1)]
    shapes += [
        (power(x, j), factor, order)
        for factor, multiplicity in poles
        for order in range(1, multiplicity + 1)
        for j in range(degree(factor))
    ]
    basis = [over(times(bottom, above), power(factor, order)) for above, factor, order in shapes]
    weights = combination(top, basis, x, setting)
    assert weights is not None
    found = [
        (times(setting.defined(weight), above), factor, order)
        for weight, (above, factor, order) in zip(weights, shapes, strict=True)
        if weight != ZERO
    ]
    if not setting.is_zero(plus(*(over(above, power(f, n)) for above, f, n in found)) - expr):
        raise Unsupported(f"cannot put {expr} in partial fractions")
    return plus(*(part[0] for part in found if not part[2])), [part for part in found if part[2]]


def over_reals(
    top: Expr, factor: Expr, order: int, x: Symbol, setting: Setting
) -> list[tuple[Expr, Expr, int]]:
    """A fraction over an even quartic, as fractions over two real quadratics."""
    match coefficients(factor, x, setting):
        case [c, tree.ZERO, b, tree.ZERO, a] if order == 1:
            apart = setting.sign(setting.simplify(b**2 - 4 * a * c)) > 0
        case _:
            return [(top, factor, order)]
    text = "x^2 + (p + s*sqrt(p^2 - 4*q))/2" if apart else "x^2 + s*x*sqrt(2*sqrt(q) - p) + sqrt(q)"
    f, g = (formula(text, x=x, p=b / a, q=c / a, s=s) for s in (1, -1))
    weights = combination(top / a, [g, x * g, f, x * f], x, setting)
    if weights is None:
        return [(top, factor, order)]
    return [(weights[0] + weights[1] * x, f, 1), (weights[2] + weights[3] * x, g, 1)]

"""The normal form, from trees to trees. Each answer is right wherever the expression is defined
and the assumptions hold. What the normal form cannot interpret, it keeps as an unknown."""

from fractions import Fraction
from functools import lru_cache

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Ratio
from symbolic.algebra.signs import ANY_SIGN, Signs
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of
from symbolic.tree.nodes import Expr

_NOTHING = Assumptions()


def is_zero(expr: Expr, assumptions: Assumptions = _NOTHING) -> bool:
    """False means "not shown"."""
    form = _form(expr, assumptions)
    return form is not None and form[1].is_zero()


def simplify(expr: Expr, assumptions: Assumptions = _NOTHING) -> Expr:
    """One fraction in lowest terms, expanded above and factored below; or, failing that, `expr`.

    >>> from symbolic.notation.text.parser import parse_text
    >>> str(simplify(parse_text("factorial(n + 1)/factorial(n) - log(exp(n))")))
    '1'
    """
    form = _form(expr, assumptions)
    return expr if form is None else form[1].tree()


def factors(
    expr: Expr, assumptions: Assumptions = _NOTHING
) -> tuple[Fraction, list[tuple[Expr, int]]]:
    """A constant, and factors with their multiplicities, negative for those of the denominator."""
    if (form := _form(expr, assumptions)) is None:
        return Fraction(1), [(expr, 1)]
    constant, found = form[1].factors()
    return constant, [(form[0].ring.tree(factor), n) for factor, n in found]


def coefficients(expr: Expr, name: str, assumptions: Assumptions = _NOTHING) -> list[Expr] | None:
    """Of each power of the symbol, lowest first, if `expr` is a polynomial in it. Zero has none."""
    if (form := _form(expr, assumptions)) is None:
        return None
    ring, value = form[0].ring, form[1]
    varying = [atom for atom in value.atoms() if depends_on(atom.expr, name)]
    if not varying:
        return [] if value.is_zero() else [value.tree()]
    variable = varying[0]
    if len(varying) > 1 or str(variable.expr) != name or variable in ring.atoms_in(value.bottom):
        return None
    return [ring.quotient(c, value.bottom).tree() for c in ring.coefficients(value.top, variable)]


@lru_cache(maxsize=1024)
def sign_of(expr: Expr, assumptions: Assumptions = _NOTHING) -> Signs:
    """The signs, of -1, 0 and 1, that a quick look cannot rule out."""
    form = _form(expr, assumptions)
    return ANY_SIGN if form is None else form[0].signs(form[1])


def _form(expr: Expr, assumptions: Assumptions) -> tuple[Algebra, Ratio] | None:
    try:
        return Algebra.of(expr, assumptions.given(*conditions_of(expr, assumptions.integers)))
    except Unsupported:
        return None

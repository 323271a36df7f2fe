"""The one door by which a user's formula, in any form, becomes a tree; and the ways back."""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from symbolic.errors import InvalidInput, Unsupported
from symbolic.notation.text.parser import Expander, parse_text
from symbolic.tree.nodes import Condition, Expr, as_expr

Formula: TypeAlias = Any
"""Plain text, LaTeX, a Python number, a SymPy expression, or a tree."""


def read(formula: Formula, functions: Collection[str] = (), expand: Expander | None = None) -> Expr:
    """`functions` are those that the author has declared, and `expand` writes out definitions."""
    if isinstance(formula, str):
        if any(mark in formula for mark in "\\{$"):
            from symbolic.notation.latex_in.reader import parse_latex

            return parse_latex(formula, functions)
        return parse_text(formula, functions, expand)
    if isinstance(formula, Decimal):
        return parse_text(str(formula))
    if isinstance(formula, Expr | int | float | Fraction):
        return as_expr(formula)
    if is_sympy(formula):
        from symbolic.propose.bridge import from_sympy

        return from_sympy(formula)
    raise InvalidInput(f"expected text, a number or a SymPy expression, not {formula!r}")


def is_sympy(formula: Formula) -> bool:
    return any(str(kind.__module__).startswith("sympy.") for kind in type(formula).__mro__)


def sympy_names(*formulas: Formula) -> dict[str, Any]:
    """The caller's own symbols, by name, so that an answer can be given in them."""
    if not any(map(is_sympy, formulas)):
        return {}
    from symbolic.propose.bridge import own_names

    return own_names(*formulas)


def read_condition(
    formula: Formula, functions: Collection[str] = (), expand: Expander | None = None
) -> Expr:
    if isinstance(formula, bool):
        raise InvalidInput(f"Python has already decided this is {formula}; give it as text")
    if isinstance(formula, str) and "\\" in formula:
        from symbolic.notation.latex_in.sort_declarations import declaration

        if (declared := declaration(formula, functions)) is not None:
            return declared
    condition = read(formula, functions, expand)
    if not isinstance(condition, Condition):
        raise InvalidInput(f"{condition} is not a claim or a condition; it needs =, <, <= or such")
    return condition


def to_sympy(formula: Formula) -> Any:
    """A formula or a derived result as a SymPy expression. Symbols that it makes are real.

    >>> to_sympy("2x^2 + x^2")
    3*x**2
    """
    from symbolic.propose.bridge import to_sympy

    if is_sympy(formula):
        return formula
    try:
        return to_sympy(read(formula))
    except Unsupported as error:
        raise InvalidInput(f"SymPy cannot hold {formula}: {error}") from None


def to_latex(formula: Formula) -> str:
    r"""A formula or a derived result as LaTeX, in the order in which it was written.

    >>> print(to_latex("alpha n (1 - q)"))
    \alpha n (1 - q)
    """
    from symbolic.notation.latex_out.typesetting import to_latex

    return to_latex(read(formula))
